/* What a screenshot saves under one name: the picture, the events behind it and a report. */
#ifndef SAVE_BUNDLE_H
#define SAVE_BUNDLE_H

#include "../options/options.h"
#include "stream/flight_recorder.h"

struct bundle {
	const struct options *options;
	cairo_surface_t *picture;
	bool is_panel_only;
	struct flight_recorder *recorder; /* NULL for the picture alone */
	bool includes_events;
};

/*
 * Takes as long as the disk does. `outcome` says what was saved where, or what failed. Files that
 * were whole by then stay.
 */
bool bundle_save(const struct bundle *bundle, struct error *outcome);

#endif
