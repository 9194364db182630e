/* Where the panel is shown and the user's keys come from. */
#ifndef DISPLAY_H
#define DISPLAY_H

#include "view/render.h"

enum display_kind { DISPLAY_AUTO, DISPLAY_X11, DISPLAY_WAYLAND, DISPLAY_TERMINAL, DISPLAY_NONE };

enum action {
	ACTION_LAYOUT,
	ACTION_TOGGLE,
	ACTION_BREAKDOWN,
	ACTION_SCREENSHOT,
	ACTION_RECORD,
	ACTION_QUIT,
	ACTION_COUNT,
	HOTKEY_COUNT = ACTION_QUIT, /* the actions before it have a hotkey */
};

enum alignment { ALIGN_START, ALIGN_MIDDLE, ALIGN_END };

enum { HOTKEY_KEY_LIMIT = 4 };

/* Fires when the last key is pressed while the others are held. With no keys, never. */
struct hotkey {
	uint32_t keysyms[HOTKEY_KEY_LIMIT];
	size_t count;
};

/* Reads "Shift_R+F6" in any letter case, or "none". */
bool hotkey_parse(struct hotkey *hotkey, const char *text, struct error *error);

/* Whether one press would fire both. If so, `loser` keeps only keys that `winner` has not. */
bool hotkey_give_way(struct hotkey *loser, const struct hotkey *winner);

struct display_options {
	enum display_kind kind;
	enum alignment horizontal, vertical;
	const char *monitor; /* a name, or a number from 0; NULL for the focused window's */
	double scale;        /* 0 to follow the desktop */
	double opacity;
	bool has_origin; /* `x` and `y` place the top left corner, within the monitor */
	int x, y;
	int max_width, max_height; /* pixels; 0 for any */
	int max_percent;           /* of the monitor; 0 for any */
	struct hotkey hotkeys[HOTKEY_COUNT];
	FILE *terminal; /* where the terminal display writes */
};

struct display;

struct display_ops {
	/*
	 * Draws the panel; the next dispatch sends what changed. A frozen server holds either up
	 * for a moment at most, once.
	 */
	void (*show)(struct display *display, const struct snapshot *snapshot,
		     const struct panel_view *view);
	/* Unmaps it, until the next show. */
	void (*hide)(struct display *display);
	/*
	 * Call before each poll. Sets bit `1 << action` for what the user asked. False, with the
	 * error set, once the display has gone; after that only `destroy` may be called.
	 */
	bool (*dispatch)(struct display *display, uint32_t *actions, struct error *error);
	/*
	 * Optional: the screen with the panel on it, hidden or not. The caller destroys it. NULL
	 * where the screen cannot be read.
	 */
	cairo_surface_t *(*screenshot)(struct display *display, const struct snapshot *snapshot,
				       const struct panel_view *view);
	void (*destroy)(struct display *display);
};

/* The first member of every display. Callers only read it. */
struct display {
	const struct display_ops *ops;
	enum display_kind kind;
	int fd;            /* to poll for reading, or -1; a dispatch may change it */
	const char *hints; /* for struct panel_view */
};

/* DISPLAY_AUTO takes the first that works of Wayland, X11 and the terminal. NULL on failure. */
struct display *display_open(const struct display_options *options, struct error *error);

/* The panel alone, which needs no display. The caller destroys it. NULL on failure. */
cairo_surface_t *display_picture_of_panel(const struct display_options *options,
					  const struct snapshot *snapshot,
					  const struct panel_view *view, struct error *error);

/*
 * The largest X11 window of this process with that picture of the panel, and no pixel of any other
 * window. NULL if it has none. It makes its own connection, and may wait seconds for the server.
 */
cairo_surface_t *display_picture_of_game(int32_t pid, cairo_surface_t *panel,
					 const struct display_options *options);

/* An idle connection to the desktop's server, whatever shows the panel. NULL if there is none. */
struct server_watch;

struct server_watch *server_watch_open(void);
void server_watch_close(struct server_watch *watch);

/* It gives POLLRDHUP when the server has gone. -1 for NULL. */
int server_watch_fd(const struct server_watch *watch);

/* One line for `doctor`: the display server, the compositor and what that means for the panel. */
void display_describe(char *line, size_t size);

#endif
