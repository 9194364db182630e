/* How large the panel is on a monitor, and where. */
#ifndef DISPLAY_PLACEMENT_H
#define DISPLAY_PLACEMENT_H

#include "display/display.h"

enum { MONITOR_NAME_SIZE = 64, MONITOR_LIMIT = 32 };

struct monitor {
	char name[MONITOR_NAME_SIZE];
	cairo_rectangle_int_t area; /* pixels */
	double scale;               /* the desktop's; 0 if it states none */
};

/* The index of the one with this name, in any letter case, or number; -1 with the error set. */
int monitor_find(const struct monitor *monitors, size_t count, const char *wanted,
		 struct error *error);

/* `monitor` is NULL for a picture of the panel alone. */
struct panel_style placement_style(const struct display_options *options,
				   const struct monitor *monitor);

/* Where a panel drawn in that style goes, from the monitor's corner. It is always inside. */
cairo_rectangle_int_t placement_area(const struct display_options *options,
				     const struct monitor *monitor, cairo_surface_t *panel);

#endif
