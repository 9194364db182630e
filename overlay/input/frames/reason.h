/* Why the game has no frames, and what would help. */
#ifndef FRAMES_REASON_H
#define FRAMES_REASON_H

#include "common/base.h"

/* How far the game has come towards showing frames. */
enum game_state {
	GAME_WITHOUT_WINDOW,
	GAME_HIDDEN,
	GAME_IN_BACKGROUND,
	GAME_NOT_DRAWING,
};

struct circumstances {
	enum game_state state;
	bool is_chosen, has_wayland;
	const char *x_obstacle;    /* a clause on why the X server cannot be followed, or "" */
	const char *call_obstacle; /* a sentence on why games' calls are not seen, or "" */
};

struct reason {
	const char *brief; /* for the panel */
	char text[512];
};

struct reason reason_of(const struct circumstances *now);

#endif
