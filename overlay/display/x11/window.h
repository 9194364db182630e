/* The panel's window: unmanaged, click-through and never focused. It exists only while shown. */
#ifndef DISPLAY_X11_WINDOW_H
#define DISPLAY_X11_WINDOW_H

#include "../picture.h"
#include "input/x11.h"

struct window {
	struct x11 *x11;
	struct pixel_format {
		xcb_visualid_t visual;
		uint8_t depth;
		xcb_colormap_t colormap;
	} opaque, translucent, format;
	bool is_for_gamescope;
	xcb_atom_t overlay_atom, no_focus_atom, shadow_atom, type_atom, notification_atom;

	xcb_window_t id;  /* holds the pixels; 0 while hidden */
	xcb_window_t top; /* the root's child: `id` itself, except under gamescope */
	xcb_gcontext_t context;
	cairo_rectangle_int_t area; /* in the root's coordinates */
	int corner_radius;
};

bool window_init(struct window *window, struct x11 *x11, bool is_for_gamescope,
		 struct error *error);

/*
 * Says whether a compositor would blend it. Without one, alpha only makes the server keep a second
 * copy of the window and composite that itself, on the GPU that we measure.
 */
void window_set_blended(struct window *window, bool is_blended);

/* Creates it if need be. Returns whether its pixels were lost. */
bool window_place(struct window *window, cairo_rectangle_int_t area, int corner_radius);
void window_raise(struct window *window);
void window_remove(struct window *window);

#endif
