/* No window, for clean measurements. */
#include "backends.h"

#include <stdlib.h>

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

static void destroy(struct display *display)
{
	free(display);
}

struct display *no_display_open(void)
{
	static const struct display_ops ops = { show, hide, dispatch, NULL, destroy };
	struct display *none = allocate(1, sizeof(*none));

	*none = (struct display){ .ops = &ops, .kind = DISPLAY_NONE, .fd = -1 };
	return none;
}
