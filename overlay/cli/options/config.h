/* The config file's syntax. */
#ifndef OPTIONS_CONFIG_H
#define OPTIONS_CONFIG_H

#include "settings.h"

struct config_mistake {
	int line;      /* 0 if there is none */
	bool is_fatal; /* to the command that reads the file */
	struct error error;
};

/* Adds each right key of INI text. */
struct config_mistake config_parse(struct settings *settings, const char *text,
				   enum command command);

#endif
