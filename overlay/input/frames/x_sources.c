#include "x_sources.h"

#include "common/record.h"

#include <stdlib.h>
#include <xcb/damage.h>
#include <xcb/present.h>

/* A stamp further ahead than this is not on our clock. */
#define FUTURE_NS (2 * NS_PER_S)

enum {
	/* The socket holds some 270 events. The server keeps the rest until we have made room. */
	EVENTS_OF_A_FULL_SOCKET = 128,
	DAMAGE_NOTIFY_MORE = 0x80,
};

struct selection {
	struct surveyed_window window;
	uint32_t ids[X_SOURCE_COUNT];
	bool is_selected[X_SOURCE_COUNT];
	bool awaits_first_damage;
	struct x_stamps stamps;
};

struct reading {
	struct x_sources *sources;
	struct presents *presents;
	struct stamp since_last;
};

static void add_present(const struct reading *reading, const struct selection *selection,
			enum frame_source source, struct stamp stamp)
{
	presents_add(reading->presents, (struct present){ stamp, source, selection->window.pid,
							  ID_UNKNOWN, selection->window.id });
}

static void *greet_present(struct x11 *x11)
{
	return x11_reply(x11, xcb_present_query_version(x11->xcb, 1, 0).sequence);
}

static bool suits_present(const struct surveyed_window *window)
{
	return window->area > 1;
}

static void select_present(xcb_connection_t *xcb, struct selection *selection, uint32_t id,
			   bool is_wanted)
{
	xcb_present_select_input(xcb, id, selection->window.id,
				 is_wanted ? XCB_PRESENT_EVENT_MASK_COMPLETE_NOTIFY : 0);
}

static void take_completion(const struct reading *reading,
			    const xcb_query_extension_reply_t *extension, const void *any_event)
{
	const xcb_present_complete_notify_event_t *event = any_event;

	if (event->response_type != XCB_GE_GENERIC || event->extension != extension->major_opcode ||
	    event->event_type != XCB_PRESENT_COMPLETE_NOTIFY)
		return;

	struct selection *selection = map_get(&reading->sources->selections, event->window);

	/* A display that is off has no clock, and gives 0. */
	if (!selection || event->kind != XCB_PRESENT_COMPLETE_KIND_PIXMAP || event->ust == 0 ||
	    event->ust > (uint64_t)((reading->since_last.latest_ns + FUTURE_NS) / NS_PER_US))
		return;

	struct completion completion = { (int64_t)event->ust * NS_PER_US,
					 event->mode == XCB_PRESENT_COMPLETE_MODE_SKIP,
					 reading->since_last };

	add_present(reading, selection, FRAME_SOURCE_X_PRESENT,
		    x_stamps_put_completion(&selection->stamps, completion));
}

static void *greet_damage(struct x11 *x11)
{
	return x11_reply(x11, xcb_damage_query_version(x11->xcb, 1, 1).sequence);
}

/* A window's damage includes its children's, which may be another process's. */
static bool suits_damage(const struct surveyed_window *window)
{
	return window->area > 1 && window->is_viewable && !window->is_container;
}

static void select_damage(xcb_connection_t *xcb, struct selection *selection, uint32_t id,
			  bool is_wanted)
{
	if (is_wanted)
		xcb_damage_create(xcb, id, selection->window.id,
				  XCB_DAMAGE_REPORT_LEVEL_RAW_RECTANGLES);
	else
		xcb_damage_destroy(xcb, id);
	selection->awaits_first_damage |= is_wanted;
}

/* The server's time is the low 32 bits of CLOCK_MONOTONIC's milliseconds. */
static int64_t time_of(xcb_timestamp_t timestamp, int64_t now_ns)
{
	int64_t now_ms = now_ns / NS_PER_MS;

	return (now_ms + (int32_t)(timestamp - (uint32_t)now_ms)) * NS_PER_MS;
}

static void take_damage(const struct reading *reading, const xcb_query_extension_reply_t *extension,
			const void *any_event)
{
	const xcb_damage_notify_event_t *event = any_event;

	if (event->response_type != extension->first_event + XCB_DAMAGE_NOTIFY)
		return;

	struct selection *selection = map_get(&reading->sources->selections, event->drawable);
	int64_t time_ns = time_of(event->timestamp, reading->since_last.latest_ns);
	bool has_more = (event->level & DAMAGE_NOTIFY_MORE) != 0;
	const xcb_rectangle_t *area = &event->area;
	struct box box = { area->x, area->y, area->x + area->width, area->y + area->height };

	if (!selection || time_ns > reading->since_last.latest_ns + FUTURE_NS)
		return;
	/* A new damage object reports its whole window at once. */
	if (selection->awaits_first_damage) {
		selection->awaits_first_damage = has_more;
		return;
	}
	if (x_stamps_put_damage(&selection->stamps, box, has_more,
				(int64_t)event->geometry.width * event->geometry.height, time_ns) &&
	    !selection->stamps.completion_ns)
		add_present(reading, selection, FRAME_SOURCE_X_DAMAGE,
			    (struct stamp){ time_ns, time_ns + NS_PER_MS });
}

static const struct x_source {
	enum frame_source source;
	xcb_extension_t *extension;
	/* An extension answers only a client that has told it its version. Returns the reply. */
	void *(*greet)(struct x11 *x11);
	bool (*suits)(const struct surveyed_window *window);
	void (*select)(xcb_connection_t *xcb, struct selection *selection, uint32_t id,
		       bool is_wanted);
	/* Gets every event, its own or not. */
	void (*take)(const struct reading *reading, const xcb_query_extension_reply_t *extension,
		     const void *event);
} table[X_SOURCE_COUNT] = {
	{ FRAME_SOURCE_X_PRESENT, &xcb_present_id, greet_present, suits_present, select_present,
	  take_completion },
	{ FRAME_SOURCE_X_DAMAGE, &xcb_damage_id, greet_damage, suits_damage, select_damage,
	  take_damage },
};

bool x_sources_open(struct x_sources *sources, struct error *error)
{
	struct x11 *x11 = &sources->x11;

	*sources = (struct x_sources){ .read_ns = monotonic_ns() };
	if (!x11_connect(x11, NULL, error))
		return false;
	for (size_t i = 0; i < X_SOURCE_COUNT; i++) {
		if (!x11_has_extension(x11, table[i].extension))
			continue;
		sources->extensions[i] = xcb_get_extension_data(x11->xcb, table[i].extension);
		free(table[i].greet(x11));
	}
	x11->timeout_ns = X11_SHORT_TIMEOUT_NS;
	return true;
}

void x_sources_close(struct x_sources *sources)
{
	for (size_t i = 0; i < sources->selections.capacity; i++)
		free(sources->selections.slots[i].value);
	map_finish(&sources->selections);
	x11_disconnect(&sources->x11);
	*sources = (struct x_sources){ 0 };
}

static const xcb_query_extension_reply_t *extension_of(const struct x_sources *sources,
						       enum frame_source source)
{
	for (size_t i = 0; i < X_SOURCE_COUNT; i++) {
		if (table[i].source == source)
			return sources->extensions[i];
	}
	return NULL;
}

bool x_sources_have(const struct x_sources *sources, enum frame_source source)
{
	return extension_of(sources, source) != NULL;
}

uint8_t x_sources_present_opcode(const struct x_sources *sources)
{
	const xcb_query_extension_reply_t *present = extension_of(sources, FRAME_SOURCE_X_PRESENT);

	return present ? present->major_opcode : 0;
}

static void update(struct x_sources *sources, struct selection *selection, bool is_watched)
{
	for (size_t i = 0; i < X_SOURCE_COUNT; i++) {
		bool is_wanted =
			is_watched && sources->extensions[i] && table[i].suits(&selection->window);

		if (is_wanted == selection->is_selected[i])
			continue;
		if (is_wanted)
			selection->ids[i] = xcb_generate_id(sources->x11.xcb);
		table[i].select(sources->x11.xcb, selection, selection->ids[i], is_wanted);
		selection->is_selected[i] = is_wanted;
	}
}

void x_sources_select(struct x_sources *sources, const struct surveyed_window *window)
{
	struct selection *selection = map_get(&sources->selections, window->id);

	if (!selection) {
		selection = allocate(1, sizeof(*selection));
		map_put(&sources->selections, window->id, selection);
	}
	selection->window = *window;
	update(sources, selection, true);
}

void x_sources_unselect(struct x_sources *sources, xcb_window_t window)
{
	struct selection *selection = map_get(&sources->selections, window);

	if (selection)
		update(sources, selection, false);
}

void x_sources_forget(struct x_sources *sources, xcb_window_t window)
{
	free(map_remove(&sources->selections, window));
}

static size_t take_events(struct x_sources *sources, struct presents *presents)
{
	struct reading reading = { sources, presents, { sources->read_ns, monotonic_ns() } };
	size_t count = 0;

	for (xcb_generic_event_t *event; (event = xcb_poll_for_event(sources->x11.xcb)); count++) {
		for (size_t i = 0; i < X_SOURCE_COUNT; i++) {
			if (sources->extensions[i])
				table[i].take(&reading, sources->extensions[i], event);
		}
		free(event);
	}
	return count;
}

void x_sources_read(struct x_sources *sources, struct presents *presents)
{
	int64_t now_ns = monotonic_ns();

	if (take_events(sources, presents) >= EVENTS_OF_A_FULL_SOCKET &&
	    x11_is_ready(&sources->x11) && x11_sync(&sources->x11))
		take_events(sources, presents);
	sources->read_ns = now_ns;
}
