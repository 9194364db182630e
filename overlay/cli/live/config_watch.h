/* Keeps the options in step with the config file, and with the game that the panel shows. */
#ifndef CLI_CONFIG_WATCH_H
#define CLI_CONFIG_WATCH_H

#include "../options/settings.h"
#include "screen.h"

struct config_watch {
	struct options *options;
	struct screen *screen;
	struct settings reread; /* what the files hold now, once they have changed */
	bool has_reread;
	uint64_t read_stamp, seen_stamp;
	int64_t look_ns;
	char game[NAME_SIZE]; /* the headline's name; "" for none */
};

void config_watch_init(struct config_watch *watch, struct options *options, struct screen *screen);

/* The options may point into it until then. */
void config_watch_finish(struct config_watch *watch);

/* Call before each poll. Returns whether the options may have changed. */
bool config_watch_update(struct config_watch *watch);

int64_t config_watch_wake_ns(const struct config_watch *watch);

#endif
