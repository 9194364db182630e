/* The panel's pixels on their way to a server or into a screenshot. */
#ifndef DISPLAY_PICTURE_H
#define DISPLAY_PICTURE_H

#include "placement.h"

enum { PIXEL_SIZE = 4 };

/* Memory that a server can map too. A zeroed one is empty. */
struct shared_pixels {
	uint8_t *bytes;
	size_t size;
};

/* Replaces what it held with transparent pixels. Returns a descriptor to give away, or -1. */
int shared_pixels_reset(struct shared_pixels *pixels, size_t size);
void shared_pixels_finish(struct shared_pixels *pixels);

/* Copies `part` of the panel, so that its top left pixel is at `to`. */
void picture_copy(uint8_t *to, size_t stride, cairo_surface_t *panel, cairo_rectangle_int_t part);

/* Copies `region` of the panel to the same place in a picture that is `width` pixels wide. */
void picture_copy_region(uint8_t *picture, int width, cairo_surface_t *panel,
			 const cairo_region_t *region);

cairo_rectangle_int_t picture_bounds(cairo_surface_t *picture);

/* Adds the panel to a picture of the screen, unless that shows it already. */
void picture_add_panel(cairo_surface_t *screen, cairo_surface_t *panel, int x, int y);

/* A new picture: the panel in its place on the window, or beside a window that it would hide. */
cairo_surface_t *picture_join(cairo_surface_t *window, cairo_surface_t *panel,
			      const struct display_options *options);

#endif
