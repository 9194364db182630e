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

/* Requests that come before its picture is taken join one save. A zeroed one is none. */
struct save {
	bool exists;
	bool is_asked_for; /* by the user, at this moment: only then may it show the whole screen */
	struct bundle bundle;
	int *answer_fds; /* of each `ctl` that waits for the outcome */
	size_t answer_count, answer_capacity;
};

struct saver {
	const struct options *options;
	struct feed *feed;
	struct screen *screen;
	struct flight_recorder *recorder; /* NULL when turned off */
	struct save requested, pictured, running;
	pid_t child;
	int fd; /* readable when the child is done; -1 without one */
	int64_t stalls_saved, next_stall_ns;
	int64_t hangs_saved_until_ns; /* a hang that began by then has been saved */
	bool has_saved_crash;
};

void saver_init(struct saver *saver, const struct options *options, struct feed *feed,
		struct screen *screen, struct flight_recorder *recorder);

/* Saves what was requested, and waits for that. */
void saver_finish(struct saver *saver);

/* For the user. It takes over `answer_fd`, which is -1 or for control_answer(). */
void saver_request(struct saver *saver, int answer_fd);

/* Keeps the interval's ongoing waits, and saves if it has what --capture-stalls asks for. */
void saver_put_interval(struct saver *saver, const struct snapshot *interval);

/* Whether the last seconds are there to be saved, should the display server die. */
bool saver_can_save_crash(const struct saver *saver);

/* Saves them if so, once. */
void saver_save_crash(struct saver *saver);

/* Call before each poll. */
void saver_update(struct saver *saver);

/* Call when `fd` is readable: tells the user how it went. */
void saver_collect(struct saver *saver);

#endif
