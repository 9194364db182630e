#include "modes.h"

#include <stdio.h>
#include <stdlib.h>
#include <xcb/randr.h>

typedef xcb_randr_get_screen_resources_current_reply_t resources_reply;

struct point {
	int x, y;
	bool is_known;
};

static struct point centre_of_focus(struct x11 *x11)
{
	bool is_guess;
	xcb_window_t window = x11_focused_window(x11, &is_guess);
	struct point centre = { 0 };

	if (window == XCB_NONE || is_guess)
		return centre;

	xcb_get_geometry_reply_t *size =
		x11_reply(x11, xcb_get_geometry(x11->xcb, window).sequence);
	xcb_translate_coordinates_reply_t *corner = x11_reply(
		x11, xcb_translate_coordinates(x11->xcb, window, x11->screen->root, 0, 0).sequence);

	if (size && corner)
		centre = (struct point){ corner->dst_x + size->width / 2,
					 corner->dst_y + size->height / 2, true };
	free(size);
	free(corner);
	return centre;
}

static void describe_mode(const resources_reply *resources, xcb_randr_mode_t id,
			  struct output_mode *output)
{
	const xcb_randr_mode_info_t *modes =
		xcb_randr_get_screen_resources_current_modes(resources);

	for (const xcb_randr_mode_info_t *mode = modes; mode < modes + resources->num_modes;
	     mode++) {
		if (mode->id != id)
			continue;

		uint64_t clock = mode->dot_clock * UINT64_C(1000);
		uint64_t dots = (uint64_t)mode->htotal * mode->vtotal;

		clock *= mode->mode_flags & XCB_RANDR_MODE_FLAG_INTERLACE ? 2 : 1;
		dots *= mode->mode_flags & XCB_RANDR_MODE_FLAG_DOUBLE_SCAN ? 2 : 1;
		output->width = mode->width;
		output->height = mode->height;
		output->refresh_mhz = dots ? (uint32_t)((clock + dots / 2) / dots) : 0;
	}
}

static void name_output(struct x11 *x11, xcb_randr_output_t id, struct output_mode *output)
{
	xcb_randr_get_output_info_reply_t *info =
		x11_reply(x11, xcb_randr_get_output_info(x11->xcb, id, XCB_CURRENT_TIME).sequence);

	if (info)
		snprintf(output->name, sizeof(output->name), "%.*s", info->name_len,
			 (const char *)xcb_randr_get_output_info_name(info));
	free(info);
}

bool randr_modes_read(struct x11 *x11, struct output_modes *modes)
{
	/* The plain request would probe the monitors, which freezes the screen for a moment. */
	resources_reply *resources = x11_reply(
		x11, xcb_randr_get_screen_resources_current(x11->xcb, x11->screen->root).sequence);

	if (!resources)
		return false;

	const xcb_randr_crtc_t *crtcs = xcb_randr_get_screen_resources_current_crtcs(resources);
	struct point focus = centre_of_focus(x11);

	for (int i = 0; i < resources->num_crtcs && modes->count < OUTPUT_LIMIT; i++) {
		xcb_randr_get_crtc_info_reply_t *crtc = x11_reply(
			x11,
			xcb_randr_get_crtc_info(x11->xcb, crtcs[i], XCB_CURRENT_TIME).sequence);

		if (crtc && crtc->mode != XCB_NONE && crtc->num_outputs) {
			struct output_mode *output = &modes->items[modes->count++];

			describe_mode(resources, crtc->mode, output);
			name_output(x11, *xcb_randr_get_crtc_info_outputs(crtc), output);
			output->has_focus = focus.is_known && focus.x >= crtc->x &&
					    focus.x < crtc->x + crtc->width && focus.y >= crtc->y &&
					    focus.y < crtc->y + crtc->height;
		}
		free(crtc);
	}
	free(resources);
	return !x11->is_late;
}
