/* A red window over the whole X screen, for stand-in games that only need to present. */
#ifndef TESTS_GAME_WINDOW_H
#define TESTS_GAME_WINDOW_H

#include "input/x11.h"

struct game_window {
	struct x11 x11;
	xcb_window_t window;
	xcb_pixmap_t pixmap;
	int64_t presented_ns;
};

/* Ends the program if there is no X server. */
void game_window_init(struct game_window *window);

/* Sleeps until `period_ns` after the last present, as a frame limiter does, and presents. */
void game_window_present(struct game_window *window, int64_t period_ns);

void game_sleep_until(int64_t until_ns);

/* Runs in libm all that time. */
void game_compute_until(int64_t until_ns);

#endif
