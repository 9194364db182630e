/*
 * A connection to the X server that a frozen server cannot freeze: a reply is awaited for a
 * moment only, and until that late one comes no other is awaited at all.
 */
#ifndef X11_H
#define X11_H

#include "common/base.h"

#include <xcb/xcb.h>

#define X11_PANEL_CLASS "gpu-overlay"
#define X11_SHORT_TIMEOUT_NS (250 * NS_PER_MS)
#define X11_LONG_TIMEOUT_NS (10 * NS_PER_S)

/* Set in the type of an event that a client sent. */
enum { X11_SENT_EVENT = 0x80 };

struct x11 {
	xcb_connection_t *xcb;
	const xcb_screen_t *screen;
	int screen_number;
	int64_t timeout_ns; /* long at first; shorten it once set up */
	bool is_late;
	unsigned int late_sequence;
};

/* A NULL `name` means $DISPLAY. */
bool x11_connect(struct x11 *x11, const char *name, struct error *error);
void x11_disconnect(struct x11 *x11); /* also of a zeroed one */

/* The reply to a cookie's `sequence`, to be freed. NULL if it failed or, with `is_late`, is late.
 */
void *x11_reply(struct x11 *x11, unsigned int sequence);

/* Whether the server has caught up and a few kilobytes can be sent without waiting. */
bool x11_is_ready(struct x11 *x11);

/* Whether the server has done all that was asked so far. */
bool x11_sync(struct x11 *x11);

bool x11_has_extension(struct x11 *x11, xcb_extension_t *extension);
xcb_atom_t x11_atom(struct x11 *x11, const char *name);

/* As a string to be freed, or NULL. */
char *x11_text_property(struct x11 *x11, xcb_window_t window, xcb_atom_t property);

/* -1 if the window lacks it. */
int64_t x11_number_property(struct x11 *x11, xcb_window_t window, const char *name);

void x11_select_events(struct x11 *x11, xcb_window_t window, uint32_t mask);

/*
 * The window that has the keyboard, or XCB_NONE. Where no window manager hands the keyboard out,
 * the topmost that is not a panel of ours, with `is_guess` set.
 */
xcb_window_t x11_focused_window(struct x11 *x11, bool *is_guess);

#endif
