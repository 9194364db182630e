/* One entry of a scene, shared by the code that adds them and the code that paints them. */
#ifndef VIEW_SHAPE_H
#define VIEW_SHAPE_H

#include "scene.h"

enum shape_kind { SHAPE_PLATE, SHAPE_DASHES, SHAPE_TRIANGLE, SHAPE_CURVE, SHAPE_TEXT };

/* All that decides its pixels, apart from its details. Compared as bytes, so without padding. */
struct look {
	struct box box; /* it paints nothing outside this */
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

/* The details of SHAPE_CURVE. Those of SHAPE_TEXT are its string. */
struct curve {
	struct box box; /* its axes */
	float thickness;
	uint32_t fill; /* the colour under the line; 0 for none */
	uint32_t count;
	int16_t points[]; /* as in struct series, from the box's left edge to its right */
};

/* The line stays inside the box at both extremes. */
static inline double curve_y(const struct curve *curve, int point)
{
	double height = curve->box.bottom - curve->box.top - (double)curve->thickness;

	return curve->box.bottom - (double)curve->thickness / 2 - height * point / SERIES_TOP;
}

/* Both paint the part that lies in `clip`, which must be cairo's clip. They may change that. */
void ground_paint(cairo_t *cairo, const struct ground *ground, struct box clip);
void shape_paint(cairo_t *cairo, const struct scene *scene, const struct shape *shape,
		 struct box clip);

void clip_to_box(cairo_t *cairo, struct box box);

#endif
