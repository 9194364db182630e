/* Screenshots, where the compositor offers wlr-screencopy. */
#ifndef DISPLAY_WAYLAND_SCREEN_READER_H
#define DISPLAY_WAYLAND_SCREEN_READER_H

#include "compositor.h"

/* The output's next frame, or NULL. */
cairo_surface_t *screen_reader_read(struct compositor *compositor, const struct output *output);

#endif
