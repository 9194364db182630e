/*
 * Puts the critical path before each hitch, and before a sample of usual frames. It sits between
 * the order and the names of a live run, so a recording holds the paths and replays to the same
 * answers.
 */
#ifndef PATHS_H
#define PATHS_H

#include "common/capture_path.h"
#include "input/frames.h"
#include "stream/names.h"

/* The scheduler's rings hold a few seconds at most, so frames must not wait longer than this. */
#define PATHS_TICK_NS (500 * NS_PER_MS)

struct paths_options {
	const char *procfs;
	int64_t stall_ns;
	/* Returns false if no answer came. NULL where the scheduler is not traced. */
	bool (*find)(void *context, const struct path_query *query, struct path_reply *reply);
	void *context;
};

struct paths;

struct paths *paths_create(const struct paths_options *options, struct names *names);
void paths_destroy(struct paths *paths);

void paths_set_display_servers(struct paths *paths, const int32_t *pids, size_t count);

/* Passes the record on to the names. */
void paths_put(struct paths *paths, const struct record *record);

/* Puts an EVENT_FREEZE, with its path, if the game is frozen. Records up to `time_ns` are put. */
void paths_check_for_freeze(struct paths *paths, const struct followed_game *followed,
			    int64_t time_ns);

#endif
