/*
 * Looks at pictures for test scripts. Colours are RRGGBB.
 *
 *   pixels grab FILE           saves the X server's screen as a PNG
 *   pixels scribble WINDOW     paints an X window green, behind its owner's back
 *   pixels size FILE           prints WIDTH HEIGHT
 *   pixels at FILE X Y         prints the colour there
 *   pixels count FILE COLOUR   prints how many pixels have it
 *   pixels box FILE COLOUR     prints X Y WIDTH HEIGHT of all that has another, or nothing
 */
#include "input/x11.h"

#include <cairo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool grab(struct x11 *x11, const char *path)
{
	int width = x11->screen->width_in_pixels, height = x11->screen->height_in_pixels;
	xcb_get_image_cookie_t cookie = xcb_get_image(x11->xcb, XCB_IMAGE_FORMAT_Z_PIXMAP,
						      x11->screen->root, 0, 0, width, height, ~0U);
	xcb_get_image_reply_t *image = x11_reply(x11, cookie.sequence);

	if (!image)
		return false;

	cairo_surface_t *screen = cairo_image_surface_create_for_data(
		xcb_get_image_data(image), CAIRO_FORMAT_RGB24, width, height, 4 * width);
	bool is_saved = cairo_surface_write_to_png(screen, path) == CAIRO_STATUS_SUCCESS;

	cairo_surface_destroy(screen);
	free(image);
	return is_saved;
}

static bool scribble(struct x11 *x11, const char *window_text)
{
	xcb_window_t window = strtoul(window_text, NULL, 0);
	xcb_gcontext_t context = xcb_generate_id(x11->xcb);

	xcb_create_gc(x11->xcb, context, window, XCB_GC_FOREGROUND, (uint32_t[]){ 0xff00ff00 });
	xcb_poly_fill_rectangle(x11->xcb, window, context, 1,
				&(xcb_rectangle_t){ 0, 0, 4096, 4096 });
	return x11_sync(x11);
}

static bool use_server(bool (*use)(struct x11 *, const char *), const char *argument)
{
	struct x11 x11;
	struct error error;
	bool is_done = x11_connect(&x11, NULL, &error) && use(&x11, argument);

	x11_disconnect(&x11);
	return is_done;
}

static uint32_t colour_at(cairo_surface_t *picture, long x, long y)
{
	const uint32_t *row = (const void *)(cairo_image_surface_get_data(picture) +
					     y * cairo_image_surface_get_stride(picture));

	return row[x] & 0xffffff;
}

static void print_survey(cairo_surface_t *picture, uint32_t colour, bool prints_box)
{
	int64_t left = INT64_MAX, top = INT64_MAX, right = 0, bottom = 0;
	long count = 0;

	for (int y = 0; y < cairo_image_surface_get_height(picture); y++) {
		for (int x = 0; x < cairo_image_surface_get_width(picture); x++) {
			if (colour_at(picture, x, y) == colour) {
				count++;
				continue;
			}
			left = min_i64(left, x);
			top = min_i64(top, y);
			right = max_i64(right, x + 1);
			bottom = y + 1;
		}
	}
	if (!prints_box)
		printf("%ld\n", count);
	else if (right)
		printf("%d %d %d %d\n", (int)left, (int)top, (int)(right - left),
		       (int)(bottom - top));
}

static bool look(cairo_surface_t *picture, int argc, char **argv)
{
	int width = cairo_image_surface_get_width(picture);
	int height = cairo_image_surface_get_height(picture);

	if (argc == 3 && strcmp(argv[1], "size") == 0) {
		printf("%d %d\n", width, height);
	} else if (argc == 4 && (strcmp(argv[1], "box") == 0 || strcmp(argv[1], "count") == 0)) {
		print_survey(picture, strtoul(argv[3], NULL, 16), strcmp(argv[1], "box") == 0);
	} else if (argc == 5 && strcmp(argv[1], "at") == 0) {
		long x = strtol(argv[3], NULL, 10), y = strtol(argv[4], NULL, 10);

		if (x < 0 || x >= width || y < 0 || y >= height)
			return false;
		printf("%06x\n", colour_at(picture, x, y));
	} else {
		return false;
	}
	return true;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return EXIT_USAGE;
	if (strcmp(argv[1], "grab") == 0)
		return !use_server(grab, argv[2]);
	if (strcmp(argv[1], "scribble") == 0)
		return !use_server(scribble, argv[2]);

	cairo_surface_t *picture = cairo_image_surface_create_from_png(argv[2]);
	bool is_done =
		cairo_surface_status(picture) == CAIRO_STATUS_SUCCESS && look(picture, argc, argv);

	cairo_surface_destroy(picture);
	return !is_done;
}
