#include "output.h"

#include "xdg-output.h"

#include <math.h>

static void on_geometry(void *data, struct wl_output *proxy, int32_t x, int32_t y, int32_t width_mm,
			int32_t height_mm, int32_t subpixel, const char *make, const char *model,
			int32_t transform)
{
	(void)proxy, (void)x, (void)y, (void)width_mm, (void)height_mm;
	(void)subpixel, (void)make, (void)model;
	((struct output *)data)->transform = transform;
}

static void on_mode(void *data, struct wl_output *proxy, uint32_t flags, int32_t width,
		    int32_t height, int32_t millihertz)
{
	struct output *output = data;

	(void)proxy, (void)millihertz;
	if (flags & WL_OUTPUT_MODE_CURRENT) {
		output->mode_width = width;
		output->mode_height = height;
	}
}

static void on_done(void *data, struct wl_output *proxy)
{
	(void)data, (void)proxy;
}

static void on_scale(void *data, struct wl_output *proxy, int32_t scale)
{
	(void)proxy;
	((struct output *)data)->whole_scale = scale > 0 ? scale : 1;
}

void output_init(struct output *output, uint32_t global, struct wl_output *proxy)
{
	static const struct wl_output_listener listener = {
		.geometry = on_geometry, .mode = on_mode, .done = on_done, .scale = on_scale
	};

	*output = (struct output){ .proxy = proxy, .global = global, .whole_scale = 1 };
	wl_output_add_listener(proxy, &listener, output);
}

static void on_position(void *data, struct zxdg_output_v1 *proxy, int32_t x, int32_t y)
{
	(void)data, (void)proxy, (void)x, (void)y;
}

static void on_logical_size(void *data, struct zxdg_output_v1 *proxy, int32_t width, int32_t height)
{
	(void)proxy, (void)height;
	((struct output *)data)->logical_width = width;
}

static void on_extension_done(void *data, struct zxdg_output_v1 *proxy)
{
	(void)data, (void)proxy;
}

static void on_name(void *data, struct zxdg_output_v1 *proxy, const char *name)
{
	(void)proxy;
	snprintf(((struct output *)data)->name, MONITOR_NAME_SIZE, "%s", name);
}

static void on_description(void *data, struct zxdg_output_v1 *proxy, const char *description)
{
	(void)data, (void)proxy, (void)description;
}

void output_extend(struct output *output, struct zxdg_output_manager_v1 *manager)
{
	static const struct zxdg_output_v1_listener listener = {
		on_position, on_logical_size, on_extension_done, on_name, on_description,
	};

	if (!output->proxy || output->extension)
		return;
	output->extension = zxdg_output_manager_v1_get_xdg_output(manager, output->proxy);
	zxdg_output_v1_add_listener(output->extension, &listener, output);
}

void output_finish(struct output *output)
{
	if (output->extension)
		zxdg_output_v1_destroy(output->extension);
	if (output->proxy)
		wl_output_destroy(output->proxy);
	*output = (struct output){ 0 };
}

bool output_is_known(const struct output *output)
{
	return output->mode_width > 0 && output->mode_height > 0;
}

struct monitor output_as_monitor(const struct output *output, bool allows_fractions)
{
	bool is_on_its_side = output->transform & WL_OUTPUT_TRANSFORM_90;
	int width = is_on_its_side ? output->mode_height : output->mode_width;
	int height = is_on_its_side ? output->mode_width : output->mode_height;
	double exact = output->logical_width > 0 ? (double)width / output->logical_width
						 : output->whole_scale;
	struct monitor monitor = { .scale = allows_fractions ? exact : output->whole_scale };

	monitor.area.width = (int)lround(width * monitor.scale / exact);
	monitor.area.height = (int)lround(height * monitor.scale / exact);
	snprintf(monitor.name, sizeof(monitor.name), "%s", output->name);
	return monitor;
}
