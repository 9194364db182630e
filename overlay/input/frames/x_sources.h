/*
 * Any X client may ask for the Present and Damage events of another's window. They come on a
 * connection that nobody polls, and wait there until the next refresh, so frames never wake us.
 */
#ifndef FRAMES_X_SOURCES_H
#define FRAMES_X_SOURCES_H

#include "common/map.h"
#include "input/x11.h"
#include "survey.h"
#include "x_stamps.h"

enum { X_SOURCE_COUNT = 2 };

struct x_sources {
	struct x11 x11;
	const xcb_query_extension_reply_t *extensions[X_SOURCE_COUNT]; /* NULL if it is missing */
	struct map selections;                                         /* by window */
	int64_t read_ns;
};

bool x_sources_open(struct x_sources *sources, struct error *error);
void x_sources_close(struct x_sources *sources); /* also of a zeroed one */

bool x_sources_have(const struct x_sources *sources, enum frame_source source);
uint8_t x_sources_present_opcode(const struct x_sources *sources); /* or 0 */

/* Asks for the events that suit the window as it is now. Those already sent are still read. */
void x_sources_select(struct x_sources *sources, const struct surveyed_window *window);
void x_sources_unselect(struct x_sources *sources, xcb_window_t window);

/* Drops what is kept of an unselected window, and so any of its events that are still unread. */
void x_sources_forget(struct x_sources *sources, xcb_window_t window);

void x_sources_read(struct x_sources *sources, struct presents *presents);

#endif
