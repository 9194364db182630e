/* A rectangle of whole pixels. */
#ifndef VIEW_BOX_H
#define VIEW_BOX_H

#include "common/base.h"

struct box {
	int left, top, right, bottom; /* the last two are just outside it */
};

static inline bool box_is_empty(struct box box)
{
	return box.left >= box.right || box.top >= box.bottom;
}

static inline struct box box_intersection(struct box a, struct box b)
{
	return (struct box){ (int)max_i64(a.left, b.left), (int)max_i64(a.top, b.top),
			     (int)min_i64(a.right, b.right), (int)min_i64(a.bottom, b.bottom) };
}

static inline struct box box_around(struct box a, struct box b)
{
	return (struct box){ (int)min_i64(a.left, b.left), (int)min_i64(a.top, b.top),
			     (int)max_i64(a.right, b.right), (int)max_i64(a.bottom, b.bottom) };
}

static inline bool box_meets(struct box a, struct box b)
{
	return !box_is_empty(box_intersection(a, b));
}

#endif
