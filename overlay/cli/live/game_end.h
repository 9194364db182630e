/*
 * Decides when the game of `run` is over. The supervisor sends one byte when the command ends, and
 * closes its socket when no process is left. In between, a process that draws or uses the GPU is
 * the game that a launcher started, and is measured until it ends. Others get a few seconds.
 */
#ifndef CLI_GAME_END_H
#define CLI_GAME_END_H

#include "feed.h"

struct game_end {
	int fd;          /* to poll; -1 without a supervisor, and once the game is over */
	int64_t wake_ns; /* when to look again */
	bool is_looking; /* the feed is catching up for that */

	struct snapshot *at_command_end; /* the totals */
	int32_t game_pid;                /* 0 until one has been found */
	int64_t work, work_seen_ns;
};

/* Tells the supervisor that the game may start. `fd` may be -1. */
void game_end_init(struct game_end *end, int fd);
void game_end_finish(struct game_end *end);

/* Each returns whether the game is over. The first is for when `fd` is readable. */
bool game_end_hear(struct game_end *end);
bool game_end_update(struct game_end *end, struct feed *feed, struct account *account);

#endif
