#include "shape.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

void scene_clear(struct scene *scene)
{
	scene->shape_count = 0;
	scene->details_size = 0;
}

void scene_finish(struct scene *scene)
{
	free(scene->shapes);
	free(scene->details);
}

int scene_pixels(const struct scene *scene, double points)
{
	return (int)max_i64(lround(points * scene->scale), 1);
}

uint32_t scene_colour(const struct scene *scene, enum ink ink, double opacity)
{
	return ink_pixel_in(scene->colours, ink, opacity);
}

/* Returns the room for its details. */
static void *add_shape(struct scene *scene, struct look look)
{
	size_t offset = scene->details_size;

	scene->shapes = grow_array(scene->shapes, &scene->shape_capacity, scene->shape_count + 1,
				   sizeof(scene->shapes[0]));
	scene->shapes[scene->shape_count++] = (struct shape){ look, offset };
	scene->details_size += look.details_size + (-look.details_size % alignof(struct curve));
	scene->details =
		grow_array(scene->details, &scene->details_capacity, scene->details_size + 1, 1);
	return scene->details + offset;
}

void scene_add_plate(struct scene *scene, struct box box, int radius, enum ink ink, double opacity)
{
	add_shape(scene, (struct look){ box, SHAPE_PLATE, scene_colour(scene, ink, opacity),
					.size = radius });
}

void scene_add_dashes(struct scene *scene, struct box box, enum ink ink, double opacity)
{
	add_shape(scene, (struct look){ box, SHAPE_DASHES, scene_colour(scene, ink, opacity),
					.size = scene_pixels(scene, 3) });
}

void scene_add_stall_mark(struct scene *scene, int x, int top)
{
	int half = scene_pixels(scene, 4);
	struct box box = { x - half, top, x + half, top + scene_pixels(scene, 6) };

	add_shape(scene, (struct look){ box, SHAPE_TRIANGLE,
					.colour = scene_colour(scene, INK_WARNING, 1) });
}

/* The rows that a curve paints, so that a change repaints no more. */
static struct box curve_extent(const struct curve *curve)
{
	struct box extent = curve->box;
	int64_t lowest = SERIES_TOP, highest = 0;

	for (size_t i = 0; i < curve->count; i++) {
		if (curve->points[i] == SERIES_GAP)
			continue;
		lowest = min_i64(lowest, curve->points[i]);
		highest = max_i64(highest, curve->points[i]);
	}
	extent.top = (int)(curve_y(curve, (int)highest) - curve->thickness / 2);
	if (!curve->fill)
		extent.bottom = (int)ceil(curve_y(curve, (int)lowest) + curve->thickness / 2);
	return box_intersection(extent, curve->box);
}

void scene_add_series(struct scene *scene, struct box box, const struct series *series)
{
	size_t size = series->count * sizeof(series->points[0]);
	struct curve *curve = add_shape(
		scene, (struct look){ box, SHAPE_CURVE, scene_colour(scene, series->ink, 1),
				      .details_size = (uint32_t)(sizeof(*curve) + size) });

	curve->box = box;
	curve->thickness = (float)fmax(1.2 * scene->scale, 1);
	curve->fill = series->is_filled ? scene_colour(scene, series->ink, 0.42) : 0;
	curve->count = (uint32_t)series->count;
	memcpy(curve->points, series->points, size);
	scene->shapes[scene->shape_count - 1].look.box = curve_extent(curve);
}

/* Only the body face has a bold companion. */
static enum face face_of_span(enum face face, bool is_bold)
{
	return is_bold && face == FACE_BODY ? FACE_BOLD : face;
}

static int measure_in_face(const struct ruler *ruler, const char *text, bool is_bold)
{
	const struct face_ruler *self = (const struct face_ruler *)ruler;

	return fonts_width(self->fonts, face_of_span(self->face, is_bold), text);
}

struct face_ruler scene_ruler(const struct scene *scene, enum face face)
{
	return (struct face_ruler){ { measure_in_face }, scene->fonts, face };
}

int scene_measure(const struct scene *scene, enum face face, const struct phrase *phrase)
{
	struct face_ruler ruler = scene_ruler(scene, face);

	return phrase_width(phrase, &ruler.ruler);
}

/* Its box is its line, so that a name piled high with accents cannot cover the lines above. */
static int add_span(struct scene *scene, int x, int baseline, enum face face, enum ink ink,
		    const char *text)
{
	int width = fonts_width(scene->fonts, face, text), size = fonts_size(scene->fonts, face);
	int overhang = scene_pixels(scene, 2);
	bool is_figure = face == FACE_FIGURE;
	bool is_outlined = scene->outlines_text && ink != INK_BACKGROUND;
	struct look look = {
		.box = { x - overhang, baseline - (is_figure ? size * 7 / 8 : size),
			 x + width + overhang, baseline + size / (is_figure ? 5 : 3) },
		.kind = SHAPE_TEXT,
		.colour = scene_colour(scene, ink, 1),
		.size = is_outlined ? scene_pixels(scene, 0.7) : 0,
		.face = face,
		.x = x,
		.baseline = baseline,
		.details_size = (uint32_t)strlen(text) + 1,
	};

	memcpy(add_shape(scene, look), text, look.details_size);
	return width;
}

int scene_add_phrase(struct scene *scene, struct slot slot, const struct phrase *phrase)
{
	struct face_ruler ruler = scene_ruler(scene, slot.face);
	struct phrase fitted = *phrase;
	int width = phrase_fit(&fitted, &ruler.ruler, slot.right - slot.left);
	int spare = slot.right - slot.left - width;
	int x = slot.left + (slot.anchor == ANCHOR_RIGHT    ? spare
			     : slot.anchor == ANCHOR_MIDDLE ? spare / 2
							    : 0);

	for (size_t i = 0; i < fitted.count; i++)
		x += add_span(scene, x, slot.baseline,
			      face_of_span(slot.face, fitted.spans[i].flags & SPAN_BOLD),
			      fitted.spans[i].ink, phrase_text(&fitted, i));
	return width;
}

int scene_add_text(struct scene *scene, struct slot slot, enum ink ink, const char *text)
{
	struct phrase phrase = { 0 };

	phrase_add_styled(&phrase, ink, 0, text);
	return scene_add_phrase(scene, slot, &phrase);
}
