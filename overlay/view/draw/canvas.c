#include "canvas.h"

#include <math.h>

/* fminf() and fmaxf() are library calls, too slow for once a pixel. */
static inline float clamp(float value, float low, float high)
{
	value = value > low ? value : low;
	return value < high ? value : high;
}

/* Multiplies each channel by `factor` / 256, two channels at a time. */
static inline uint32_t scale_pixel(uint32_t pixel, uint32_t factor)
{
	return ((pixel & 0xff00ff) * factor >> 8 & 0xff00ff) |
	       ((pixel >> 8 & 0xff00ff) * factor & 0xff00ff00);
}

static inline uint32_t covered(uint32_t colour, float coverage)
{
	return scale_pixel(colour, (uint32_t)(clamp(coverage, 0, 1) * 256));
}

static inline void blend(uint32_t *pixel, uint32_t colour)
{
	*pixel = colour + scale_pixel(*pixel, 256 - (colour >> 24));
}

struct pixels {
	uint32_t *first;
	ptrdiff_t pitch;
};

static struct pixels pixels_of(const struct canvas *canvas)
{
	return (struct pixels){ pixman_image_get_data(canvas->image),
				pixman_image_get_stride(canvas->image) / 4 };
}

static inline uint32_t *pixel_at(struct pixels pixels, int x, int y)
{
	return pixels.first + y * pixels.pitch + x;
}

pixman_color_t colour_for_pixman(uint32_t colour)
{
	return (pixman_color_t){ (uint16_t)((colour >> 16 & 0xff) * 0x101),
				 (uint16_t)((colour >> 8 & 0xff) * 0x101),
				 (uint16_t)((colour & 0xff) * 0x101),
				 (uint16_t)((colour >> 24) * 0x101) };
}

static void fill(const struct canvas *canvas, pixman_op_t op, struct box box, uint32_t colour)
{
	struct box part = box_intersection(box, canvas->clip);

	if (box_is_empty(part))
		return;

	pixman_color_t wide = colour_for_pixman(colour);

	pixman_image_fill_boxes(op, canvas->image, &wide, 1,
				&(pixman_box32_t){ part.left, part.top, part.right, part.bottom });
}

/* The quarter of the disc around (x, y) that lies in the direction (dx, dy). */
static void fill_corner(const struct canvas *canvas, pixman_op_t op, int x, int y, int dx, int dy,
			uint32_t colour)
{
	struct box corner = { dx < 0 ? x + dx : x, dy < 0 ? y + dy : y, dx < 0 ? x : x + dx,
			      dy < 0 ? y : y + dy };
	struct box part = box_intersection(corner, canvas->clip);
	struct pixels pixels = pixels_of(canvas);
	float radius = (float)(corner.right - corner.left);

	for (int row = part.top; row < part.bottom; row++) {
		for (int column = part.left; column < part.right; column++) {
			float across = (float)(column - x) + 0.5F, down = (float)(row - y) + 0.5F;
			float inside = radius + 0.5F - sqrtf(across * across + down * down);
			uint32_t *pixel = pixel_at(pixels, column, row);

			if (op == PIXMAN_OP_SRC)
				*pixel = 0;
			blend(pixel, covered(colour, inside));
		}
	}
}

void canvas_plate(const struct canvas *canvas, pixman_op_t op, struct box box, int radius,
		  uint32_t colour)
{
	radius = (int)min_i64(radius, min_i64(box.right - box.left, box.bottom - box.top) / 2);

	struct box inner = { box.left + radius, box.top + radius, box.right - radius,
			     box.bottom - radius };

	fill(canvas, op, (struct box){ box.left, inner.top, box.right, inner.bottom }, colour);
	if (radius == 0)
		return;
	fill(canvas, op, (struct box){ inner.left, box.top, inner.right, inner.top }, colour);
	fill(canvas, op, (struct box){ inner.left, inner.bottom, inner.right, box.bottom }, colour);
	fill_corner(canvas, op, inner.left, inner.top, -radius, -radius, colour);
	fill_corner(canvas, op, inner.right, inner.top, radius, -radius, colour);
	fill_corner(canvas, op, inner.left, inner.bottom, -radius, radius, colour);
	fill_corner(canvas, op, inner.right, inner.bottom, radius, radius, colour);
}

void canvas_dashes(const struct canvas *canvas, struct box box, int length, uint32_t colour)
{
	struct box part = box_intersection(box, canvas->clip);
	struct pixels pixels = pixels_of(canvas);

	for (int y = part.top; y < part.bottom; y++)
		for (int x = part.left; x < part.right; x++)
			if ((x - box.left) / length % 2 == 0)
				blend(pixel_at(pixels, x, y), colour);
}

void canvas_triangle(const struct canvas *canvas, struct box box, uint32_t colour)
{
	struct box part = box_intersection(box, canvas->clip);
	struct pixels pixels = pixels_of(canvas);
	float middle = (float)(box.left + box.right) / 2;
	float spread = (middle - (float)box.left) / (float)(box.bottom - box.top);

	for (int y = part.top; y < part.bottom; y++) {
		float half_width = ((float)(y - box.top) + 0.5F) * spread;

		for (int x = part.left; x < part.right; x++)
			blend(pixel_at(pixels, x, y),
			      covered(colour, half_width + 0.5F - fabsf((float)x + 0.5F - middle)));
	}
}

/*
 * A curve is drawn a column of pixels at a time, and only the few pixels near the line need any
 * geometry. That is several times cheaper than stroking and filling a path.
 */
struct segment {
	float left, right;
	float y, slope; /* at `left` */
	float cosine_squared;
};

static inline float segment_y(const struct segment *segment, float x)
{
	return segment->y +
	       (clamp(x, segment->left, segment->right) - segment->left) * segment->slope;
}

static inline float distance_squared(const struct segment *segment, float x, float y)
{
	float across = x - segment->left, down = y - segment->y;
	float along = clamp((across + down * segment->slope) * segment->cosine_squared, 0,
			    segment->right - segment->left);

	across -= along;
	down -= along * segment->slope;
	return across * across + down * down;
}

/* Pixels to a unit of its points. */
static float rise_of(const struct curve *curve)
{
	return ((float)(curve->box.bottom - curve->box.top) - curve->thickness) / SERIES_TOP;
}

struct box curve_extent(const struct curve *curve)
{
	struct box extent = curve->box;
	int64_t lowest = SERIES_TOP, highest = 0;

	for (size_t i = 0; i < curve->count; i++) {
		if (curve->points[i] == SERIES_GAP)
			continue;
		lowest = min_i64(lowest, curve->points[i]);
		highest = max_i64(highest, curve->points[i]);
	}
	extent.top += (int)(rise_of(curve) * (float)(SERIES_TOP - highest));
	if (!curve->fill)
		extent.bottom -= (int)(rise_of(curve) * (float)lowest);
	return extent;
}

/* From here down, the fill spans the whole box. */
static int first_solid_row(const struct curve *curve)
{
	int64_t lowest = curve->count > 1 ? SERIES_TOP : SERIES_GAP;

	for (size_t i = 0; i < curve->count; i++)
		lowest = min_i64(lowest, curve->points[i]);
	return curve->box.bottom -
	       (lowest == SERIES_GAP ? 0 : (int)(rise_of(curve) * (float)lowest));
}

/* A point between two gaps becomes a short level segment, so that it shows. */
static size_t trace_segments(struct segment *segments, const struct curve *curve)
{
	struct box box = curve->box;
	float step = (float)(box.right - box.left) / (float)max_i64((int64_t)curve->count - 1, 1);
	float bottom = (float)box.bottom - curve->thickness / 2, rise = rise_of(curve);
	const int16_t *points = curve->points;
	size_t count = 0;

	for (size_t i = 0; i < curve->count; i++) {
		float x = (float)box.left + step * (float)i, y = bottom - rise * (float)points[i];

		if (points[i] == SERIES_GAP)
			continue;
		if (i + 1 < curve->count && points[i + 1] != SERIES_GAP) {
			float slope = rise * (float)(points[i] - points[i + 1]) / step;

			segments[count++] =
				(struct segment){ x, (float)box.left + step * (float)(i + 1), y,
						  slope, 1 / (1 + slope * slope) };
		} else if (i == 0 || points[i - 1] == SERIES_GAP) {
			segments[count++] = (struct segment){ x - step / 2, x + step / 2, y, 0, 1 };
		}
	}
	return count;
}

/* One column of pixels, and the segments that come within `reach` of its middle. */
struct slice {
	struct pixels pixels;
	int x, top, bottom;
	int solid_top; /* the rows from here down are filled already */
	const struct segment *first, *end;
	float reach;
};

static void fill_slice(const struct slice *slice, uint32_t colour)
{
	const struct segment *segment = slice->first;
	float x = (float)slice->x + 0.5F;

	while (segment < slice->end && segment->right <= x)
		segment++;
	if (segment == slice->end || segment->left > x)
		return;

	float edge = segment_y(segment, x);
	int y = (int)max_i64((int)edge, slice->top);

	if (y < slice->solid_top)
		blend(pixel_at(slice->pixels, slice->x, y), covered(colour, (float)y + 1 - edge));
	while (++y < slice->solid_top)
		blend(pixel_at(slice->pixels, slice->x, y), colour);
}

/* Rows are measured this many at a time, in a loop that compilers turn into vector instructions. */
enum { LANES = 4 };

static void stroke_slice(const struct slice *slice, uint32_t colour)
{
	float x = (float)slice->x + 0.5F, reach = slice->reach;
	float highest = (float)slice->bottom + reach, lowest = (float)slice->top - reach;

	for (const struct segment *segment = slice->first; segment < slice->end; segment++) {
		float ends[] = { segment_y(segment, x - reach), segment_y(segment, x + reach) };

		for (size_t i = 0; i < ARRAY_LENGTH(ends); i++) {
			highest = ends[i] < highest ? ends[i] : highest;
			lowest = ends[i] > lowest ? ends[i] : lowest;
		}
	}

	int bottom = (int)min_i64((int)(lowest + reach) + 1, slice->bottom);

	for (int y = (int)max_i64((int)(highest - reach), slice->top); y < bottom; y += LANES) {
		float nearest[LANES];

		for (int i = 0; i < LANES; i++)
			nearest[i] = reach * reach;
		for (const struct segment *segment = slice->first; segment < slice->end;
		     segment++) {
			for (int i = 0; i < LANES; i++) {
				float distance =
					distance_squared(segment, x, (float)(y + i) + 0.5F);

				nearest[i] = distance < nearest[i] ? distance : nearest[i];
			}
		}
		for (int i = 0; i < LANES && y + i < bottom; i++)
			blend(pixel_at(slice->pixels, slice->x, y + i),
			      covered(colour, reach - sqrtf(nearest[i])));
	}
}

void canvas_curve(const struct canvas *canvas, const struct curve *curve, uint32_t colour)
{
	struct segment segments[HISTORY_BINS];
	const struct segment *end = segments + trace_segments(segments, curve);
	struct box part = box_intersection(curve->box, canvas->clip);
	struct slice slice = { pixels_of(canvas),     .top = part.top,
			       .bottom = part.bottom, .first = segments,
			       .end = segments,       .reach = curve->thickness / 2 + 0.5F };

	if (curve->fill) {
		slice.solid_top = (int)min_i64(first_solid_row(curve), part.bottom);
		fill(canvas, PIXMAN_OP_OVER,
		     (struct box){ part.left, slice.solid_top, part.right, part.bottom },
		     curve->fill);
	}
	for (slice.x = part.left; slice.x < part.right; slice.x++) {
		float x = (float)slice.x + 0.5F;

		while (slice.end < end && slice.end->left < x + slice.reach)
			slice.end++;
		while (slice.first < slice.end && slice.first->right < x - slice.reach)
			slice.first++;
		if (curve->fill)
			fill_slice(&slice, curve->fill);
		stroke_slice(&slice, colour);
	}
}
