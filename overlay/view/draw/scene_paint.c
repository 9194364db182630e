/*
 * Paints the difference between two scenes. A shape that both have, in the same order among the
 * shapes that both have, needs nothing. The box of any other is painted again from the ground up.
 */
#include "shape.h"

#include <string.h>

/* Each box costs us and the display server about as much as this many pixels. */
enum { BOX_COST = 600, DAMAGE_LIMIT = 64 };

struct damage {
	struct box boxes[DAMAGE_LIMIT];
	size_t count;
};

static struct box box_around(struct box a, struct box b)
{
	return (struct box){ (int)min_i64(a.left, b.left), (int)min_i64(a.top, b.top),
			     (int)max_i64(a.right, b.right), (int)max_i64(a.bottom, b.bottom) };
}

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

static void paint_text(const struct scene *scene, const struct canvas *canvas,
		       const struct look *look, const char *text)
{
	for (int corner = 0; look->size > 0 && corner < 4; corner++)
		fonts_paint(scene->fonts, canvas, look->face, text,
			    look->x + (corner & 1 ? look->size : -look->size),
			    look->baseline + (corner & 2 ? look->size : -look->size),
			    ink_pixel(INK_BACKGROUND, 0.8));
	fonts_paint(scene->fonts, canvas, look->face, text, look->x, look->baseline, look->colour);
}

static void paint_shape(const struct scene *scene, const struct canvas *canvas,
			const struct shape *shape)
{
	const struct look *look = &shape->look;
	const void *details = details_of(scene, shape);

	switch (look->kind) {
	case SHAPE_PLATE:
		canvas_plate(canvas, PIXMAN_OP_OVER, look->box, look->size, look->colour);
		break;
	case SHAPE_DASHES:
		canvas_dashes(canvas, look->box, look->size, look->colour);
		break;
	case SHAPE_TRIANGLE:
		canvas_triangle(canvas, look->box, look->colour);
		break;
	case SHAPE_CURVE:
		canvas_curve(canvas, details, look->colour);
		break;
	case SHAPE_TEXT:
		paint_text(scene, canvas, look, details);
		break;
	}
}

static void paint_box(const struct scene *scene, const struct ground *ground, pixman_image_t *image,
		      struct box box)
{
	canvas_plate(&(struct canvas){ image, box }, PIXMAN_OP_SRC,
		     (struct box){ 0, 0, ground->width, ground->height }, ground->radius,
		     ground->colour);
	for (size_t i = 0; i < scene->shape_count; i++) {
		struct canvas canvas = { image, box_intersection(box, scene->shapes[i].look.box) };

		if (!box_is_empty(canvas.clip))
			paint_shape(scene, &canvas, &scene->shapes[i]);
	}
}

cairo_region_t *scene_paint(const struct scene *scene, const struct scene *before,
			    const struct ground *ground, cairo_surface_t *surface)
{
	struct box whole = { 0, 0, ground->width, ground->height };
	struct damage damage = { .count = 0 };
	cairo_region_t *region = cairo_region_create();

	if (before)
		find_damage(&damage, scene, before);
	else
		damage_add(&damage, whole);
	if (damage.count == 0 || cairo_surface_status(surface) != CAIRO_STATUS_SUCCESS)
		return region;
	cairo_surface_flush(surface);

	pixman_image_t *image =
		pixman_image_create_bits(PIXMAN_a8r8g8b8, ground->width, ground->height,
					 (uint32_t *)(void *)cairo_image_surface_get_data(surface),
					 cairo_image_surface_get_stride(surface));

	if (!image)
		return region;
	for (size_t i = 0; i < damage.count; i++) {
		struct box box = box_intersection(damage.boxes[i], whole);

		if (box_is_empty(box))
			continue;
		paint_box(scene, ground, image, box);
		cairo_region_union_rectangle(
			region, &(cairo_rectangle_int_t){ box.left, box.top, box.right - box.left,
							  box.bottom - box.top });
	}
	pixman_image_unref(image);
	cairo_surface_mark_dirty(surface);
	return region;
}
