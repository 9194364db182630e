#include "placement.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { MARGIN_POINTS = 12, UNSCALED_LINES = 1080 };

int monitor_find(const struct monitor *monitors, size_t count, const char *wanted,
		 struct error *error)
{
	char *end;
	long number = strtol(wanted, &end, 10);

	for (size_t i = 0; i < count; i++) {
		if (strcasecmp(monitors[i].name, wanted) == 0)
			return (int)i;
	}
	if (end != wanted && !*end && number >= 0 && (size_t)number < count)
		return (int)number;
	error_set(error, "there is no monitor '%s'", wanted);
	for (size_t i = 0; i < count; i++) {
		struct error so_far = *error;

		error_set(error, "%s%s %zu or %s (%dx%d)", so_far.text, i ? "," : ": choose", i,
			  monitors[i].name, monitors[i].area.width, monitors[i].area.height);
	}
	return -1;
}

static double scale_on(const struct display_options *options, const struct monitor *monitor)
{
	if (options->scale > 0)
		return options->scale;
	if (!monitor)
		return 1;
	if (monitor->scale > 0)
		return monitor->scale;

	double lines = fmin(monitor->area.width, monitor->area.height);

	return fmax(1, floor(4 * lines / UNSCALED_LINES) / 4);
}

static int margin_on(const struct display_options *options, const struct monitor *monitor)
{
	return options->has_origin ? 0 : (int)lround(MARGIN_POINTS * scale_on(options, monitor));
}

static int longest(int asked, int percent, int length, int margin)
{
	int64_t limit = length - 2 * margin;

	if (percent > 0)
		limit = min_i64(limit, (int64_t)length * percent / 100);
	return (int)max_i64(asked > 0 ? min_i64(asked, limit) : limit, 1);
}

struct panel_style placement_style(const struct display_options *options,
				   const struct monitor *monitor)
{
	struct panel_style style = { scale_on(options, monitor), options->opacity,
				     options->max_width, options->max_height };

	if (monitor) {
		int margin = margin_on(options, monitor), percent = options->max_percent;

		style.max_width = longest(style.max_width, percent, monitor->area.width, margin);
		style.max_height = longest(style.max_height, percent, monitor->area.height, margin);
	}
	return style;
}

static int aligned(enum alignment alignment, int spare, int margin)
{
	if (alignment == ALIGN_MIDDLE)
		return spare / 2;
	return alignment == ALIGN_START ? margin : spare - margin;
}

cairo_rectangle_int_t placement_area(const struct display_options *options,
				     const struct monitor *monitor, cairo_surface_t *panel)
{
	int width = cairo_image_surface_get_width(panel), spare_x = monitor->area.width - width;
	int height = cairo_image_surface_get_height(panel), spare_y = monitor->area.height - height;
	int margin = margin_on(options, monitor);
	int x = options->has_origin ? options->x : aligned(options->horizontal, spare_x, margin);
	int y = options->has_origin ? options->y : aligned(options->vertical, spare_y, margin);

	return (cairo_rectangle_int_t){ (int)max_i64(min_i64(x, spare_x), 0),
					(int)max_i64(min_i64(y, spare_y), 0), width, height };
}
