/* Every process that presents or has a watched window, and which of them is in the foreground. */
#ifndef FRAMES_GAMES_H
#define FRAMES_GAMES_H

#include "choice.h"
#include "common/map.h"
#include "survey.h"

/* Zeroed but for the first two members at first. */
struct games {
	int32_t chosen_pid;
	const char *procfs;
	void (*meet)(void *context, int32_t pid); /* or NULL */
	void *meet_context;

	struct map all; /* by pid */
	struct choice choice;
	int32_t focus_pid; /* 0 for nobody */
};

/* Makes it if need be. NULL if there are too many. */
struct game *games_get(struct games *games, int32_t pid);

/* Returns NULL after the last. `cursor` is 0 at first. */
struct game *games_next(const struct games *games, size_t *cursor);

/* As of `now_ns`. Presents after `settled_ns` are still to be judged. */
void games_follow_focus(struct games *games, const struct survey *survey, int64_t now_ns,
			int64_t settled_ns);

/* Before `present` is put to `game`. */
void games_notice_present(struct games *games, const struct game *game,
			  const struct present *present);

/* Frees those that have ended, or that have long been of no interest. */
void games_prune(struct games *games, int64_t now_ns);

void games_finish(struct games *games);

#endif
