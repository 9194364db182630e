/* The panel as pixels: fits it to the screen, holds its size, and repaints what changed. */
#include "layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SMALLEST_SCALE 0.4
#define LARGEST_SCALE 16.0
#define SMALLEST_READABLE_SCALE 0.8
#define OPACITY_NEEDING_OUTLINES 0.65

/* A row or a warning that comes and goes must not make the panel jump each time. */
#define HEIGHT_HOLD_NS (5 * NS_PER_S)

/* In points. A layout that has less than its narrowest gives way to the next. */
static const struct {
	int widest, narrowest, radius;
} shapes[LAYOUT_COUNT] = {
	[LAYOUT_FULL] = { 520, 340, 9 },
	[LAYOUT_MINIMAL] = { 220, 140, 7 },
	[LAYOUT_BAR] = { .radius = 5 },
};

/* The bar with one figure. Only where not even that fits does the panel shrink. */
enum { LEAST_WIDTH = 80, LEAST_HEIGHT = 26 };

struct held_height {
	int pixels;
	int64_t needed_ns; /* when the content last filled it */
	bool shows_breakdown, has_message;
	uint32_t sections;
	int max_height;
};

struct panel {
	struct fonts *fonts;
	char *font; /* the family that was asked for */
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
	panel->font = duplicate_text("");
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
	free(panel->font);
	free(panel);
}

static double fitting_scale(const struct panel_style *style)
{
	double asked = style->scale > 0 ? style->scale : 1, scale = asked;

	if (style->max_width > 0)
		scale = fmin(scale, (double)style->max_width / LEAST_WIDTH);
	if (style->max_height > 0)
		scale = fmin(scale, (double)style->max_height / LEAST_HEIGHT);
	scale = fmax(scale, fmin(asked, SMALLEST_READABLE_SCALE));
	return fmin(fmax(scale, SMALLEST_SCALE), LARGEST_SCALE);
}

/* Returns whether they changed. If no font can be opened any more, the old ones stay. */
static bool set_fonts(struct panel *panel, const char *font, double scale)
{
	if (scale == panel->scale && strcmp(font, panel->font) == 0)
		return false;

	struct error ignored;
	struct fonts *fonts = fonts_open_family(font, scale, &ignored);

	if (!fonts)
		return false;
	fonts_close(panel->fonts);
	free(panel->font);
	panel->fonts = fonts;
	panel->font = duplicate_text(font);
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

/* No height at all where the layout does not fit the width. */
static struct size lay_out(struct scene *scene, const struct content *content, int max_width,
			   int slack)
{
	if (content->layout == LAYOUT_BAR)
		return layout_bar(scene, content, within(INT16_MAX, max_width));

	int width = within(scene_pixels(scene, shapes[content->layout].widest), max_width);

	if (width < scene_pixels(scene, shapes[content->layout].narrowest))
		return (struct size){ width, 0 };
	return (struct size){ width, content->layout == LAYOUT_FULL
					     ? layout_full(scene, content, width, slack)
					     : layout_minimal(scene, content, width) };
}

static struct size compose(struct panel *panel, struct scene *scene,
			   const struct snapshot *snapshot, const struct panel_view *view,
			   const struct panel_style *style)
{
	struct allowance allowance = allowance_in_full(view);
	struct size size;

	do {
		content_fill(&panel->content, snapshot, &allowance);
		size = lay_out(scene, &panel->content, style->max_width, 0);
	} while ((size.height == 0 || size.height != within(size.height, style->max_height)) &&
		 allowance_reduce(&allowance, view));
	size.width = within(size.width, style->max_width);
	size.height = within(size.height, style->max_height);
	if (panel->content.layout != LAYOUT_FULL) {
		panel->held.pixels = 0;
		return size;
	}

	int held =
		hold_height(&panel->held, size.height, snapshot->start_ns, view, style->max_height);

	if (held > size.height)
		lay_out(scene, &panel->content, style->max_width, held - size.height);
	return (struct size){ size.width, held };
}

struct panel_image panel_draw(struct panel *panel, const struct snapshot *snapshot,
			      const struct panel_view *view, const struct panel_style *style)
{
	const char *font = view->settings.font ? view->settings.font : "";
	bool has_new_fonts = set_fonts(panel, font, fitting_scale(style));
	const struct scene *before = &panel->scenes[panel->shown];
	struct scene *scene = &panel->scenes[panel->shown ^= 1];

	scene->fonts = panel->fonts;
	scene->scale = panel->scale;
	scene->colours = &view->settings.colours;
	scene->outlines_text = style->opacity < OPACITY_NEEDING_OUTLINES;

	struct size size = compose(panel, scene, snapshot, view, style);
	struct ground ground = {
		.width = size.width,
		.height = size.height,
		.radius = scene_pixels(scene, shapes[panel->content.layout].radius),
		.colour = scene_colour(scene, INK_BACKGROUND, style->opacity),
	};
	bool is_resized =
		ground.width != panel->ground.width || ground.height != panel->ground.height;

	if (is_resized) {
		cairo_surface_destroy(panel->surface);
		panel->surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, ground.width,
							    ground.height);
	}
	if (has_new_fonts || memcmp(&ground, &panel->ground, sizeof(ground)) != 0)
		before = NULL;
	panel->ground = ground;
	cairo_region_destroy(panel->damage);
	panel->damage = scene_paint(scene, before, &ground, panel->surface);
	return (struct panel_image){ panel->surface, panel->damage, ground.radius };
}
