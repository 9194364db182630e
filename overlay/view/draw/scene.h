/*
 * A picture as a list of shapes, back to front. Two scenes can be compared, so that only what
 * differs is painted again.
 */
#ifndef VIEW_SCENE_H
#define VIEW_SCENE_H

#include "box.h"
#include "fonts.h"
#include "phrase.h"
#include "series.h"

#include <cairo.h>

/* A zeroed scene is empty. Set the first four members before adding to it. */
struct scene {
	struct fonts *fonts;
	double scale;
	const struct colour_settings *colours; /* NULL for ours */
	bool outlines_text;                    /* for a ground too faint to read it against */

	struct shape *shapes;
	size_t shape_count, shape_capacity;
	char *details; /* the shapes' texts and points */
	size_t details_size, details_capacity;
};

void scene_clear(struct scene *scene);
void scene_finish(struct scene *scene);

/* A length of the layout, in whole pixels and at least one. Everything below takes pixels. */
int scene_pixels(const struct scene *scene, double points);

/* ARGB, not premultiplied. */
uint32_t scene_colour(const struct scene *scene, enum ink ink, double opacity);

/* A filled box with rounded corners. */
void scene_add_plate(struct scene *scene, struct box box, int radius, enum ink ink, double opacity);
void scene_add_dashes(struct scene *scene, struct box box, enum ink ink, double opacity);
void scene_add_stall_mark(struct scene *scene, int x, int top);
void scene_add_series(struct scene *scene, struct box box, const struct series *series);

enum anchor { ANCHOR_LEFT, ANCHOR_MIDDLE, ANCHOR_RIGHT };

/* Where text goes: on a baseline, between two edges. What is too wide for them is shortened. */
struct slot {
	int left, right, baseline;
	enum face face;
	enum anchor anchor;
};

/* Both return the width that the text took. */
int scene_add_phrase(struct scene *scene, struct slot slot, const struct phrase *phrase);
int scene_add_text(struct scene *scene, struct slot slot, enum ink ink, const char *text);

struct face_ruler {
	struct ruler ruler;
	struct fonts *fonts;
	enum face face;
};

struct face_ruler scene_ruler(const struct scene *scene, enum face face);
int scene_measure(const struct scene *scene, enum face face, const struct phrase *phrase);

/* The whole picture's rounded background, under every shape. */
struct ground {
	int width, height, radius;
	uint32_t colour;
};

/*
 * Paints a surface of the ground's size. If it shows `before`, on the same ground and in the same
 * fonts, only the differences are painted; pass NULL otherwise. Returns the region painted.
 */
cairo_region_t *scene_paint(const struct scene *scene, const struct scene *before,
			    const struct ground *ground, cairo_surface_t *surface);

/* For a picture that is painted once, for a file. Finishing frees the scene; NULL on failure. */
bool scene_start_picture(struct scene *scene, struct error *error);
cairo_surface_t *scene_finish_picture(struct scene *scene, int width, int height,
				      struct error *error);

#endif
