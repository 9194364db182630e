/*
 * The few shapes that we draw, straight into ARGB32 pixels. A pixel's value never depends on the
 * clip, which is what lets a part of a picture be drawn again by itself.
 */
#ifndef RENDER_CANVAS_H
#define RENDER_CANVAS_H

#include "series.h"

#include <pixman.h>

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

struct canvas {
	pixman_image_t *image;
	struct box clip; /* within the image */
};

/* Colours are premultiplied ARGB. Every shape stays within its box. */
pixman_color_t colour_for_pixman(uint32_t colour);

/* A box with rounded corners. With PIXMAN_OP_SRC it replaces what was there, corners included. */
void canvas_plate(const struct canvas *canvas, pixman_op_t op, struct box box, int radius,
		  uint32_t colour);
void canvas_dashes(const struct canvas *canvas, struct box box, int length, uint32_t colour);
void canvas_triangle(const struct canvas *canvas, struct box box, uint32_t colour);

struct curve {
	struct box box;
	float thickness;
	uint32_t fill; /* under the line; 0 for none */
	uint32_t count;
	int16_t points[]; /* as in struct series, from the box's left edge to its right */
};

void canvas_curve(const struct canvas *canvas, const struct curve *curve, uint32_t colour);

/* The rows of its box that a curve paints. */
struct box curve_extent(const struct curve *curve);

#endif
