/* What every source of frames reports: this process put a new picture on this surface. */
#ifndef FRAMES_PRESENT_H
#define FRAMES_PRESENT_H

#include "common/event.h"

/* The moment lies between these. They are equal where it is known exactly. */
struct stamp {
	int64_t earliest_ns, latest_ns;
};

struct present {
	struct stamp stamp;
	enum frame_source source;
	int32_t pid, tid;
	uint32_t surface; /* an X window, or the id of a wl_surface */
};

/* Zeroed is empty. */
struct presents {
	struct present *items;
	size_t count, capacity;
};

static inline void presents_add(struct presents *presents, struct present present)
{
	presents->items = grow_array(presents->items, &presents->capacity, presents->count + 1,
				     sizeof(present));
	presents->items[presents->count++] = present;
}

/* The latest time in which something held, such as a window's being hidden. Zeroed is never. */
struct period {
	int64_t from_ns, until_ns; /* INT64_MAX while it lasts */
};

static inline bool period_lasts(struct period period)
{
	return period.until_ns == INT64_MAX;
}

static inline bool period_overlaps(struct period period, int64_t start_ns, int64_t end_ns)
{
	return start_ns < period.until_ns && end_ns > period.from_ns;
}

/* Presents after `settled_ns` are still to be judged, so a period that reaches them is extended. */
static inline void period_update(struct period *period, bool holds, int64_t now_ns,
				 int64_t settled_ns)
{
	if (holds == period_lasts(*period))
		return;
	if (holds && period->until_ns <= settled_ns)
		period->from_ns = now_ns;
	period->until_ns = holds ? INT64_MAX : now_ns;
}

#endif
