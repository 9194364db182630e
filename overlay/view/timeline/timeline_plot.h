/* Draws the timeline's activities against its time axis. */
#ifndef VIEW_TIMELINE_PLOT_H
#define VIEW_TIMELINE_PLOT_H

#include "../draw/scene.h"
#include "timeline.h"

struct plot {
	struct scene *scene;
	const struct activities *activities;
	const struct tracks *tracks;
	const struct snapshot *total;
	int left, right; /* pixels */
	int64_t start_ns, duration_ns;
};

/* The column of a time, or the nearest that the plot has. */
int plot_x(const struct plot *plot, int64_t time_ns);

void plot_track(const struct plot *plot, const struct track *track, int top, int bottom);

struct marker_rows {
	int bottom;      /* pixels */
	int64_t written; /* how many texts had room */
};

struct marker_rows plot_marker_texts(const struct plot *plot, const struct timeline *timeline,
				     const struct track *track, int top);

#endif
