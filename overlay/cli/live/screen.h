/* The display and its state: hidden or not, the breakdown, and a passing message. */
#ifndef APP_SCREEN_H
#define APP_SCREEN_H

#include "../options/options.h"

struct screen {
	struct display_options options;
	char *monitor;             /* for the display, which outlives the options' text */
	struct display *display;   /* NULL once it has gone */
	struct snapshot *snapshot; /* the one to show; NULL before the first */
	struct panel_view view;
	bool is_hidden, needs_drawing;
	int64_t next_draw_ns, message_until_ns;
	struct error message;
};

bool screen_open(struct screen *screen, const struct options *options, struct error *error);

/* Leaves the snapshot, so that pictures can still be taken. */
void screen_close_display(struct screen *screen);
void screen_finish(struct screen *screen);

/* Takes the snapshot over. */
void screen_set_snapshot(struct screen *screen, struct snapshot *snapshot);

/*
 * Takes what differs between the two, so that an edit does not undo what keys have done. False,
 * with nothing changed, if the display refuses.
 */
bool screen_configure(struct screen *screen, const struct options *old, const struct options *next,
		      struct error *error);

void screen_toggle(struct screen *screen);
void screen_toggle_breakdown(struct screen *screen);
void screen_next_layout(struct screen *screen);

/* For some seconds on the panel, and on standard error unless the panel is there. */
void screen_tell(struct screen *screen, bool is_error, const char *message);

/*
 * Call before each poll: draws what is due, and gives the user's actions as bits. False, with the
 * error set, when the display goes away.
 */
bool screen_update(struct screen *screen, uint32_t *actions, struct error *error);

int screen_fd(const struct screen *screen);
int64_t screen_wake_ns(const struct screen *screen);

bool screen_has_window(const struct screen *screen);

/* Whether someone can be looking, so that the last picture is worth keeping up. */
bool screen_is_watched(const struct screen *screen);

/* As the display's screenshot, or the panel alone once that has gone. Needs a snapshot. */
cairo_surface_t *screen_picture(struct screen *screen, bool *is_panel_only, struct error *error);
cairo_surface_t *screen_picture_of_panel(const struct screen *screen, struct error *error);

#endif
