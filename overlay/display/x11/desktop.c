#include "desktop.h"

#include "../backends.h"
#include "../picture.h"

#include <stdlib.h>
#include <string.h>
#include <xcb/randr.h>
#include <xcb/xcb_xrm.h>
#include <xcb/xfixes.h>

#define UNSCALED_DPI 96.0

enum { LOWEST_DPI = 48, HIGHEST_DPI = 960 };

static double desktop_scale(struct x11 *x11)
{
	char *text = x11_text_property(x11, x11->screen->root, XCB_ATOM_RESOURCE_MANAGER);
	xcb_xrm_database_t *resources = text ? xcb_xrm_database_from_string(text) : NULL;
	char *value = NULL;
	double dpi = 0;

	if (resources && xcb_xrm_resource_get_string(resources, "Xft.dpi", NULL, &value) == 0)
		dpi = strtod(value, NULL);
	free(value);
	xcb_xrm_database_free(resources);
	free(text);
	return dpi >= LOWEST_DPI && dpi <= HIGHEST_DPI ? dpi / UNSCALED_DPI : 0;
}

static void name_monitor(struct x11 *x11, struct monitor *monitor, xcb_atom_t name)
{
	xcb_get_atom_name_reply_t *reply =
		x11_reply(x11, xcb_get_atom_name(x11->xcb, name).sequence);

	if (reply)
		snprintf(monitor->name, sizeof(monitor->name), "%.*s", reply->name_len,
			 xcb_get_atom_name_name(reply));
	free(reply);
}

cairo_rectangle_int_t desktop_window_area(struct x11 *x11, xcb_window_t window)
{
	xcb_translate_coordinates_cookie_t cookie =
		xcb_translate_coordinates(x11->xcb, window, x11->screen->root, 0, 0);
	xcb_get_geometry_reply_t *size =
		x11_reply(x11, xcb_get_geometry(x11->xcb, window).sequence);
	xcb_translate_coordinates_reply_t *corner = x11_reply(x11, cookie.sequence);
	cairo_rectangle_int_t area = { 0 };

	if (size && corner)
		area = (cairo_rectangle_int_t){ corner->dst_x, corner->dst_y, size->width,
						size->height };
	free(size);
	free(corner);
	return area;
}

/* In the order of `xrandr --listmonitors`, which has the primary first. There is at least one. */
static size_t list_monitors(struct x11 *x11, struct monitor monitors[MONITOR_LIMIT])
{
	xcb_randr_get_monitors_reply_t *reply = NULL;
	size_t count = 0;

	if (x11_has_extension(x11, &xcb_randr_id))
		reply = x11_reply(
			x11, xcb_randr_get_monitors(x11->xcb, x11->screen->root, true).sequence);
	if (reply) {
		for (xcb_randr_monitor_info_iterator_t it =
			     xcb_randr_get_monitors_monitors_iterator(reply);
		     it.rem && count < MONITOR_LIMIT; xcb_randr_monitor_info_next(&it)) {
			monitors[count] =
				(struct monitor){ .area = { it.data->x, it.data->y, it.data->width,
							    it.data->height } };
			name_monitor(x11, &monitors[count++], it.data->name);
		}
	}
	free(reply);
	if (!count)
		monitors[count++] =
			(struct monitor){ .name = "screen",
					  .area = desktop_window_area(x11, x11->screen->root) };
	return count;
}

static int64_t overlap(int start_a, int length_a, int start_b, int length_b)
{
	return max_i64(min_i64(start_a + length_a, start_b + length_b) - max_i64(start_a, start_b),
		       0);
}

static size_t focused_monitor(struct x11 *x11, const struct monitor *monitors, size_t count,
			      const char *present_name)
{
	bool is_guess;
	xcb_window_t window = count > 1 ? x11_focused_window(x11, &is_guess) : XCB_NONE;
	cairo_rectangle_int_t focused =
		window ? desktop_window_area(x11, window) : (cairo_rectangle_int_t){ 0 };
	int64_t best_score = 0;
	size_t best = 0;

	for (size_t i = 0; i < count; i++) {
		const cairo_rectangle_int_t *area = &monitors[i].area;
		/* Toolkits focus a 1x1 child at -1,-1, just outside their window. */
		int64_t shared = overlap(area->x, area->width, focused.x + 1, focused.width) *
				 overlap(area->y, area->height, focused.y + 1, focused.height);
		int64_t score = 2 * shared + (strcmp(monitors[i].name, present_name) == 0);

		if (score > best_score) {
			best_score = score;
			best = i;
		}
	}
	return best;
}

bool desktop_find_monitor(struct x11 *x11, const char *wanted, struct monitor *monitor,
			  struct error *error)
{
	struct monitor monitors[MONITOR_LIMIT];
	size_t count = list_monitors(x11, monitors);
	int index = wanted ? monitor_find(monitors, count, wanted, error) : -1;
	struct monitor found =
		monitors[index >= 0 ? (size_t)index
				    : focused_monitor(x11, monitors, count, monitor->name)];

	found.scale = desktop_scale(x11);
	if (!x11->is_late)
		*monitor = found;
	return !wanted || index >= 0;
}

/* Before 23.1 it has no extension to be known by, only the names of its outputs. */
static bool is_xwayland(struct x11 *x11)
{
	static const char name[] = "XWAYLAND";
	struct monitor monitors[MONITOR_LIMIT];
	xcb_query_extension_reply_t *reply =
		x11_reply(x11, xcb_query_extension(x11->xcb, strlen(name), name).sequence);
	bool has_extension = reply && reply->present;

	free(reply);
	list_monitors(x11, monitors);
	return has_extension || strncmp(monitors[0].name, name, strlen(name)) == 0;
}

static int64_t gamescope_server_id(struct x11 *x11)
{
	return x11_number_property(x11, x11->screen->root, "GAMESCOPE_XWAYLAND_SERVER_ID");
}

/* A Steam session runs games on a second server. The servers' display numbers are consecutive. */
static void move_to_first_gamescope_server(struct x11 *x11, int64_t id)
{
	char *host = NULL, name[32];
	int number = 0;
	struct x11 first;
	struct error ignored;

	xcb_parse_display(NULL, &host, &number, NULL);
	free(host);
	snprintf(name, sizeof(name), ":%d", (int)(number - id));
	if (id > number || !x11_connect(&first, name, &ignored))
		return;
	if (gamescope_server_id(&first) == 0) {
		x11_disconnect(x11);
		*x11 = first;
	} else {
		x11_disconnect(&first);
	}
}

bool desktop_connect(struct x11 *x11, enum server_kind *kind, struct error *error)
{
	if (!x11_connect(x11, NULL, error))
		return false;

	int64_t id = gamescope_server_id(x11);

	if (id > 0)
		move_to_first_gamescope_server(x11, id);
	if (x11_has_extension(x11, &xcb_randr_id))
		free(x11_reply(x11, xcb_randr_query_version(x11->xcb, 1, 5).sequence));
	if (id >= 0 || getenv("GAMESCOPE_WAYLAND_DISPLAY"))
		*kind = SERVER_GAMESCOPE;
	else
		*kind = is_xwayland(x11) ? SERVER_XWAYLAND : SERVER_PLAIN;
	return true;
}

static xcb_atom_t compositor_selection(struct x11 *x11)
{
	char name[32];

	snprintf(name, sizeof(name), "_NET_WM_CM_S%d", x11->screen_number);
	return x11_atom(x11, name);
}

uint8_t desktop_watch_compositor(struct x11 *x11)
{
	if (!x11_has_extension(x11, &xcb_xfixes_id))
		return 0;
	free(x11_reply(x11, xcb_xfixes_query_version(x11->xcb, 1, 0).sequence));
	xcb_xfixes_select_selection_input(
		x11->xcb, x11->screen->root, compositor_selection(x11),
		XCB_XFIXES_SELECTION_EVENT_MASK_SET_SELECTION_OWNER |
			XCB_XFIXES_SELECTION_EVENT_MASK_SELECTION_WINDOW_DESTROY |
			XCB_XFIXES_SELECTION_EVENT_MASK_SELECTION_CLIENT_CLOSE);
	return xcb_get_extension_data(x11->xcb, &xcb_xfixes_id)->first_event +
	       XCB_XFIXES_SELECTION_NOTIFY;
}

bool desktop_has_compositor(struct x11 *x11)
{
	xcb_get_selection_owner_reply_t *reply = x11_reply(
		x11, xcb_get_selection_owner(x11->xcb, compositor_selection(x11)).sequence);
	bool has_owner = reply && reply->owner;

	free(reply);
	return has_owner;
}

cairo_surface_t *desktop_read_pixels(struct x11 *x11, xcb_window_t window,
				     cairo_rectangle_int_t area)
{
	static const cairo_user_data_key_t reply_key;
	xcb_get_image_cookie_t cookie =
		xcb_get_image(x11->xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, window, (int16_t)area.x,
			      (int16_t)area.y, area.width, area.height, ~0U);
	xcb_get_image_reply_t *image = x11_reply(x11, cookie.sequence);
	int stride = area.width * PIXEL_SIZE;

	if (!image || xcb_get_image_data_length(image) != (int64_t)stride * area.height) {
		free(image);
		return NULL;
	}

	cairo_surface_t *pixels = cairo_image_surface_create_for_data(
		xcb_get_image_data(image),
		image->depth == 30 ? CAIRO_FORMAT_RGB30 : CAIRO_FORMAT_RGB24, area.width,
		area.height, stride);

	if (cairo_surface_set_user_data(pixels, &reply_key, image, free) == CAIRO_STATUS_SUCCESS)
		return pixels;
	cairo_surface_destroy(pixels);
	free(image);
	return NULL;
}

bool x11_display_describe(struct error *description)
{
	struct x11 x11;
	enum server_kind kind;

	if (!desktop_connect(&x11, &kind, description))
		return false;
	if (kind == SERVER_GAMESCOPE)
		error_set(description, "gamescope: the panel is its external overlay, a place that "
				       "it cannot share with mangoapp");
	else if (kind == SERVER_XWAYLAND)
		error_set(description,
			  "Xwayland: the panel is an X11 window, hotkeys work only while an X11 "
			  "window has the keyboard, and screenshots hold the panel alone");
	else if (desktop_has_compositor(&x11))
		error_set(description, "X11 with a compositor: the panel is translucent");
	else
		error_set(description, "X11 without a compositor: the panel is opaque");
	x11_disconnect(&x11);
	return true;
}
