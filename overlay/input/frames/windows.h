/*
 * Keeps track of the X windows that may show the game. Their changes come on a connection that
 * wakes us, so that a new window is watched from its first frames, and a change has its true time.
 */
#ifndef FRAMES_WINDOWS_H
#define FRAMES_WINDOWS_H

#include "game.h"
#include "x_sources.h"

struct window {
	struct surveyed_window surveyed;
	struct surface surface;
	int64_t dropped_ns; /* when it was destroyed or lost our interest; 0 while it is watched */
};

struct windows {
	struct x11 x11;
	struct x_sources sources;
	int32_t chosen_pid, server_pid;
	const char *procfs;

	struct survey survey;
	struct map all; /* by id */
	bool needs_survey;
	int surveys_left; /* until the next refresh */
};

bool windows_open(struct windows *windows, int32_t chosen_pid, const char *procfs,
		  struct error *error);
void windows_close(struct windows *windows); /* also of a zeroed one */

bool windows_are_gone(const struct windows *windows); /* with their server */

/*
 * Takes the changes up to `now_ns`, and returns whether there were any. Presents after
 * `settled_ns` are still to be judged. It waits for the server only after a change, and briefly.
 */
bool windows_follow(struct windows *windows, int64_t now_ns, int64_t settled_ns);

/* Once a refresh: frees the windows dropped by `settled_ns`, each after a call to `forget`. */
void windows_settle(struct windows *windows, int64_t settled_ns,
		    void (*forget)(void *context, const struct surveyed_window *window),
		    void *context);

#endif
