/* The timeline's hitches: all of them among the frames, and the worst with their paths. */
#ifndef VIEW_TIMELINE_HITCHES_H
#define VIEW_TIMELINE_HITCHES_H

#include "../panel/layout.h"
#include "timeline_plot.h"

/* Only if it is among the longest. */
void timeline_keep_hitch(struct timeline *timeline, const struct frame_span *frame);
void timeline_forget_hitches(struct timeline *timeline);

/* Over a track of frames, in their causes' colours. */
void plot_hitches(const struct plot *plot, const struct track *track, int top, int bottom);

/* The rows begin at `left`, and the threads' names stand before them. */
void place_hitch_path(struct layout *layout, int left, const struct kept_hitch *kept);

#endif
