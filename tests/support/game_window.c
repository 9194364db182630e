#include "game_window.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <xcb/present.h>

enum { RED = 0xff0000, SIDE = 16 };

void game_window_init(struct game_window *window)
{
	struct error error;

	*window = (struct game_window){ 0 };
	if (!x11_connect(&window->x11, NULL, &error)) {
		fprintf(stderr, "%s\n", error.text);
		exit(EXIT_FAILURE);
	}

	xcb_connection_t *xcb = window->x11.xcb;
	const xcb_screen_t *screen = window->x11.screen;

	window->window = xcb_generate_id(xcb);
	window->pixmap = xcb_generate_id(xcb);
	xcb_create_window(xcb, XCB_COPY_FROM_PARENT, window->window, screen->root, 0, 0,
			  screen->width_in_pixels, screen->height_in_pixels, 0,
			  XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT, XCB_CW_BACK_PIXEL,
			  (uint32_t[]){ RED });
	xcb_create_pixmap(xcb, screen->root_depth, window->pixmap, window->window, SIDE, SIDE);
	xcb_map_window(xcb, window->window);
}

void game_window_present(struct game_window *window, int64_t period_ns)
{
	if (period_ns)
		game_sleep_until(window->presented_ns + period_ns);
	window->presented_ns = monotonic_ns();
	xcb_present_pixmap(window->x11.xcb, window->window, window->pixmap, 0, XCB_NONE, XCB_NONE,
			   0, 0, XCB_NONE, XCB_NONE, XCB_NONE, XCB_PRESENT_OPTION_ASYNC, 0, 0, 0, 0,
			   NULL);
	xcb_flush(window->x11.xcb);
}

void game_sleep_until(int64_t until_ns)
{
	struct timespec time = { until_ns / NS_PER_S, until_ns % NS_PER_S };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) != 0)
		continue;
}

void game_compute_until(int64_t until_ns)
{
	volatile double value = 1;

	while (monotonic_ns() < until_ns) {
		for (int i = 0; i < 100; i++)
			value = tgamma(2.5 + fmod(value, 1));
	}
}
