/*
 * Saves bundles in a forked child, one at a time. The fork freezes the flight recorder for the
 * child at no cost, and the overlay goes on however slow the disk is.
 */
#ifndef SAVE_SAVER_H
#define SAVE_SAVER_H

#include "../live/feed.h"
#include "../live/screen.h"
#include "bundle.h"

#include <sys/types.h>

struct saver {
	struct feed *feed;
	struct screen *screen;
	struct bundle bundle; /* has a picture from the request until the child starts */
	bool is_requested;
	pid_t child;
	int fd; /* readable when the child is done; -1 without one */
	int64_t stalls_saved, next_stall_ns;
};

/* `recorder` may be NULL. */
void saver_init(struct saver *saver, const struct options *options, struct feed *feed,
		struct screen *screen, struct flight_recorder *recorder);

/* Saves what was asked for, and waits for that. */
void saver_finish(struct saver *saver);

void saver_request(struct saver *saver);

/* Makes a request if the interval has a stall that --capture-stalls asks for. */
void saver_look_for_stalls(struct saver *saver, const struct snapshot *interval);

/* Call before each poll. */
void saver_update(struct saver *saver);

/* Call when `fd` is readable: tells the user how it went. */
void saver_collect(struct saver *saver);

#endif
