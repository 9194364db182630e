#include "screen_reader.h"

#include "screencopy.h"

#include <string.h>

/* Where the highest 8 bits of each colour are in a 32-bit pixel. */
static const struct layout {
	uint32_t opaque_format, translucent_format;
	int red, green, blue;
} layouts[] = {
	{ WL_SHM_FORMAT_XRGB8888, WL_SHM_FORMAT_ARGB8888, 16, 8, 0 },
	{ WL_SHM_FORMAT_XBGR8888, WL_SHM_FORMAT_ABGR8888, 0, 8, 16 },
	{ WL_SHM_FORMAT_XRGB2101010, WL_SHM_FORMAT_ARGB2101010, 22, 12, 2 },
	{ WL_SHM_FORMAT_XBGR2101010, WL_SHM_FORMAT_ABGR2101010, 2, 12, 22 },
};

struct reading {
	struct compositor *compositor;
	const struct layout *layout;
	int width, height, stride;
	struct wl_buffer *buffer;
	struct shared_pixels pixels;
	bool is_upside_down, is_over, is_ready;
};

static void on_buffer(void *data, struct zwlr_screencopy_frame_v1 *frame, uint32_t format,
		      uint32_t width, uint32_t height, uint32_t stride)
{
	struct reading *reading = data;

	if (reading->buffer)
		return;
	for (size_t i = 0; i < ARRAY_LENGTH(layouts); i++) {
		if (format == layouts[i].opaque_format || format == layouts[i].translucent_format)
			reading->layout = &layouts[i];
	}
	reading->width = (int)width;
	reading->height = (int)height;
	reading->stride = (int)stride;
	if (reading->layout && stride / PIXEL_SIZE >= width)
		reading->buffer =
			compositor_create_buffer(reading->compositor, &reading->pixels, (int)width,
						 (int)height, (int)stride, format);
	if (reading->buffer)
		zwlr_screencopy_frame_v1_copy(frame, reading->buffer);
	else
		reading->is_over = true;
}

static void on_flags(void *data, struct zwlr_screencopy_frame_v1 *frame, uint32_t flags)
{
	(void)frame;
	((struct reading *)data)->is_upside_down =
		flags & ZWLR_SCREENCOPY_FRAME_V1_FLAG_UPSIDE_DOWN;
}

static void on_ready(void *data, struct zwlr_screencopy_frame_v1 *frame, uint32_t seconds_high,
		     uint32_t seconds_low, uint32_t nanoseconds)
{
	struct reading *reading = data;

	(void)frame, (void)seconds_high, (void)seconds_low, (void)nanoseconds;
	reading->is_ready = reading->buffer != NULL;
	reading->is_over = true;
}

static void on_failed(void *data, struct zwlr_screencopy_frame_v1 *frame)
{
	(void)frame;
	((struct reading *)data)->is_over = true;
}

static cairo_surface_t *convert(const struct reading *reading)
{
	const struct layout *layout = reading->layout;
	cairo_surface_t *screen =
		cairo_image_surface_create(CAIRO_FORMAT_RGB24, reading->width, reading->height);
	uint32_t *to = (void *)cairo_image_surface_get_data(screen), pixel;

	if (!to) {
		cairo_surface_destroy(screen);
		return NULL;
	}
	for (int y = 0; y < reading->height; y++) {
		size_t row = reading->is_upside_down ? reading->height - 1 - y : y;
		const uint8_t *from = reading->pixels.bytes + row * reading->stride;

		for (int x = 0; x < reading->width; x++, from += PIXEL_SIZE) {
			memcpy(&pixel, from, PIXEL_SIZE);
			*to++ = (pixel >> layout->red & 0xff) << 16 |
				(pixel >> layout->green & 0xff) << 8 |
				(pixel >> layout->blue & 0xff);
		}
	}
	cairo_surface_mark_dirty(screen);
	return screen;
}

cairo_surface_t *screen_reader_read(struct compositor *compositor, const struct output *output)
{
	static const struct zwlr_screencopy_frame_v1_listener listener = { on_buffer, on_flags,
									   on_ready, on_failed };
	struct reading reading = { .compositor = compositor };

	/* A rotated output's frames come unrotated, so the picture would be on its side. */
	if (!compositor->screencopy || output->transform != WL_OUTPUT_TRANSFORM_NORMAL)
		return NULL;

	struct zwlr_screencopy_frame_v1 *frame = zwlr_screencopy_manager_v1_capture_output(
		compositor->screencopy, false, output->proxy);

	zwlr_screencopy_frame_v1_add_listener(frame, &listener, &reading);
	compositor_wait(compositor, &reading.is_over, SCREEN_READER_TIMEOUT_NS);

	cairo_surface_t *screen = reading.is_ready ? convert(&reading) : NULL;

	zwlr_screencopy_frame_v1_destroy(frame);
	if (reading.buffer)
		wl_buffer_destroy(reading.buffer);
	shared_pixels_finish(&reading.pixels);
	return screen;
}
