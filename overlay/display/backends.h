/* The displays that display_open() chooses from. */
#ifndef DISPLAY_BACKENDS_H
#define DISPLAY_BACKENDS_H

#include "display/display.h"

/* On failure, `is_absent` tells that this desktop does not offer the display, so another may do. */
struct display *x11_display_open(const struct display_options *options, bool *is_absent,
				 struct error *error);
struct display *wayland_display_open(const struct display_options *options, bool *is_absent,
				     struct error *error);
struct display *terminal_display_open(const struct display_options *options);
struct display *no_display_open(void);

/* A connection to the compositor on which nothing is said, or -1. */
int wayland_socket_open(void);

/* Each returns whether the panel can be shown there, and says how or why not. */
bool x11_display_describe(struct error *description);
bool wayland_display_describe(struct error *description);

#endif
