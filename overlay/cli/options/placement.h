/* Where the panel goes and how large it may be, in intel-gpu-overlay's notations. */
#ifndef OPTIONS_PLACEMENT_H
#define OPTIONS_PLACEMENT_H

#include "display/display.h"

/* Each replaces what an earlier one said of the same thing. */
bool read_position(struct display_options *display, const char *text, struct error *error);
bool read_size(struct display_options *display, const char *text, struct error *error);
bool read_geometry(struct display_options *display, const char *text, struct error *error);

#endif
