/* No window, for clean measurements. It can still draw a screenshot. */
#include "backends.h"
#include "picture.h"

#include <stdlib.h>

struct no_display {
	struct display base;
	struct display_options options;
};

static void show(struct display *display, const struct snapshot *snapshot,
		 const struct panel_view *view)
{
	(void)display;
	(void)snapshot;
	(void)view;
}

static void hide(struct display *display)
{
	(void)display;
}

static bool dispatch(struct display *display, uint32_t *actions, struct error *error)
{
	(void)display;
	(void)error;
	*actions = 0;
	return true;
}

static cairo_surface_t *screenshot(struct display *display, const struct snapshot *snapshot,
				   const struct panel_view *view, bool *is_panel_only,
				   struct error *error)
{
	*is_panel_only = true;
	return picture_of_panel(&CONTAINER_OF(display, struct no_display, base)->options, NULL,
				snapshot, view, error);
}

static void destroy(struct display *display)
{
	free(display);
}

struct display *no_display_open(const struct display_options *options)
{
	static const struct display_ops ops = { show, hide, dispatch, screenshot, destroy };
	struct no_display *none = allocate(1, sizeof(*none));

	none->base = (struct display){ .ops = &ops, .kind = DISPLAY_NONE, .fd = -1 };
	none->options = *options;
	return &none->base;
}
