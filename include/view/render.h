/* Draws snapshots: as pixels for X11, Wayland and PNG files, and as text for a terminal. */
#ifndef RENDER_H
#define RENDER_H

#include "analysis/account.h"
#include "common/whole_file.h"
#include "view/panel_settings.h"

#include <cairo.h>
#include <stdio.h>

enum panel_section {
	SECTION_GRAPH = 1 << 0,
	SECTION_STALL = 1 << 1,
	SECTION_THREADS = 1 << 2, /* the headline's threads, within the breakdown */
	SECTION_ENGINES = 1 << 3, /* busy, wait and semaphore time of each engine */
	SECTION_SENSORS = 1 << 4, /* clocks, RC6, interrupts, power, temperature, VRAM, CPU */
	SECTION_OA = 1 << 5,
	SECTIONS_DEFAULT = SECTION_GRAPH | SECTION_STALL | SECTION_THREADS | SECTION_OA,
};

/* What the user has asked to see, beside the figures. */
struct panel_view {
	bool shows_breakdown;
	uint32_t sections;   /* enum panel_section */
	const char *hints;   /* the keys that work on this display, or NULL */
	const char *message; /* a passing line, such as where a screenshot went, or NULL; hostile */
	bool message_is_error;
	bool is_recording;
	struct panel_settings settings;
};

struct panel_style {
	double scale;              /* pixels to the point of a 96 dpi screen */
	double opacity;            /* of the background, 0 to 1 */
	int max_width, max_height; /* pixels; the panel drops things to fit; 0 for any */
};

/* Valid until the next draw. */
struct panel_image {
	cairo_surface_t *surface;     /* ARGB32, exactly the panel's size */
	const cairo_region_t *damage; /* what differs from the last draw; empty if nothing does */
	int corner_radius;            /* pixels, for displays that cannot blend */
};

struct panel;

struct panel *panel_create(struct error *error);
void panel_destroy(struct panel *panel);
struct panel_image panel_draw(struct panel *panel, const struct snapshot *snapshot,
			      const struct panel_view *view, const struct panel_style *style);

/* The same figures as lines of text, at most `columns` by `rows`. */
void panel_write_text(FILE *out, const struct snapshot *snapshot, const struct panel_view *view,
		      int columns, int rows, bool uses_colour);

/* A whole recording as one picture, gathered in bounded memory. */
struct timeline;

/* With `skips_partial_start`, it begins where every CPU was being recorded. */
struct timeline *timeline_create(bool skips_partial_start);
void timeline_destroy(struct timeline *timeline);
struct account_observer timeline_observer(struct timeline *timeline);

/* `total` gives the time range and the notes. The caller destroys the surface; NULL on failure. */
cairo_surface_t *timeline_draw(struct timeline *timeline, const struct snapshot *total,
			       const char *title, struct error *error);

/* Writes the picture as PNG and commits the file, or abandons it. */
bool picture_commit(cairo_surface_t *picture, struct whole_file *file, struct error *error);

#endif
