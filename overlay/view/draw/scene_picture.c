#include "scene.h"

#define SCALE 1.5

bool scene_start_picture(struct scene *scene, struct error *error)
{
	*scene = (struct scene){ .fonts = fonts_open(SCALE, error), .scale = SCALE };
	return scene->fonts != NULL;
}

cairo_surface_t *scene_finish_picture(struct scene *scene, int width, int height,
				      struct error *error)
{
	struct ground ground = { width, height, .colour = scene_colour(scene, INK_BACKGROUND, 1) };
	cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
	cairo_status_t status = cairo_surface_status(surface);

	cairo_region_destroy(scene_paint(scene, NULL, &ground, surface));
	fonts_close(scene->fonts);
	scene_finish(scene);
	if (status == CAIRO_STATUS_SUCCESS)
		return surface;
	cairo_surface_destroy(surface);
	error_set(error, "cannot draw the picture: %s", cairo_status_to_string(status));
	return NULL;
}
