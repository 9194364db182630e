#include "picture.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int shared_pixels_reset(struct shared_pixels *pixels, size_t size)
{
	int fd = memfd_create("gpu-overlay-panel", MFD_CLOEXEC);
	void *bytes = MAP_FAILED;

	shared_pixels_finish(pixels);
	if (fd < 0)
		return -1;
	if (ftruncate(fd, (off_t)size) == 0)
		bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (bytes == MAP_FAILED) {
		close(fd);
		return -1;
	}
	*pixels = (struct shared_pixels){ bytes, size };
	return fd;
}

void shared_pixels_finish(struct shared_pixels *pixels)
{
	if (pixels->bytes)
		munmap(pixels->bytes, pixels->size);
	*pixels = (struct shared_pixels){ 0 };
}

static const uint32_t *row_of(cairo_surface_t *picture, int y)
{
	return (const void *)(cairo_image_surface_get_data(picture) +
			      (ptrdiff_t)y * cairo_image_surface_get_stride(picture));
}

void picture_copy(uint8_t *to, size_t stride, cairo_surface_t *panel, cairo_rectangle_int_t part)
{
	cairo_surface_flush(panel);
	for (int y = part.y; y < part.y + part.height; y++, to += stride)
		memcpy(to, row_of(panel, y) + part.x, (size_t)part.width * PIXEL_SIZE);
}

void picture_copy_region(uint8_t *picture, int width, cairo_surface_t *panel,
			 const cairo_region_t *region)
{
	size_t stride = (size_t)width * PIXEL_SIZE;
	cairo_rectangle_int_t part;

	for (int i = 0; i < cairo_region_num_rectangles(region); i++) {
		cairo_region_get_rectangle(region, i, &part);
		picture_copy(picture + part.y * stride + (size_t)part.x * PIXEL_SIZE, stride, panel,
			     part);
	}
}

cairo_rectangle_int_t picture_bounds(cairo_surface_t *picture)
{
	return (cairo_rectangle_int_t){ 0, 0, cairo_image_surface_get_width(picture),
					cairo_image_surface_get_height(picture) };
}

cairo_surface_t *display_picture_of_panel(const struct display_options *options,
					  const struct snapshot *snapshot,
					  const struct panel_view *view, struct error *error)
{
	struct panel_style style = placement_style(options, NULL);
	struct panel *panel = panel_create(error);

	if (!panel)
		return NULL;

	cairo_surface_t *picture =
		cairo_surface_reference(panel_draw(panel, snapshot, view, &style).surface);

	panel_destroy(panel);
	return picture;
}

/* Judged by its opaque pixels, which blending leaves as they are. */
static bool shows_panel(cairo_surface_t *screen, cairo_surface_t *panel, int left, int top)
{
	cairo_rectangle_int_t size = picture_bounds(panel), room = picture_bounds(screen);
	int64_t balance = 0;

	if (left + size.width > room.width || top + size.height > room.height)
		return false;
	for (int y = 0; y < size.height; y++) {
		const uint32_t *drawn = row_of(panel, y), *seen = row_of(screen, top + y) + left;

		for (int x = 0; x < size.width; x++) {
			if (drawn[x] >> 24 == 0xff)
				balance += (seen[x] | 0xff000000) == drawn[x] ? 1 : -1;
		}
	}
	return balance > 0;
}

void picture_add_panel(cairo_surface_t *screen, cairo_surface_t *panel, int x, int y)
{
	cairo_surface_flush(panel);
	cairo_surface_flush(screen);
	if (shows_panel(screen, panel, x, y))
		return;

	cairo_t *cairo = cairo_create(screen);

	cairo_set_source_surface(cairo, panel, x, y);
	cairo_paint(cairo);
	cairo_destroy(cairo);
}

cairo_surface_t *picture_join(cairo_surface_t *window, cairo_surface_t *panel,
			      const struct display_options *options)
{
	struct monitor frame = { .area = picture_bounds(window), .scale = 1 };
	cairo_rectangle_int_t whole = frame.area, place = placement_area(options, &frame, panel);

	if (2 * place.width > whole.width || place.height > whole.height) {
		place.x = whole.width;
		place.y = 0;
		whole.width += place.width;
		whole.height = (int)max_i64(whole.height, place.height);
	}

	cairo_surface_t *picture =
		cairo_image_surface_create(CAIRO_FORMAT_RGB24, whole.width, whole.height);
	cairo_t *cairo = cairo_create(picture);

	cairo_set_source_surface(cairo, window, 0, 0);
	cairo_paint(cairo);
	cairo_set_source_surface(cairo, panel, place.x, place.y);
	cairo_paint(cairo);
	cairo_destroy(cairo);
	return picture;
}
