/* Each kind of shape, as cairo's paths. */
#include "shape.h"

#include <math.h>

static void set_colour(cairo_t *cairo, uint32_t colour)
{
	cairo_set_source_rgba(cairo, (colour >> 16 & 0xff) / 255.0, (colour >> 8 & 0xff) / 255.0,
			      (colour & 0xff) / 255.0, (colour >> 24) / 255.0);
}

static void trace_box(cairo_t *cairo, struct box box)
{
	cairo_rectangle(cairo, box.left, box.top, box.right - box.left, box.bottom - box.top);
}

void clip_to_box(cairo_t *cairo, struct box box)
{
	cairo_reset_clip(cairo);
	trace_box(cairo, box);
	cairo_clip(cairo);
}

static cairo_surface_t *disc_create(int radius)
{
	cairo_surface_t *disc = cairo_image_surface_create(CAIRO_FORMAT_A8, 2 * radius, 2 * radius);
	cairo_t *cairo = cairo_create(disc);

	cairo_arc(cairo, radius, radius, radius, 0, 2 * M_PI);
	cairo_fill(cairo);
	cairo_destroy(cairo);
	return disc;
}

/* The corners are quarters of one mask, so that their pixels are the same under any clip. */
static void fill_plate(cairo_t *cairo, struct box box, int radius, struct box clip)
{
	radius = (int)min_i64(radius, min_i64(box.right - box.left, box.bottom - box.top) / 2);

	struct box inner = { box.left + radius, box.top + radius, box.right - radius,
			     box.bottom - radius };
	cairo_surface_t *disc = NULL;

	trace_box(cairo, (struct box){ box.left, inner.top, box.right, inner.bottom });
	if (radius > 0) {
		trace_box(cairo, (struct box){ inner.left, box.top, inner.right, inner.top });
		trace_box(cairo, (struct box){ inner.left, inner.bottom, inner.right, box.bottom });
	}
	cairo_fill(cairo);
	for (int i = 0; i < 4; i++) {
		int left = i & 1 ? inner.right : box.left, top = i & 2 ? inner.bottom : box.top;
		struct box corner = { left, top, left + radius, top + radius };

		if (!box_meets(corner, clip))
			continue;
		disc = disc ? disc : disc_create(radius);
		clip_to_box(cairo, box_intersection(corner, clip));
		cairo_mask_surface(cairo, disc, i & 1 ? left - radius : left,
				   i & 2 ? top - radius : top);
	}
	cairo_surface_destroy(disc);
}

void ground_paint(cairo_t *cairo, const struct ground *ground, struct box clip)
{
	int radius = ground->radius;

	if (clip.top < radius || clip.bottom > ground->height - radius) {
		cairo_set_operator(cairo, CAIRO_OPERATOR_CLEAR);
		cairo_paint(cairo);
	}
	cairo_set_operator(cairo, CAIRO_OPERATOR_SOURCE);
	set_colour(cairo, ground->colour);
	fill_plate(cairo, (struct box){ 0, 0, ground->width, ground->height }, radius, clip);
	cairo_set_operator(cairo, CAIRO_OPERATOR_OVER);
}

static void fill_dashes(cairo_t *cairo, struct box box, int length)
{
	for (int x = box.left; x < box.right; x += 2 * length)
		trace_box(cairo, (struct box){ x, box.top, (int)min_i64(x + length, box.right),
					       box.bottom });
	cairo_fill(cairo);
}

static void fill_triangle(cairo_t *cairo, struct box box)
{
	cairo_move_to(cairo, (box.left + box.right) / 2.0, box.top);
	cairo_line_to(cairo, box.right, box.bottom);
	cairo_line_to(cairo, box.left, box.bottom);
	cairo_fill(cairo);
}

/* A point's height, in steps too small to see. */
static double eighths_of(const struct curve *curve, size_t i)
{
	return rint(8 * curve_y(curve, curve->points[i]));
}

/* A stroke costs by its number of points, and a steady game's lines are mostly level. */
static bool is_corner(const struct curve *curve, size_t i)
{
	double height = eighths_of(curve, i);

	return height != eighths_of(curve, i - 1) || height != eighths_of(curve, i + 1);
}

/* Each run of points between gaps is one piece. A lone point becomes a short level line. */
static void trace_curve(cairo_t *cairo, const struct curve *curve, bool is_area)
{
	struct box box = curve->box;
	double step = (box.right - box.left) / fmax(curve->count - 1.0, 1);

	for (size_t first = 0, end; first < curve->count; first = end + 1) {
		for (end = first; end < curve->count && curve->points[end] != SERIES_GAP;)
			end++;
		if (end == first)
			continue;

		double overhang = end == first + 1 ? step / 2 : 0;
		double left = box.left + step * (double)first - overhang;
		double right = box.left + step * (double)(end - 1) + overhang;

		cairo_move_to(cairo, left, curve_y(curve, curve->points[first]));
		for (size_t i = first + 1; i + 1 < end; i++) {
			if (is_corner(curve, i))
				cairo_line_to(cairo, box.left + step * (double)i,
					      eighths_of(curve, i) / 8);
		}
		cairo_line_to(cairo, right, curve_y(curve, curve->points[end - 1]));
		if (is_area) {
			cairo_line_to(cairo, right, box.bottom);
			cairo_line_to(cairo, left, box.bottom);
		}
	}
}

static void paint_curve(cairo_t *cairo, const struct curve *curve, uint32_t colour)
{
	if (curve->fill) {
		/* The line covers the area's edge, and smoothing it would double the cost. */
		cairo_set_antialias(cairo, CAIRO_ANTIALIAS_NONE);
		set_colour(cairo, curve->fill);
		trace_curve(cairo, curve, true);
		cairo_fill(cairo);
	}
	cairo_set_antialias(cairo, CAIRO_ANTIALIAS_FAST);
	set_colour(cairo, colour);
	cairo_set_line_width(cairo, curve->thickness);
	cairo_set_line_join(cairo, CAIRO_LINE_JOIN_BEVEL);
	trace_curve(cairo, curve, false);
	cairo_stroke(cairo);
	cairo_set_antialias(cairo, CAIRO_ANTIALIAS_DEFAULT);
}

static void paint_text(cairo_t *cairo, const struct scene *scene, const struct look *look,
		       const char *text)
{
	if (look->size > 0)
		set_colour(cairo, scene_colour(scene, INK_BACKGROUND, 0.8));
	for (int corner = 0; look->size > 0 && corner < 4; corner++)
		fonts_paint(scene->fonts, cairo, look->face, text,
			    look->x + (corner & 1 ? look->size : -look->size),
			    look->baseline + (corner & 2 ? look->size : -look->size));
	set_colour(cairo, look->colour);
	fonts_paint(scene->fonts, cairo, look->face, text, look->x, look->baseline);
}

void shape_paint(cairo_t *cairo, const struct scene *scene, const struct shape *shape,
		 struct box clip)
{
	const struct look *look = &shape->look;
	const void *details = scene->details + shape->details_offset;

	set_colour(cairo, look->colour);
	switch (look->kind) {
	case SHAPE_PLATE:
		fill_plate(cairo, look->box, look->size, clip);
		break;
	case SHAPE_DASHES:
		fill_dashes(cairo, look->box, look->size);
		break;
	case SHAPE_TRIANGLE:
		fill_triangle(cairo, look->box);
		break;
	case SHAPE_CURVE:
		paint_curve(cairo, details, look->colour);
		break;
	case SHAPE_TEXT:
		paint_text(cairo, scene, look, details);
		break;
	}
}
