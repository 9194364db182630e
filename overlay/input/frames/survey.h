/* Which windows may show the game's frames, and whose they are. */
#ifndef FRAMES_SURVEY_H
#define FRAMES_SURVEY_H

#include "input/x11.h"

struct surveyed_window {
	xcb_window_t id, parent;
	int32_t pid;
	int64_t area;
	bool is_focused;   /* it is the focused program's top window, or lies within that */
	bool is_viewable;  /* it has pixels, and it and all of its ancestors are mapped */
	bool is_container; /* a viewable child takes up half of it or more */
};

struct survey {
	struct surveyed_window *windows;
	size_t count, capacity;
	int32_t focus_pid; /* 0 for nobody */
	bool is_focus_guessed;
};

/* Whether the server's pids are ours: not so over SSH, or from within a container. */
bool survey_knows_pids(struct x11 *x11);
int32_t survey_server_pid(struct x11 *x11); /* or 0 */

/*
 * Lists the focused window's tree, the unmanaged windows of the processes in that tree, and all
 * windows of `chosen_pid` and its descendants unless that is 0. False if the server was too slow
 * to tell.
 */
bool survey_take(struct survey *survey, struct x11 *x11, int32_t chosen_pid, const char *procfs);
void survey_finish(struct survey *survey);

#endif
