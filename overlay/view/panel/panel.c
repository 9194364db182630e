/* The panel as pixels: fits it to the screen, holds its size, and repaints what changed. */
#include "layout.h"

#include <math.h>
#include <stdlib.h>

#define SMALLEST_SCALE 0.4
#define LARGEST_SCALE 16.0
#define OPACITY_NEEDING_OUTLINES 0.65

/* A row or a warning that comes and goes must not make the panel jump each time. */
#define HEIGHT_HOLD_NS (5 * NS_PER_S)

/* The headline with two warnings: under this height, the panel shrinks. */
enum { ESSENTIAL_HEIGHT = 112 };

struct held_height {
	int pixels;
	int64_t needed_ns; /* when the content last filled it */
	bool shows_breakdown, has_message;
	uint32_t sections;
	int max_height;
};

struct panel {
	struct fonts *fonts;
	double scale;
	struct content content;
	struct scene scenes[2];
	size_t shown; /* which of them the surface holds */
	struct ground ground;
	struct held_height held;
	cairo_surface_t *surface;
	cairo_region_t *damage;
};

struct panel *panel_create(struct error *error)
{
	struct fonts *fonts = fonts_open(1, error);

	if (!fonts)
		return NULL;

	struct panel *panel = allocate(1, sizeof(*panel));

	panel->fonts = fonts;
	panel->scale = 1;
	return panel;
}

void panel_destroy(struct panel *panel)
{
	if (!panel)
		return;
	cairo_region_destroy(panel->damage);
	cairo_surface_destroy(panel->surface);
	scene_finish(&panel->scenes[0]);
	scene_finish(&panel->scenes[1]);
	fonts_close(panel->fonts);
	free(panel);
}

static double fitting_scale(const struct panel_style *style)
{
	double scale = style->scale > 0 ? style->scale : 1;

	if (style->max_width > 0)
		scale = fmin(scale, (double)style->max_width / PANEL_WIDTH);
	if (style->max_height > 0)
		scale = fmin(scale, (double)style->max_height / ESSENTIAL_HEIGHT);
	return fmin(fmax(scale, SMALLEST_SCALE), LARGEST_SCALE);
}

/* Returns whether the scale changed. If the fonts have gone, the old ones and their scale stay. */
static bool set_scale(struct panel *panel, double scale)
{
	struct error ignored;
	struct fonts *fonts = scale == panel->scale ? NULL : fonts_open(scale, &ignored);

	if (!fonts)
		return false;
	fonts_close(panel->fonts);
	panel->fonts = fonts;
	panel->scale = scale;
	panel->held.pixels = 0;
	return true;
}

static int within(int length, int limit)
{
	return limit > 0 && length > limit ? limit : length;
}

/* What the user does changes the height at once. What the figures do only ever grows it at once. */
static int hold_height(struct held_height *held, int height, int64_t now_ns,
		       const struct panel_view *view, int max_height)
{
	bool has_message = view->message != NULL;
	bool holds = held->shows_breakdown == view->shows_breakdown &&
		     held->sections == view->sections && held->has_message == has_message &&
		     held->max_height == max_height && now_ns >= held->needed_ns &&
		     now_ns < add_saturating(held->needed_ns, HEIGHT_HOLD_NS);

	if (!holds || height >= held->pixels)
		*held = (struct held_height){ height,      now_ns,         view->shows_breakdown,
					      has_message, view->sections, max_height };
	return held->pixels;
}

/* Returns the height. */
static int compose(struct panel *panel, struct scene *scene, const struct snapshot *snapshot,
		   const struct panel_view *view, int max_height)
{
	struct budget budget = budget_in_full(view);
	int height;

	do {
		content_fill(&panel->content, snapshot, &budget);
		height = layout_panel(scene, &panel->content, 0);
	} while (height != within(height, max_height) && budget_reduce(&budget));
	height = within(height, max_height);

	int held = hold_height(&panel->held, height, snapshot->start_ns, view, max_height);

	if (held > height)
		layout_panel(scene, &panel->content, held - height);
	return held;
}

struct panel_image panel_draw(struct panel *panel, const struct snapshot *snapshot,
			      const struct panel_view *view, const struct panel_style *style)
{
	bool is_rescaled = set_scale(panel, fitting_scale(style));
	const struct scene *before = &panel->scenes[panel->shown];
	struct scene *scene = &panel->scenes[panel->shown ^= 1];

	scene->fonts = panel->fonts;
	scene->scale = panel->scale;
	scene->outlines_text = style->opacity < OPACITY_NEEDING_OUTLINES;

	struct ground ground = {
		.width = within(scene_pixels(scene, PANEL_WIDTH), style->max_width),
		.height = compose(panel, scene, snapshot, view, style->max_height),
		.radius = scene_pixels(scene, PANEL_RADIUS),
		.colour = scene_colour(scene, INK_BACKGROUND, style->opacity),
	};
	bool is_resized =
		ground.width != panel->ground.width || ground.height != panel->ground.height;

	if (is_resized) {
		cairo_surface_destroy(panel->surface);
		panel->surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, ground.width,
							    ground.height);
	}
	if (is_rescaled || is_resized || ground.colour != panel->ground.colour)
		before = NULL;
	panel->ground = ground;
	cairo_region_destroy(panel->damage);
	panel->damage = scene_paint(scene, before, &ground, panel->surface);
	return (struct panel_image){ panel->surface, panel->damage, ground.radius };
}
