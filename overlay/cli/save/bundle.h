/* What a screenshot saves under one name: the picture, the events behind it and a report. */
#ifndef SAVE_BUNDLE_H
#define SAVE_BUNDLE_H

#include "../options/options.h"
#include "stream/flight_recorder.h"

struct bundle {
	const struct options *options;
	cairo_surface_t *picture;
	bool is_panel_only;
	int32_t game_pid; /* whose window to put behind a picture of the panel alone; 0 for none */
	struct flight_recorder *recorder; /* NULL for the picture alone */
	bool includes_events;
	struct error reason; /* completes "Saved ..." in the report; "" if the user asked */
	int64_t time_ns;     /* the end of the window */
};

/*
 * For a forked child: it changes the recorder, and takes as long as the disk and the X server do.
 * `outcome` says what was saved where, or what failed. Files that
 * were whole by then stay.
 */
bool bundle_save(struct bundle *bundle, struct error *outcome);

#endif
