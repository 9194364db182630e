/* What kind of X server this is, and what its monitors are. */
#ifndef DISPLAY_X11_DESKTOP_H
#define DISPLAY_X11_DESKTOP_H

#include "../placement.h"
#include "input/x11.h"

enum server_kind { SERVER_PLAIN, SERVER_XWAYLAND, SERVER_GAMESCOPE };

/* To $DISPLAY or, under gamescope, to the one of its servers that may hold an overlay. */
bool desktop_connect(struct x11 *x11, enum server_kind *kind, struct error *error);

bool desktop_has_compositor(struct x11 *x11);

/* The type of the XFixes event that tells of one starting or ending; 0 if the server has none. */
uint8_t desktop_watch_compositor(struct x11 *x11);

/*
 * The monitor called `wanted`, or for NULL the focused window's. If there is no such monitor, it
 * gives the latter and false. With no focused window, `monitor` stays the one that it was.
 */
bool desktop_find_monitor(struct x11 *x11, const char *wanted, struct monitor *monitor,
			  struct error *error);

/* In the root's coordinates; empty if the window has gone. */
cairo_rectangle_int_t desktop_window_area(struct x11 *x11, xcb_window_t window);

/* The pixels of that part of the window, or NULL. */
cairo_surface_t *desktop_read_pixels(struct x11 *x11, xcb_window_t window,
				     cairo_rectangle_int_t area);

#endif
