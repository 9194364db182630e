/* One entry of a scene, shared by the code that adds them and the code that paints them. */
#ifndef RENDER_SHAPE_H
#define RENDER_SHAPE_H

#include "scene.h"

enum shape_kind { SHAPE_PLATE, SHAPE_DASHES, SHAPE_TRIANGLE, SHAPE_CURVE, SHAPE_TEXT };

/* All that decides its pixels, apart from its details. Compared as bytes, so without padding. */
struct look {
	struct box box; /* it is clipped to this */
	enum shape_kind kind;
	uint32_t colour;
	int size; /* a plate's radius, a dash's length, or the width of a text's outline */
	enum face face;
	int x, baseline;
	uint32_t details_size;
};

struct shape {
	struct look look;
	size_t details_offset;
};

#endif
