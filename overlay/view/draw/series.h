/* The points of a graph, evenly spaced and scaled to its height. */
#ifndef VIEW_SERIES_H
#define VIEW_SERIES_H

#include "palette.h"

enum { SERIES_TOP = 10000, SERIES_GAP = -1 };

struct series {
	size_t count; /* 0 for no series */
	int16_t points[HISTORY_BINS];
	enum ink ink;
	bool is_filled;
	const char *name;
};

/* A negative value is a gap, and one above `top` is drawn at the top. */
static inline int16_t series_point(double value, double top)
{
	if (value < 0)
		return SERIES_GAP;
	if (value >= top)
		return value > 0 ? SERIES_TOP : 0;
	return (int16_t)(value / top * SERIES_TOP);
}

#endif
