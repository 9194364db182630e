#include "window.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/shape.h>

static xcb_visualid_t find_visual(const xcb_screen_t *screen, uint8_t depth)
{
	for (xcb_depth_iterator_t depths = xcb_screen_allowed_depths_iterator(screen); depths.rem;
	     xcb_depth_next(&depths)) {
		const xcb_visualtype_t *visuals = xcb_depth_visuals(depths.data);

		for (int i = 0; depths.data->depth == depth && i < depths.data->visuals_len; i++) {
			if (visuals[i]._class == XCB_VISUAL_CLASS_TRUE_COLOR &&
			    visuals[i].red_mask == 0xff0000 && visuals[i].blue_mask == 0xff)
				return visuals[i].visual_id;
		}
	}
	return XCB_NONE;
}

/* Of that depth, or else of the other. Depth 32 comes with the Composite extension. */
static struct pixel_format choose_format(struct x11 *x11, uint8_t depth, uint8_t other_depth)
{
	struct pixel_format format = { .depth = find_visual(x11->screen, depth) ? depth
										: other_depth,
				       .colormap = xcb_generate_id(x11->xcb) };

	format.visual = find_visual(x11->screen, format.depth);
	if (format.visual)
		xcb_create_colormap(x11->xcb, XCB_COLORMAP_ALLOC_NONE, format.colormap,
				    x11->screen->root, format.visual);
	return format;
}

bool window_init(struct window *window, struct x11 *x11, bool is_for_gamescope, struct error *error)
{
	const xcb_setup_t *setup = xcb_get_setup(x11->xcb);
	uint8_t byte_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? XCB_IMAGE_ORDER_LSB_FIRST
								       : XCB_IMAGE_ORDER_MSB_FIRST;

	*window = (struct window){
		.x11 = x11,
		.opaque = choose_format(x11, 24, 32),
		.translucent = choose_format(x11, 32, 24),
		.is_for_gamescope = is_for_gamescope,
		.overlay_atom = x11_atom(x11, "GAMESCOPE_EXTERNAL_OVERLAY"),
		.no_focus_atom = x11_atom(x11, "GAMESCOPE_NO_FOCUS"),
		.shadow_atom = x11_atom(x11, "_COMPTON_SHADOW"),
		.type_atom = x11_atom(x11, "_NET_WM_WINDOW_TYPE"),
		.notification_atom = x11_atom(x11, "_NET_WM_WINDOW_TYPE_NOTIFICATION"),
	};
	window->format = window->translucent;
	if (!setup || !window->format.visual || setup->image_byte_order != byte_order ||
	    !x11_has_extension(x11, &xcb_shape_id))
		return error_set(error, "the X server lacks 24-bit colour or the SHAPE extension: "
					"use --display terminal");
	return true;
}

void window_set_blended(struct window *window, bool is_blended)
{
	struct pixel_format format = is_blended ? window->translucent : window->opaque;

	if (format.depth != window->format.depth)
		window_remove(window);
	window->format = format;
}

/* A border pixel and a colormap are required of a window whose depth is not its parent's. */
static xcb_window_t create(struct window *window, xcb_window_t parent, cairo_rectangle_int_t area,
			   uint32_t events)
{
	xcb_connection_t *xcb = window->x11->xcb;
	xcb_window_t id = xcb_generate_id(xcb);
	xcb_create_window_value_list_t values = {
		.bit_gravity = XCB_GRAVITY_NORTH_WEST,
		.override_redirect = true,
		.event_mask = events,
		.colormap = window->format.colormap,
	};

	xcb_create_window_aux(
		xcb, window->format.depth, id, parent, (int16_t)area.x, (int16_t)area.y, area.width,
		area.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, window->format.visual,
		XCB_CW_BACK_PIXEL | XCB_CW_BORDER_PIXEL | XCB_CW_BIT_GRAVITY |
			XCB_CW_OVERRIDE_REDIRECT | XCB_CW_EVENT_MASK | XCB_CW_COLORMAP,
		&values);
	xcb_shape_rectangles(xcb, XCB_SHAPE_SO_SET, XCB_SHAPE_SK_INPUT, XCB_CLIP_ORDERING_UNSORTED,
			     id, 0, 0, 0, NULL);
	return id;
}

static void set_number(struct window *window, xcb_atom_t property, uint32_t number)
{
	xcb_change_property(window->x11->xcb, XCB_PROP_MODE_REPLACE, window->top, property,
			    XCB_ATOM_CARDINAL, 32, 1, &number);
}

static void set_properties(struct window *window)
{
	static const char class[] = X11_PANEL_CLASS "\0" X11_PANEL_CLASS;
	/* ICCCM's hints, of which only "takes no input" is set. */
	static const uint32_t hints[9] = { 1, false };
	xcb_connection_t *xcb = window->x11->xcb;

	xcb_change_property(xcb, XCB_PROP_MODE_REPLACE, window->top, XCB_ATOM_WM_CLASS,
			    XCB_ATOM_STRING, 8, sizeof(class), class);
	xcb_change_property(xcb, XCB_PROP_MODE_REPLACE, window->top, XCB_ATOM_WM_NAME,
			    XCB_ATOM_STRING, 8, strlen(class), class);
	xcb_change_property(xcb, XCB_PROP_MODE_REPLACE, window->top, XCB_ATOM_WM_HINTS,
			    XCB_ATOM_WM_HINTS, 32, ARRAY_LENGTH(hints), hints);
	/* wlroots' compositors give the keyboard to an unmanaged window that has no type. */
	xcb_change_property(xcb, XCB_PROP_MODE_REPLACE, window->top, window->type_atom,
			    XCB_ATOM_ATOM, 32, 1, &window->notification_atom);
	set_number(window, window->shadow_atom, false);
	if (window->is_for_gamescope) {
		set_number(window, window->overlay_atom, true);
		set_number(window, window->no_focus_atom, true);
	}
}

/* Cuts away only what is wholly transparent, which without a compositor would be black. */
static void round_corners(struct window *window)
{
	int width = window->area.width, height = window->area.height;
	int radius = (int)min_i64(window->corner_radius, min_i64(width, height) / 2);
	xcb_rectangle_t *parts = allocate((size_t)radius + 1, sizeof(*parts));

	for (int row = 0; row <= radius; row++) {
		double rise = fmax(radius - row - 1, 0);
		int inset = (int)(radius - sqrt(radius * radius - rise * rise));

		parts[row] = (xcb_rectangle_t){ (int16_t)inset, (int16_t)row, width - 2 * inset,
						height - 2 * row };
	}
	xcb_shape_rectangles(window->x11->xcb, XCB_SHAPE_SO_SET, XCB_SHAPE_SK_BOUNDING,
			     XCB_CLIP_ORDERING_UNSORTED, window->id, 0, 0, radius + 1, parts);
	free(parts);
}

/* gamescope draws its overlay from the screen's corner, wherever the window is. */
static cairo_rectangle_int_t from_corner(cairo_rectangle_int_t area)
{
	return (cairo_rectangle_int_t){ 0, 0, area.x + area.width, area.y + area.height };
}

static void add(struct window *window)
{
	xcb_connection_t *xcb = window->x11->xcb;
	xcb_window_t parent = window->x11->screen->root;

	if (window->is_for_gamescope)
		parent = create(window, parent, from_corner(window->area), 0);
	window->id = create(window, parent, window->area, XCB_EVENT_MASK_EXPOSURE);
	window->top = window->is_for_gamescope ? parent : window->id;
	window->context = xcb_generate_id(xcb);
	xcb_create_gc(xcb, window->context, window->id, 0, NULL);
	set_properties(window);
	round_corners(window);
	xcb_map_subwindows(xcb, window->top);
	xcb_map_window(xcb, window->top);
}

static void move(struct window *window, xcb_window_t id, cairo_rectangle_int_t area)
{
	xcb_configure_window(window->x11->xcb, id,
			     XCB_CONFIG_WINDOW_X | XCB_CONFIG_WINDOW_Y | XCB_CONFIG_WINDOW_WIDTH |
				     XCB_CONFIG_WINDOW_HEIGHT,
			     (int32_t[]){ area.x, area.y, area.width, area.height });
}

bool window_place(struct window *window, cairo_rectangle_int_t area, int corner_radius)
{
	if (window->id && corner_radius == window->corner_radius &&
	    memcmp(&area, &window->area, sizeof(area)) == 0)
		return false;
	window->area = area;
	window->corner_radius = corner_radius;
	if (!window->id) {
		add(window);
		return true;
	}
	if (window->top != window->id)
		move(window, window->top, from_corner(area));
	move(window, window->id, area);
	round_corners(window);
	window_raise(window);
	return true;
}

void window_raise(struct window *window)
{
	xcb_configure_window(window->x11->xcb, window->top, XCB_CONFIG_WINDOW_STACK_MODE,
			     (uint32_t[]){ XCB_STACK_MODE_ABOVE });
}

/* Not merely unmapped: gamescope would go on showing an unmapped overlay's last picture. */
void window_remove(struct window *window)
{
	if (!window->id)
		return;
	xcb_free_gc(window->x11->xcb, window->context);
	xcb_destroy_window(window->x11->xcb, window->top);
	window->id = window->top = XCB_NONE;
}
