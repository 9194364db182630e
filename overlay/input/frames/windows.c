#include "windows.h"

#include <stdlib.h>
#include <xcb/res.h>

/* So that a storm of new windows costs the server little. */
enum { SURVEYS_OF_A_REFRESH = 16 };

static void drop(struct windows *windows, struct window *window, int64_t now_ns)
{
	x11_select_events(&windows->x11, window->surveyed.id, 0);
	x_sources_unselect(&windows->sources, window->surveyed.id);
	window->dropped_ns = now_ns;
}

static void watch(struct windows *windows, const struct surveyed_window *surveyed, int64_t now_ns,
		  int64_t settled_ns)
{
	struct window *window = map_get(&windows->all, surveyed->id);

	if (!window || window->dropped_ns) {
		x11_select_events(
			&windows->x11, surveyed->id,
			XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY |
				XCB_EVENT_MASK_FOCUS_CHANGE | XCB_EVENT_MASK_VISIBILITY_CHANGE);
		/* What it did between the survey and now raised no event. */
		windows->needs_survey = true;
	}
	if (!window) {
		window = allocate(1, sizeof(*window));
		map_put(&windows->all, surveyed->id, window);
	}
	/* Whatever covered it may have gone while we were not told. */
	if (window->dropped_ns)
		period_update(&window->surface.covered, false, now_ns, settled_ns);
	window->surveyed = *surveyed;
	window->dropped_ns = 0;
	window->surface.area = surveyed->area;
	if (surveyed->is_focused)
		window->surface.focused_ns = now_ns;
	period_update(&window->surface.hidden, !surveyed->is_viewable, now_ns, settled_ns);
	x_sources_select(&windows->sources, surveyed);
}

static void follow_survey(struct windows *windows, int64_t now_ns, int64_t settled_ns)
{
	struct map listed = { 0 };

	for (size_t i = 0; i < windows->survey.count; i++) {
		struct surveyed_window *surveyed = &windows->survey.windows[i];

		/* One that moves within the tree during the survey can be met twice. */
		if (!map_get(&listed, surveyed->id))
			watch(windows, surveyed, now_ns, settled_ns);
		map_put(&listed, surveyed->id, surveyed);
	}
	for (size_t i = 0; i < windows->all.capacity; i++) {
		struct window *window = windows->all.slots[i].value;

		if (window && !window->dropped_ns && !map_get(&listed, window->surveyed.id))
			drop(windows, window, now_ns);
	}
	map_finish(&listed);
	xcb_flush(windows->sources.x11.xcb);
	xcb_flush(windows->x11.xcb);
}

static bool changes_size(const struct windows *windows, const xcb_configure_notify_event_t *event)
{
	const struct window *window = map_get(&windows->all, event->window);

	return window && window->surveyed.area != (int64_t)event->width * event->height;
}

static void take_visibility(struct windows *windows, const xcb_visibility_notify_event_t *event,
			    int64_t now_ns, int64_t settled_ns)
{
	struct window *window = map_get(&windows->all, event->window);

	if (window)
		period_update(&window->surface.covered,
			      event->state == XCB_VISIBILITY_FULLY_OBSCURED, now_ns, settled_ns);
}

static bool calls_for_survey(const struct windows *windows, const xcb_generic_event_t *event)
{
	switch (event->response_type) {
	case XCB_CONFIGURE_NOTIFY:
		return windows->survey.is_focus_guessed ||
		       changes_size(windows, (const void *)event);
	case XCB_CREATE_NOTIFY:
	case XCB_DESTROY_NOTIFY:
	case XCB_MAP_NOTIFY:
	case XCB_UNMAP_NOTIFY:
	case XCB_REPARENT_NOTIFY:
	case XCB_FOCUS_IN:
	case XCB_FOCUS_OUT:
		return true;
	default:
		return false;
	}
}

bool windows_follow(struct windows *windows, int64_t now_ns, int64_t settled_ns)
{
	bool has_changed = false;

	/* Events that arrive among a survey's replies are queued, and would not wake us. */
	for (;;) {
		for (xcb_generic_event_t *event; (event = xcb_poll_for_event(windows->x11.xcb));
		     free(event)) {
			if (event->response_type == XCB_VISIBILITY_NOTIFY)
				take_visibility(windows, (const void *)event, now_ns, settled_ns);
			windows->needs_survey |= calls_for_survey(windows, event);
		}
		if (!windows->needs_survey || !windows->surveys_left ||
		    !x11_is_ready(&windows->x11) || !x11_is_ready(&windows->sources.x11))
			return has_changed;
		windows->surveys_left--;

		struct survey survey = { 0 };
		bool is_whole =
			survey_take(&survey, &windows->x11, windows->chosen_pid, windows->procfs);

		survey_finish(is_whole ? &windows->survey : &survey);
		if (!is_whole)
			return has_changed;
		windows->survey = survey;
		windows->needs_survey = false;
		follow_survey(windows, now_ns, settled_ns);
		has_changed = true;
		now_ns = monotonic_ns();
	}
}

void windows_settle(struct windows *windows, int64_t settled_ns,
		    void (*forget)(void *context, const struct surveyed_window *window),
		    void *context)
{
	windows->surveys_left = SURVEYS_OF_A_REFRESH;
	for (size_t i = 0; i < windows->all.capacity;) {
		struct window *window = windows->all.slots[i].value;

		if (!window || !window->dropped_ns || window->dropped_ns > settled_ns) {
			i++;
			continue;
		}
		forget(context, &window->surveyed);
		x_sources_forget(&windows->sources, window->surveyed.id);
		/* Another may move into its slot. */
		free(map_remove(&windows->all, window->surveyed.id));
	}
}

static bool check_server(struct x11 *x11, struct error *error)
{
	if (!x11_has_extension(x11, &xcb_res_id))
		return error_set(error, "the X server lacks the X-Resource extension, which tells "
					"whose a window is");
	if (!survey_knows_pids(x11))
		return error_set(error, "the X server runs on another machine or in another "
					"container, where processes have other ids");
	return true;
}

bool windows_open(struct windows *windows, int32_t chosen_pid, const char *procfs,
		  struct error *error)
{
	struct x11 *x11 = &windows->x11;

	*windows = (struct windows){ .chosen_pid = chosen_pid,
				     .procfs = procfs,
				     .needs_survey = true,
				     .surveys_left = SURVEYS_OF_A_REFRESH };
	if (!x11_connect(x11, NULL, error) || !check_server(x11, error) ||
	    !x_sources_open(&windows->sources, error)) {
		windows_close(windows);
		return false;
	}
	windows->server_pid = survey_server_pid(x11);
	x11_select_events(x11, x11->screen->root,
			  XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY | XCB_EVENT_MASK_FOCUS_CHANGE);
	windows_follow(windows, monotonic_ns(), 0);
	x11->timeout_ns = X11_SHORT_TIMEOUT_NS;
	return true;
}

bool windows_are_gone(const struct windows *windows)
{
	return xcb_connection_has_error(windows->x11.xcb) ||
	       xcb_connection_has_error(windows->sources.x11.xcb);
}

void windows_close(struct windows *windows)
{
	for (size_t i = 0; i < windows->all.capacity; i++)
		free(windows->all.slots[i].value);
	map_finish(&windows->all);
	survey_finish(&windows->survey);
	x_sources_close(&windows->sources);
	x11_disconnect(&windows->x11);
	*windows = (struct windows){ 0 };
}
