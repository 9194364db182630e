#include "modes.h"

#include "common/attribute.h"

#include <stdlib.h>
#include <string.h>
#include <wayland-client.h>

struct bound_output {
	struct wl_output *proxy; /* NULL in a free place */
	uint32_t global;
	struct output_mode mode;
};

struct wayland_modes {
	struct wl_display *display;
	struct wl_registry *registry;
	struct bound_output outputs[OUTPUT_LIMIT];
};

static void on_geometry(void *data, struct wl_output *proxy, int32_t x, int32_t y, int32_t width_mm,
			int32_t height_mm, int32_t subpixel, const char *make, const char *model,
			int32_t transform)
{
	(void)data, (void)proxy, (void)x, (void)y, (void)width_mm, (void)height_mm;
	(void)subpixel, (void)make, (void)model, (void)transform;
}

static void on_mode(void *data, struct wl_output *proxy, uint32_t flags, int32_t width,
		    int32_t height, int32_t millihertz)
{
	struct output_mode *mode = data;

	(void)proxy;
	if (flags & WL_OUTPUT_MODE_CURRENT) {
		mode->width = (uint32_t)max_i64(width, 0);
		mode->height = (uint32_t)max_i64(height, 0);
		mode->refresh_mhz = (uint32_t)max_i64(millihertz, 0);
	}
}

static void on_done(void *data, struct wl_output *proxy)
{
	(void)data, (void)proxy;
}

static void on_scale(void *data, struct wl_output *proxy, int32_t scale)
{
	(void)data, (void)proxy, (void)scale;
}

static void on_name(void *data, struct wl_output *proxy, const char *name)
{
	(void)proxy;
	copy_text(((struct output_mode *)data)->name, LABEL_SIZE, name);
}

static void on_description(void *data, struct wl_output *proxy, const char *description)
{
	(void)data, (void)proxy, (void)description;
}

static void on_global(void *data, struct wl_registry *registry, uint32_t global,
		      const char *interface, uint32_t version)
{
	static const struct wl_output_listener listener = { on_geometry, on_mode, on_done,
							    on_scale,    on_name, on_description };
	struct bound_output *outputs = ((struct wayland_modes *)data)->outputs;

	for (size_t i = 0; i < OUTPUT_LIMIT && strcmp(interface, wl_output_interface.name) == 0;
	     i++) {
		if (outputs[i].proxy)
			continue;
		outputs[i].global = global;
		outputs[i].proxy =
			wl_registry_bind(registry, global, &wl_output_interface,
					 (uint32_t)min_i64(version, WL_OUTPUT_NAME_SINCE_VERSION));
		wl_output_add_listener(outputs[i].proxy, &listener, &outputs[i].mode);
		return;
	}
}

static void unbind(struct bound_output *output)
{
	if (output->proxy)
		wl_output_destroy(output->proxy);
	*output = (struct bound_output){ 0 };
}

static void on_global_removed(void *data, struct wl_registry *registry, uint32_t global)
{
	struct bound_output *outputs = ((struct wayland_modes *)data)->outputs;

	(void)registry;
	for (size_t i = 0; i < OUTPUT_LIMIT; i++) {
		if (outputs[i].global == global)
			unbind(&outputs[i]);
	}
}

struct wayland_modes *wayland_modes_open(void)
{
	static const struct wl_registry_listener listener = { on_global, on_global_removed };
	/* By name, since WAYLAND_SOCKET is not ours to use up. */
	const char *name = getenv("WAYLAND_SOCKET") ? NULL : getenv("WAYLAND_DISPLAY");
	struct wl_display *display = name && name[0] ? wl_display_connect(name) : NULL;

	if (!display)
		return NULL;

	struct wayland_modes *wayland = allocate(1, sizeof(*wayland));

	wayland->display = display;
	wayland->registry = wl_display_get_registry(display);
	wl_registry_add_listener(wayland->registry, &listener, wayland);
	wl_display_flush(display);
	return wayland;
}

void wayland_modes_close(struct wayland_modes *wayland)
{
	for (size_t i = 0; i < OUTPUT_LIMIT; i++)
		unbind(&wayland->outputs[i]);
	wl_registry_destroy(wayland->registry);
	wl_display_disconnect(wayland->display);
	free(wayland);
}

void wayland_modes_read(struct wayland_modes *wayland, struct output_modes *modes)
{
	if (!wl_display_get_error(wayland->display) &&
	    wl_display_prepare_read(wayland->display) == 0)
		wl_display_read_events(wayland->display);
	wl_display_dispatch_pending(wayland->display);
	wl_display_flush(wayland->display);
	for (size_t i = 0; i < OUTPUT_LIMIT; i++) {
		if (wayland->outputs[i].mode.width)
			modes->items[modes->count++] = wayland->outputs[i].mode;
	}
}
