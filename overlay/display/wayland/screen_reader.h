/* Screenshots, where the compositor offers wlr-screencopy. */
#ifndef DISPLAY_WAYLAND_SCREEN_READER_H
#define DISPLAY_WAYLAND_SCREEN_READER_H

#include "compositor.h"

/* A sleeping output has no next frame, and a compositor may be asking its user for permission. */
#define SCREEN_READER_TIMEOUT_NS (2 * NS_PER_S)

/* The output's next frame, or NULL. */
cairo_surface_t *screen_reader_read(struct compositor *compositor, const struct output *output);

#endif
