/* Reads the pictures that we draw. */
#ifndef TESTS_PIXELS_H
#define TESTS_PIXELS_H

#include <cairo.h>
#include <stddef.h>
#include <stdint.h>

static inline uint32_t pixel_of(cairo_surface_t *surface, int x, int y)
{
	const void *line = cairo_image_surface_get_data(surface) +
			   (ptrdiff_t)y * cairo_image_surface_get_stride(surface);

	return ((const uint32_t *)line)[x];
}

/* The box around the pixels of exactly this colour within `area`; of no width if there are none. */
static inline cairo_rectangle_int_t find_colour_in(cairo_surface_t *surface, uint32_t colour,
						   cairo_rectangle_int_t area)
{
	cairo_region_t *found = cairo_region_create();

	for (int y = area.y; y < area.y + area.height; y++) {
		for (int x = area.x, first = x; x <= area.x + area.width; x++) {
			if (x < area.x + area.width && pixel_of(surface, x, y) == colour)
				continue;
			if (x > first)
				cairo_region_union_rectangle(
					found, &(cairo_rectangle_int_t){ first, y, x - first, 1 });
			first = x + 1;
		}
	}
	cairo_region_get_extents(found, &area);
	cairo_region_destroy(found);
	return area;
}

static inline cairo_rectangle_int_t area_of(cairo_surface_t *surface)
{
	return (cairo_rectangle_int_t){ 0, 0, cairo_image_surface_get_width(surface),
					cairo_image_surface_get_height(surface) };
}

static inline cairo_rectangle_int_t find_colour(cairo_surface_t *surface, uint32_t colour)
{
	return find_colour_in(surface, colour, area_of(surface));
}

#endif
