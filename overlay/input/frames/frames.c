/*
 * Any X client may ask for another's Present events. They wait in the socket until the next
 * refresh, as do the events which tell that the windows must be surveyed again.
 */
#include "input/frames.h"

#include "cadence.h"
#include "common/map.h"
#include "common/own_events.h"
#include "survey.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <xcb/present.h>
#include <xcb/res.h>

#define QUIET_NS (2 * NS_PER_S)

/* The socket holds some 270 events. The server keeps the rest until we have made room. */
enum { EVENTS_OF_A_FULL_SOCKET = 128 };

#define UNSEEN_NOTE \
	"frame times are n/a while the focused or chosen program presents nothing through X11: " \
	"native Wayland windows and drivers that bypass X Present cannot be seen"
#define ROUNDED_NOTE \
	"the X server stamps frames with the display's last refresh, so without vertical sync " \
	"the frame rate is exact but single frame times and the 1% low are rounded to refreshes"
#define GONE_NOTE "the X server went away, so frame times since then are n/a"

struct watch {
	struct surveyed_window window;
	xcb_present_event_t selection;
};

struct frames {
	struct x11 x11;
	uint8_t present_opcode;
	int32_t chosen_pid;
	const char *procfs;

	struct survey survey;
	bool needs_survey;
	struct map watches;  /* by window */
	struct map cadences; /* by pid */
	struct frame_outlet outlet;

	int32_t presenter_pid; /* who presents within the focused window, if not its owner */
	int32_t told_focus_pid;
	int64_t last_frame_ns;
	const char *told_note;
	bool has_told_rounding;
};

static void start_watch(struct frames *frames, struct watch *watch)
{
	watch->selection = xcb_generate_id(frames->x11.xcb);
	xcb_present_select_input(frames->x11.xcb, watch->selection, watch->window.id,
				 XCB_PRESENT_EVENT_MASK_COMPLETE_NOTIFY);
	x11_select_events(&frames->x11, watch->window.id,
			  XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY |
				  XCB_EVENT_MASK_FOCUS_CHANGE);
}

/* So that the time in which a window is hidden or unwatched is not taken for one long frame. */
static void break_cadence(struct frames *frames, const struct watch *watch)
{
	struct cadence *cadence = watch ? map_get(&frames->cadences, watch->window.pid) : NULL;

	if (!cadence || cadence->window != watch->window.id)
		return;
	cadence_flush(cadence, frames->outlet);
	free(map_remove(&frames->cadences, watch->window.pid));
}

static bool lies_within(const struct frames *frames, xcb_window_t window, xcb_window_t outer)
{
	/* Windows that moved during the survey can seem to be each other's parents. */
	for (size_t depth = 0; window != outer; depth++) {
		const struct watch *watch = map_get(&frames->watches, window);

		if (!watch || depth == frames->watches.count)
			return false;
		window = watch->window.parent;
	}
	return true;
}

/* Only the outermost window is told that it is hidden or shown, and a child may be presenting. */
static void break_cadences_within(struct frames *frames, xcb_window_t outer)
{
	if (!map_get(&frames->watches, outer))
		return;
	for (size_t i = 0; i < frames->watches.capacity; i++) {
		const struct watch *watch = frames->watches.slots[i].value;

		if (watch && lies_within(frames, watch->window.id, outer))
			break_cadence(frames, watch);
	}
}

static void end_watch(struct frames *frames, struct watch *watch)
{
	xcb_present_select_input(frames->x11.xcb, watch->selection, watch->window.id, 0);
	x11_select_events(&frames->x11, watch->window.id, 0);
	break_cadence(frames, watch);
	free(watch);
}

static void follow_survey(struct frames *frames)
{
	struct map unwanted = frames->watches;
	bool is_presenter_focused = false;

	frames->watches = (struct map){ 0 };
	for (size_t i = 0; i < frames->survey.count; i++) {
		const struct surveyed_window *window = &frames->survey.windows[i];

		/* It moved within the tree during the survey, and was met twice. */
		if (map_get(&frames->watches, window->id))
			continue;

		struct watch *watch = map_remove(&unwanted, window->id);

		if (!watch)
			watch = allocate(1, sizeof(*watch));
		watch->window = *window;
		if (!watch->selection) {
			start_watch(frames, watch);
			/* What it did between the survey and now raised no event. */
			frames->needs_survey = true;
		}
		map_put(&frames->watches, window->id, watch);
		is_presenter_focused |= window->is_focused && window->pid == frames->presenter_pid;
	}
	for (size_t i = 0; i < unwanted.capacity; i++) {
		if (unwanted.slots[i].value)
			end_watch(frames, unwanted.slots[i].value);
	}
	map_finish(&unwanted);
	if (!is_presenter_focused)
		frames->presenter_pid = 0;
	xcb_flush(frames->x11.xcb);
}

static void survey_if_needed(struct frames *frames)
{
	if (!frames->needs_survey || !x11_is_ready(&frames->x11) ||
	    !survey_take(&frames->survey, &frames->x11, frames->chosen_pid, frames->procfs))
		return;
	frames->needs_survey = false;
	follow_survey(frames);
}

static bool prepare(struct frames *frames, struct error *error)
{
	struct x11 *x11 = &frames->x11;

	if (!x11_has_extension(x11, &xcb_present_id) || !x11_has_extension(x11, &xcb_res_id))
		return error_set(error, "the X server lacks the Present or X-Resource extension");
	free(x11_reply(x11, xcb_present_query_version(x11->xcb, 1, 0).sequence));
	if (!survey_knows_pids(x11))
		return error_set(error, "the X server runs on another machine or in another "
					"container, where processes have other ids");
	frames->present_opcode = xcb_get_extension_data(x11->xcb, &xcb_present_id)->major_opcode;
	x11_select_events(x11, x11->screen->root,
			  XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY | XCB_EVENT_MASK_FOCUS_CHANGE);
	survey_if_needed(frames);
	x11->patience_ns = X11_SHORT_PATIENCE_NS;
	return true;
}

struct frames *frames_open(int32_t chosen_pid, const char *procfs, struct error *error)
{
	struct frames *frames = allocate(1, sizeof(*frames));
	struct error cause;

	*frames =
		(struct frames){ .chosen_pid = chosen_pid, .procfs = procfs, .needs_survey = true };
	if (x11_connect(&frames->x11, NULL, &cause) && prepare(frames, &cause))
		return frames;
	error_set(error, "frame times are n/a: %s", cause.text);
	frames_close(frames);
	return NULL;
}

static void free_values(struct map *map)
{
	for (size_t i = 0; i < map->capacity; i++)
		free(map->slots[i].value);
	map_finish(map);
}

void frames_close(struct frames *frames)
{
	free_values(&frames->watches);
	free_values(&frames->cadences);
	survey_finish(&frames->survey);
	x11_disconnect(&frames->x11);
	free(frames);
}

static void take_presentation(struct frames *frames,
			      const xcb_present_complete_notify_event_t *event, int64_t now_ns)
{
	const struct watch *watch = map_get(&frames->watches, event->window);

	/* A display that is off has no clock, and gives 0. */
	if (!watch || event->kind != XCB_PRESENT_COMPLETE_KIND_PIXMAP || event->ust == 0 ||
	    event->ust > (uint64_t)((now_ns + QUIET_NS) / NS_PER_US))
		return;

	const struct surveyed_window *window = &watch->window;
	struct cadence *cadence = map_get(&frames->cadences, window->pid);
	int64_t stamp_ns = (int64_t)event->ust * NS_PER_US;

	if (!cadence) {
		cadence = allocate(1, sizeof(*cadence));
		cadence->pid = window->pid;
		map_put(&frames->cadences, window->pid, cadence);
	}
	cadence_put(cadence, (struct presentation){ window->id, window->area, stamp_ns },
		    frames->outlet);
	frames->last_frame_ns = stamp_ns;

	/* As in Wine's virtual desktop, or a browser with a GPU process. */
	const struct cadence *leader = map_get(&frames->cadences, frames->presenter_pid);

	if (window->is_focused &&
	    (!leader || window->area > leader->area || stamp_ns - leader->stamp_ns > QUIET_NS))
		frames->presenter_pid = window->pid;
}

static void take_resize(struct frames *frames, const xcb_configure_notify_event_t *event)
{
	struct watch *watch = map_get(&frames->watches, event->window);

	if (watch)
		watch->window.area = (int64_t)event->width * event->height;
	frames->needs_survey |= frames->survey.is_focus_guessed;
}

static void take_destruction(struct frames *frames, const xcb_destroy_notify_event_t *event)
{
	struct watch *watch = map_remove(&frames->watches, event->window);

	break_cadence(frames, watch);
	free(watch);
}

static void take_event(struct frames *frames, const xcb_generic_event_t *event, int64_t now_ns)
{
	const xcb_ge_generic_event_t *generic = (const void *)event;
	const xcb_unmap_notify_event_t *unmap = (const void *)event;
	const xcb_map_notify_event_t *map = (const void *)event;

	switch (event->response_type) {
	case XCB_GE_GENERIC:
		if (generic->extension == frames->present_opcode &&
		    generic->event_type == XCB_PRESENT_COMPLETE_NOTIFY)
			take_presentation(frames, (const void *)event, now_ns);
		return;
	case XCB_CONFIGURE_NOTIFY:
		take_resize(frames, (const void *)event);
		return;
	case XCB_DESTROY_NOTIFY:
		take_destruction(frames, (const void *)event);
		break;
	case XCB_UNMAP_NOTIFY:
		break_cadences_within(frames, unmap->window);
		break;
	case XCB_MAP_NOTIFY:
		/* A game presents a few more frames before it learns that it is hidden. */
		break_cadences_within(frames, map->window);
		break;
	case XCB_CREATE_NOTIFY:
	case XCB_REPARENT_NOTIFY:
	case XCB_FOCUS_IN:
	case XCB_FOCUS_OUT:
		break;
	default:
		return;
	}
	frames->needs_survey = true;
}

static size_t take_events(struct frames *frames)
{
	int64_t now_ns = monotonic_ns();
	size_t count = 0;

	for (xcb_generic_event_t *event; (event = xcb_poll_for_event(frames->x11.xcb)); count++) {
		take_event(frames, event, now_ns);
		free(event);
	}
	return count;
}

static void flush_cadences(struct frames *frames, int64_t time_ns)
{
	for (size_t i = 0; i < frames->cadences.capacity; i++) {
		struct cadence *cadence = frames->cadences.slots[i].value;

		if (!cadence)
			continue;
		cadence_flush(cadence, frames->outlet);
		if (cadence->has_shared_stamps && !frames->has_told_rounding)
			own_note_put(frames->outlet.sink, time_ns, "frame-stamps", NULL,
				     ROUNDED_NOTE);
		frames->has_told_rounding |= cadence->has_shared_stamps;
	}
}

static void tell_state(struct frames *frames, int64_t time_ns)
{
	int32_t focus_pid =
		frames->presenter_pid ? frames->presenter_pid : frames->survey.focus_pid;
	const char *note = time_ns - frames->last_frame_ns > QUIET_NS ? UNSEEN_NOTE : NULL;

	if (xcb_connection_has_error(frames->x11.xcb)) {
		focus_pid = 0;
		note = GONE_NOTE;
	}
	if (focus_pid != frames->told_focus_pid)
		own_event_put(frames->outlet.sink, &(struct event){ .kind = EVENT_FOCUS,
								    .time_ns = time_ns,
								    .pid = focus_pid });
	if (note != frames->told_note)
		own_note_put(frames->outlet.sink, time_ns, "frames", NULL, note ? note : "");
	frames->told_focus_pid = focus_pid;
	frames->told_note = note;
}

void frames_collect(struct frames *frames, int64_t time_ns, const struct record_sink *sink)
{
	frames->outlet.sink = sink;
	if (take_events(frames) >= EVENTS_OF_A_FULL_SOCKET && x11_is_ready(&frames->x11) &&
	    x11_sync(&frames->x11))
		take_events(frames);
	survey_if_needed(frames);
	flush_cadences(frames, time_ns);
	tell_state(frames, time_ns);
	frames->outlet.earliest_ns = time_ns + 1;
}

size_t frames_list_games(const struct frames *frames,
			 struct followed_game games[FOLLOWED_GAME_LIMIT])
{
	size_t count = 0;

	for (size_t i = 0; i < frames->cadences.capacity && count < FOLLOWED_GAME_LIMIT; i++) {
		const struct cadence *cadence = frames->cadences.slots[i].value;

		if (cadence)
			games[count++] =
				(struct followed_game){ cadence->pid, ID_UNKNOWN, cadence->told_ns,
							cadence->pid == frames->told_focus_pid };
	}
	return count;
}

size_t frames_list_display_servers(const struct frames *frames, int32_t pids[DISPLAY_SERVER_LIMIT])
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(xcb_get_file_descriptor(frames->x11.xcb), SOL_SOCKET, SO_PEERCRED, &peer,
		       &size) < 0 ||
	    peer.pid <= 0)
		return 0;
	pids[0] = peer.pid;
	return 1;
}
