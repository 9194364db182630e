/*
 * Paints the difference between two scenes, as diff compares two files: shapes that both have, in
 * the same order, need nothing. The box of any other shape is painted again from the ground up.
 */
#include "shape.h"

#include <string.h>

/* Each box costs us and the display server about as much as this many pixels. */
enum { BOX_COST = 600, DAMAGE_LIMIT = 64 };

struct damage {
	struct box boxes[DAMAGE_LIMIT];
	size_t count;
};

static int64_t box_area(struct box box)
{
	return (int64_t)(box.right - box.left) * (box.bottom - box.top);
}

/* Joins boxes where one costs no more than two. Any that still overlap are just painted twice. */
static void damage_add(struct damage *damage, struct box box)
{
	for (size_t i = damage->count; i-- > 0;) {
		struct box both = box_around(damage->boxes[i], box);

		if (box_area(both) <= box_area(damage->boxes[i]) + box_area(box) + BOX_COST ||
		    damage->count == DAMAGE_LIMIT) {
			box = both;
			damage->boxes[i] = damage->boxes[--damage->count];
		}
	}
	damage->boxes[damage->count++] = box;
}

static const char *details_of(const struct scene *scene, const struct shape *shape)
{
	return scene->details + shape->details_offset;
}

/* The index in `before` of the same shape, from `first` on, or else the count of its shapes. */
static size_t find_match(const struct scene *scene, const struct shape *shape,
			 const struct scene *before, size_t first)
{
	for (size_t i = first; i < before->shape_count; i++) {
		const struct shape *old = &before->shapes[i];

		if (old->look.box.top == shape->look.box.top &&
		    memcmp(&old->look, &shape->look, sizeof(old->look)) == 0 &&
		    memcmp(details_of(before, old), details_of(scene, shape),
			   old->look.details_size) == 0)
			return i;
	}
	return before->shape_count;
}

static void find_damage(struct damage *damage, const struct scene *scene,
			const struct scene *before)
{
	size_t next = 0;

	for (size_t i = 0; i < scene->shape_count; i++) {
		size_t match = find_match(scene, &scene->shapes[i], before, next);

		if (match == before->shape_count) {
			damage_add(damage, scene->shapes[i].look.box);
			continue;
		}
		for (; next < match; next++)
			damage_add(damage, before->shapes[next].look.box);
		next++;
	}
	for (; next < before->shape_count; next++)
		damage_add(damage, before->shapes[next].look.box);
}

/*
 * cairo cuts a path at the clip, which can shift the shade of its edge. So a box that meets a
 * slanted path grows to hold all of it.
 */
static struct box with_whole_paths(const struct scene *scene, struct box box)
{
	for (int64_t area = 0; area != box_area(box);) {
		area = box_area(box);
		for (size_t i = 0; i < scene->shape_count; i++) {
			const struct look *look = &scene->shapes[i].look;

			if ((look->kind == SHAPE_CURVE || look->kind == SHAPE_TRIANGLE) &&
			    box_meets(box, look->box))
				box = box_around(box, look->box);
		}
	}
	return box;
}

static void paint_box(cairo_t *cairo, const struct scene *scene, const struct ground *ground,
		      struct box box)
{
	clip_to_box(cairo, box);
	ground_paint(cairo, ground, box);
	for (size_t i = 0; i < scene->shape_count; i++) {
		struct box clip = box_intersection(box, scene->shapes[i].look.box);

		if (box_is_empty(clip))
			continue;
		clip_to_box(cairo, clip);
		shape_paint(cairo, scene, &scene->shapes[i], clip);
	}
}

cairo_region_t *scene_paint(const struct scene *scene, const struct scene *before,
			    const struct ground *ground, cairo_surface_t *surface)
{
	struct box whole = { 0, 0, ground->width, ground->height };
	struct damage damage = { .count = 0 };
	cairo_region_t *region = cairo_region_create();
	cairo_t *cairo = cairo_create(surface);

	if (before)
		find_damage(&damage, scene, before);
	else
		damage_add(&damage, whole);
	for (size_t i = 0; i < damage.count; i++) {
		struct box box = box_intersection(with_whole_paths(scene, damage.boxes[i]), whole);
		cairo_rectangle_int_t area = { box.left, box.top, box.right - box.left,
					       box.bottom - box.top };

		if (box_is_empty(box) ||
		    cairo_region_contains_rectangle(region, &area) == CAIRO_REGION_OVERLAP_IN)
			continue;
		paint_box(cairo, scene, ground, box);
		cairo_region_union_rectangle(region, &area);
	}
	cairo_destroy(cairo);
	cairo_surface_flush(surface);
	return region;
}
