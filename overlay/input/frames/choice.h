/*
 * Which process is the game, where nobody says who has the focus: on Wayland, and behind
 * gamescope. It must present at a game's pace. A known browser, player or terminal comes after
 * any other program, and among equals the faster wins, but only by far and for some seconds.
 */
#ifndef FRAMES_CHOICE_H
#define FRAMES_CHOICE_H

#include "game.h"

/* Zeroed at first. */
struct choice {
	int32_t pid; /* 0 for nobody */
	int32_t rival_pid;
	int64_t rival_since_ns;
};

/* `games` are those that may be chosen. */
void choice_update(struct choice *choice, struct game *const *games, size_t count, int64_t now_ns);

#endif
