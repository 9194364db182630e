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

/* A screenshot for displays whose screen cannot be read. `monitor` may be NULL. */
cairo_surface_t *picture_of_panel(const struct display_options *options,
				  const struct monitor *monitor, const struct snapshot *snapshot,
				  const struct panel_view *view, struct error *error);

/* Adds the panel to a picture of the screen, unless that shows it already. */
void picture_add_panel(cairo_surface_t *screen, cairo_surface_t *panel, int x, int y);

#endif
