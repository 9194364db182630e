/* A picture of one process's window, and of nothing else on the screen. */
#include "../picture.h"
#include "desktop.h"

#include <stdlib.h>
#include <unistd.h>
#include <xcb/res.h>

/* A window manager's frame and Wine's virtual desktop each add a level or two. */
enum { DEPTH_LIMIT = 6 };

struct search {
	struct x11 *x11;
	int32_t pid;
	xcb_window_t best;
	cairo_rectangle_int_t best_part; /* of that window, which is on the screen */
};

/* Of the client that made this id; 0 if the server does not know it. */
static int32_t owner_pid(struct x11 *x11, uint32_t id)
{
	xcb_res_client_id_spec_t client = { id, XCB_RES_CLIENT_ID_MASK_LOCAL_CLIENT_PID };
	xcb_res_query_client_ids_reply_t *reply =
		x11_reply(x11, xcb_res_query_client_ids(x11->xcb, 1, &client).sequence);
	const xcb_res_client_id_value_t *value =
		reply && reply->num_ids ? xcb_res_query_client_ids_ids_iterator(reply).data : NULL;
	int32_t pid = value && xcb_res_client_id_value_value_length(value) == 1
			      ? (int32_t)*xcb_res_client_id_value_value(value)
			      : 0;

	free(reply);
	return pid;
}

static bool has_pixels(struct x11 *x11, xcb_window_t window)
{
	xcb_get_window_attributes_reply_t *reply =
		x11_reply(x11, xcb_get_window_attributes(x11->xcb, window).sequence);
	bool result = reply && reply->map_state == XCB_MAP_STATE_VIEWABLE &&
		      reply->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT;

	free(reply);
	return result;
}

static void keep_if_largest(struct search *search, xcb_window_t window)
{
	const xcb_screen_t *screen = search->x11->screen;
	cairo_rectangle_int_t area = desktop_window_area(search->x11, window);
	int left = (int)max_i64(-area.x, 0), top = (int)max_i64(-area.y, 0);
	cairo_rectangle_int_t part = {
		left, top, (int)min_i64(area.width, screen->width_in_pixels - area.x) - left,
		(int)min_i64(area.height, screen->height_in_pixels - area.y) - top
	};

	if (part.width > 0 &&
	    part.width * part.height > search->best_part.width * search->best_part.height) {
		search->best = window;
		search->best_part = part;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): DEPTH_LIMIT bounds it. */
static void search_children(struct search *search, xcb_window_t parent, int depth)
{
	struct x11 *x11 = search->x11;
	xcb_query_tree_reply_t *tree = x11_reply(x11, xcb_query_tree(x11->xcb, parent).sequence);

	for (int i = 0; tree && i < tree->children_len && !x11->is_late; i++) {
		xcb_window_t child = xcb_query_tree_children(tree)[i];

		if (!has_pixels(x11, child))
			continue;
		if (owner_pid(x11, child) == search->pid)
			keep_if_largest(search, child);
		else if (depth < DEPTH_LIMIT)
			search_children(search, child, depth + 1);
	}
	free(tree);
}

/*
 * X.Org's servers, Xwayland among them, give black where another window covers this one, or its
 * own pixels if a compositor runs. Over SSH or from a container the server's pids are not ours.
 */
static cairo_surface_t *read_window(int32_t pid)
{
	struct x11 x11;
	struct error no_server;
	struct search search = { .x11 = &x11, .pid = pid };

	if (!x11_connect(&x11, NULL, &no_server))
		return NULL;
	if (x11_has_extension(&x11, &xcb_res_id) &&
	    owner_pid(&x11, xcb_generate_id(x11.xcb)) == getpid())
		search_children(&search, x11.screen->root, 1);

	cairo_surface_t *window =
		search.best ? desktop_read_pixels(&x11, search.best, search.best_part) : NULL;

	x11_disconnect(&x11);
	return window;
}

cairo_surface_t *display_picture_of_game(int32_t pid, cairo_surface_t *panel,
					 const struct display_options *options)
{
	cairo_surface_t *window = read_window(pid);

	if (!window)
		return NULL;

	cairo_surface_t *picture = picture_join(window, panel, options);

	cairo_surface_destroy(window);
	return picture;
}
