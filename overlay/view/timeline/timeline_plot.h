/* Draws the timeline's tracks against its time axis. */
#ifndef RENDER_TIMELINE_PLOT_H
#define RENDER_TIMELINE_PLOT_H

#include "../draw/scene.h"
#include "timeline.h"

struct plot {
	struct scene *scene;
	const struct tracks *tracks;
	const struct lanes *lanes;
	int left, right; /* pixels */
	int64_t start_ns, duration_ns;
};

/* The column of a time, or the nearest that the plot has. */
int plot_x(const struct plot *plot, int64_t time_ns);

void plot_lane(const struct plot *plot, const struct lane *lane, int top, int bottom);

#endif
