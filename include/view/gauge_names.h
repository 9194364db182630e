/* What gauges are called in files that other programs read. */
#ifndef GAUGE_NAMES_H
#define GAUGE_NAMES_H

#include "common/event.h"

struct gauge_name {
	const char *key;  /* ends in the unit; scripts depend on it */
	int64_t per_unit; /* how much of an event's value makes one of that unit */
};

extern const struct gauge_name gauge_names[GAUGE_KIND_COUNT];

#endif
