/* The one place that chooses a display. */
#include "backends.h"

#include <stdlib.h>

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value;
}

/* Within gamescope, WAYLAND_DISPLAY may still name the desktop outside. */
static bool is_wayland_session(void)
{
	return is_set("WAYLAND_DISPLAY") && !is_set("GAMESCOPE_WAYLAND_DISPLAY");
}

static struct display *open_wayland_or_xwayland(const struct display_options *options,
						bool *is_absent, struct error *error)
{
	struct display *display = wayland_display_open(options, is_absent, error);

	if (display || !*is_absent)
		return display;

	struct error of_wayland = *error, of_x11;

	display = x11_display_open(options, is_absent, &of_x11);
	if (!display && *is_absent)
		error_set(error, "%s, and %s", of_wayland.text, of_x11.text);
	else if (!display)
		*error = of_x11;
	else if (options->kind == DISPLAY_WAYLAND)
		complain("using an X11 window: %s", of_wayland.text);
	return display;
}

static struct display *open_best(const struct display_options *options, struct error *error)
{
	bool is_absent;
	struct display *display = is_wayland_session()
					  ? open_wayland_or_xwayland(options, &is_absent, error)
					  : x11_display_open(options, &is_absent, error);

	if (display || !is_absent || !options->terminal)
		return display;
	if (is_set("DISPLAY") || is_wayland_session())
		complain("using the terminal: %s", error->text);
	return terminal_display_open(options);
}

struct display *display_open(const struct display_options *options, struct error *error)
{
	bool is_absent;

	switch (options->kind) {
	case DISPLAY_X11:
		return x11_display_open(options, &is_absent, error);
	case DISPLAY_WAYLAND:
		return open_wayland_or_xwayland(options, &is_absent, error);
	case DISPLAY_TERMINAL:
		return terminal_display_open(options);
	case DISPLAY_NONE:
		return no_display_open();
	default:
		return open_best(options, error);
	}
}

void display_describe(char *line, size_t size)
{
	struct error of_wayland = { "" }, of_x11;

	if (is_wayland_session() && wayland_display_describe(&of_wayland)) {
		snprintf(line, size, "%s", of_wayland.text);
		return;
	}

	bool has_x11 = x11_display_describe(&of_x11);

	snprintf(line, size, "%s%s%s%s", of_wayland.text, of_wayland.text[0] ? "; " : "",
		 of_x11.text, has_x11 ? "" : "; the panel is drawn in the terminal");
}
