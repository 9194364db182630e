#include "screen.h"

#include "../commands.h"
#include "waiting.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MESSAGE_NS (6 * NS_PER_S)
/* A fast replay makes intervals faster than anyone can read them. */
#define SHORTEST_REDRAW_NS (15 * NS_PER_MS)

static bool is_standard_output(const char *path)
{
	return path && strcmp(path, "-") == 0;
}

static bool are_one_file(int a, int b)
{
	struct stat of_a, of_b;

	return fstat(a, &of_a) == 0 && fstat(b, &of_b) == 0 && of_a.st_dev == of_b.st_dev &&
	       of_a.st_ino == of_b.st_ino;
}

/* Keeps the terminal display out of streams that carry data or belong to the game. */
static bool choose_terminal(struct display_options *display, const struct options *options,
			    struct error *error)
{
	bool is_output_taken = options->writes_json || is_standard_output(options->summary_path) ||
			       is_standard_output(options->screenshot_path);

	display->terminal = is_output_taken || options->command == COMMAND_RUN ? NULL : stdout;
	if (display->terminal || display->kind != DISPLAY_TERMINAL)
		return true;
	if (options->command == COMMAND_RUN)
		return error_set(error,
				 "the terminal belongs to the game: choose another --display");
	if (options->writes_json && are_one_file(STDOUT_FILENO, STDERR_FILENO))
		return error_set(error,
				 "--json and --display terminal would write over each other: "
				 "send standard output to a file or a pipe");
	display->terminal = stderr;
	return true;
}

static struct display *open_no_display(const struct screen *screen, struct error *error)
{
	struct display_options options = screen->options;

	options.kind = DISPLAY_NONE;
	return display_open(&options, error);
}

static bool is_window(const struct display *display)
{
	return display->kind == DISPLAY_X11 || display->kind == DISPLAY_WAYLAND;
}

bool screen_open(struct screen *screen, const struct options *options, struct error *error)
{
	*screen = (struct screen){
		.options = options->display,
		.view = { .shows_breakdown = !options->is_compact,
			  .sections = options->sections,
			  .settings = options->panel },
		.is_hidden = options->is_hidden,
	};
	if (options->command == COMMAND_RECORD)
		screen->options.kind = DISPLAY_NONE;
	if (choose_terminal(&screen->options, options, error))
		screen->display = display_open(&screen->options, error);
	if (!screen->display && options->command == COMMAND_RUN) {
		complain("measuring without a panel: %s", error->text);
		screen->display = open_no_display(screen, error);
	} else if (!screen->display && screen->options.kind == DISPLAY_AUTO &&
		   !screen->options.terminal) {
		screen->display = open_no_display(screen, error);
	}
	if (!screen->display)
		return false;
	screen->view.hints = screen->display->hints;
	if (is_window(screen->display) && options->command != COMMAND_REPLAY && !options->is_demo)
		complain("any window over a fullscreen game can cost it page flips and variable "
			 "refresh; hide the panel to avoid that, and measuring goes on");
	return true;
}

void screen_close_display(struct screen *screen)
{
	if (screen->display)
		screen->display->ops->destroy(screen->display);
	screen->display = NULL;
	screen->view.hints = NULL;
}

void screen_finish(struct screen *screen)
{
	screen_close_display(screen);
	screen_set_snapshot(screen, NULL);
	free(screen->monitor);
	screen->monitor = NULL;
}

void screen_set_snapshot(struct screen *screen, struct snapshot *snapshot)
{
	if (screen->snapshot)
		snapshot_destroy(screen->snapshot);
	screen->snapshot = snapshot;
	screen->needs_drawing = true;
}

static bool are_alike(const struct display_options *a, const struct display_options *b)
{
	for (size_t i = 0; i < HOTKEY_COUNT; i++) {
		if (a->hotkeys[i].count != b->hotkeys[i].count ||
		    memcmp(a->hotkeys[i].keysyms, b->hotkeys[i].keysyms,
			   a->hotkeys[i].count * sizeof(uint32_t)) != 0)
			return false;
	}
	return a->horizontal == b->horizontal && a->vertical == b->vertical &&
	       strcmp(a->monitor ? a->monitor : "", b->monitor ? b->monitor : "") == 0 &&
	       a->scale == b->scale && a->opacity == b->opacity && a->has_origin == b->has_origin &&
	       a->x == b->x && a->y == b->y && a->max_width == b->max_width &&
	       a->max_height == b->max_height && a->max_percent == b->max_percent;
}

/* A window keeps the options that it was opened with, so a new one takes its place. */
static bool change_display(struct screen *screen, struct display_options options,
			   struct error *error)
{
	char *monitor = options.monitor ? duplicate_text(options.monitor) : NULL;

	options.monitor = monitor;
	options.terminal = screen->options.terminal;
	if (screen_has_window(screen)) {
		options.kind = screen->display->kind;

		struct display *display = display_open(&options, error);

		if (!display) {
			free(monitor);
			return false;
		}
		screen_close_display(screen);
		screen->display = display;
		screen->view.hints = display->hints;
	}
	free(screen->monitor);
	screen->monitor = monitor;
	screen->options = options;
	return true;
}

bool screen_configure(struct screen *screen, const struct options *old, const struct options *next,
		      struct error *error)
{
	struct panel_view *view = &screen->view;
	enum panel_layout shown_layout = view->settings.layout;

	if (!are_alike(&screen->options, &next->display) &&
	    !change_display(screen, next->display, error))
		return false;
	view->sections = next->sections;
	view->settings = next->panel;
	if (next->panel.layout == old->panel.layout)
		view->settings.layout = shown_layout;
	if (next->is_compact != old->is_compact)
		view->shows_breakdown = !next->is_compact;
	if (next->is_hidden != old->is_hidden && next->is_hidden != screen->is_hidden)
		screen_toggle(screen);
	screen->needs_drawing = true;
	return true;
}

void screen_toggle(struct screen *screen)
{
	screen->is_hidden = !screen->is_hidden;
	screen->needs_drawing = true;
	if (screen->is_hidden && screen->display)
		screen->display->ops->hide(screen->display);
}

void screen_toggle_breakdown(struct screen *screen)
{
	screen->view.shows_breakdown = !screen->view.shows_breakdown;
	screen->needs_drawing = true;
}

void screen_next_layout(struct screen *screen)
{
	screen->view.settings.layout = (screen->view.settings.layout + 1) % LAYOUT_COUNT;
	screen->needs_drawing = true;
}

bool screen_has_window(const struct screen *screen)
{
	return screen->display && is_window(screen->display);
}

bool screen_is_watched(const struct screen *screen)
{
	if (!screen->display || screen->display->kind == DISPLAY_NONE)
		return false;
	return is_window(screen->display) || isatty(fileno(screen->options.terminal));
}

void screen_tell(struct screen *screen, bool is_error, const char *message)
{
	error_set(&screen->message, "%s", message);
	screen->view.message = screen->message.text;
	screen->view.message_is_error = is_error;
	screen->message_until_ns = deadline_after(MESSAGE_NS);
	screen->needs_drawing = true;
	if (!screen_is_watched(screen) || is_window(screen->display) || screen->is_hidden)
		complain("%s", message);
}

static bool wants_drawing(const struct screen *screen)
{
	return screen->needs_drawing && screen->display && screen->snapshot && !screen->is_hidden;
}

/* As after Ctrl+S, or when the reader of a pipe is stuck. */
static bool would_block(const struct screen *screen)
{
	if (screen->display->kind != DISPLAY_TERMINAL)
		return false;

	struct pollfd terminal = { .fd = fileno(screen->options.terminal), .events = POLLOUT };

	return !wait_until(&terminal, 1, 0);
}

bool screen_update(struct screen *screen, uint32_t *actions, struct error *error)
{
	struct display *display = screen->display;
	int64_t now_ns = monotonic_ns();

	*actions = 0;
	if (screen->view.message && now_ns >= screen->message_until_ns) {
		screen->view.message = NULL;
		screen->needs_drawing = true;
	}
	if (!display)
		return true;
	if (wants_drawing(screen) && now_ns >= screen->next_draw_ns) {
		if (!would_block(screen))
			display->ops->show(display, screen->snapshot, &screen->view);
		screen->needs_drawing = false;
		screen->next_draw_ns = now_ns + SHORTEST_REDRAW_NS;
	}
	if (display->ops->dispatch(display, actions, error))
		return true;
	screen_close_display(screen);
	return false;
}

int screen_fd(const struct screen *screen)
{
	return screen->display ? screen->display->fd : -1;
}

int64_t screen_wake_ns(const struct screen *screen)
{
	if (wants_drawing(screen))
		return screen->next_draw_ns;
	return screen->view.message ? screen->message_until_ns : NEVER;
}

/* The message names a folder, and with that the user, and the picture is made to be posted. */
static struct panel_view view_to_save(const struct screen *screen)
{
	struct panel_view view = screen->view;

	view.message = NULL;
	return view;
}

cairo_surface_t *screen_picture_of_panel(const struct screen *screen, struct error *error)
{
	struct panel_view view = view_to_save(screen);

	return display_picture_of_panel(&screen->options, screen->snapshot, &view, error);
}

cairo_surface_t *screen_picture(struct screen *screen, bool *is_panel_only, struct error *error)
{
	struct display *display = screen->display;
	struct panel_view view = view_to_save(screen);
	cairo_surface_t *picture =
		display && display->ops->screenshot
			? display->ops->screenshot(display, screen->snapshot, &view)
			: NULL;

	screen->needs_drawing = true;
	*is_panel_only = !picture;
	return picture ? picture : screen_picture_of_panel(screen, error);
}
