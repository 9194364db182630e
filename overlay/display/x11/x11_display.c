/* The X11 display: keeps the window in its place, on top and painted. */
#include "../backends.h"
#include "desktop.h"
#include "gamescope.h"
#include "keys.h"
#include "upload.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>
#include <xcb/randr.h>
#include <xcb/xfixes.h>

/* Two windows that both insist on the top must not keep the server busy. */
#define RAISE_PERIOD_NS (250 * NS_PER_MS)
#define RAISE_BURST_NS (8 * RAISE_PERIOD_NS)
/* A compositor does not say when it has painted, so allow it a few slow frames. */
#define COMPOSITING_NS (100 * NS_PER_MS)

struct x11_display {
	struct display base;
	struct display_options options;
	struct x11 x11;
	enum server_kind server;
	struct keys *keys;
	struct panel *panel;
	struct panel_image image;
	struct window window;
	struct upload upload;
	xcb_atom_t active_window_atom;
	uint8_t compositor_event; /* 0 where there is none */
	bool is_blended;

	struct monitor monitor;
	struct gamescope_output gamescope;
	bool is_wanted; /* between show and hide */
	bool may_have_moved, may_be_buried, awaits_room;
	int64_t raises_spent_until_ns;
};

static struct x11_display *x11_display_of(struct display *display)
{
	return CONTAINER_OF(display, struct x11_display, base);
}

/* While hidden, nothing that other windows do wakes us. */
static void watch_desktop(struct x11_display *display, bool is_watching)
{
	struct x11 *x11 = &display->x11;
	uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY |
			  XCB_EVENT_MASK_PROPERTY_CHANGE | XCB_EVENT_MASK_FOCUS_CHANGE;

	x11_select_events(x11, x11->screen->root, is_watching ? events : 0);
	if (x11_has_extension(x11, &xcb_randr_id))
		xcb_randr_select_input(x11->xcb, x11->screen->root,
				       is_watching ? XCB_RANDR_NOTIFY_MASK_SCREEN_CHANGE : 0);
}

static void draw(struct x11_display *display, const struct snapshot *snapshot,
		 const struct panel_view *view)
{
	struct error unplugged;

	if ((display->may_have_moved || !display->window.id) && x11_is_ready(&display->x11)) {
		desktop_find_monitor(&display->x11, display->options.monitor, &display->monitor,
				     &unplugged);
		display->may_have_moved = display->x11.is_late;
	}
	if (display->server == SERVER_GAMESCOPE)
		gamescope_update_output(&display->gamescope);
	if (display->gamescope.width)
		display->monitor.area = (cairo_rectangle_int_t){ 0, 0, display->gamescope.width,
								 display->gamescope.height };

	struct panel_style style = placement_style(&display->options, &display->monitor);

	display->image = panel_draw(display->panel, snapshot, view, &style);
	cairo_region_union(display->upload.unsent, display->image.damage);
}

static void raise_if_buried(struct x11_display *display)
{
	int64_t now_ns = monotonic_ns();

	if (!display->may_be_buried || display->raises_spent_until_ns > now_ns + RAISE_BURST_NS)
		return;
	display->raises_spent_until_ns =
		max_i64(display->raises_spent_until_ns, now_ns) + RAISE_PERIOD_NS;
	display->may_be_buried = false;
	window_raise(&display->window);
}

static void update_window(struct x11_display *display)
{
	cairo_surface_t *panel = display->image.surface;
	cairo_rectangle_int_t area = placement_area(&display->options, &display->monitor, panel);
	cairo_rectangle_int_t whole = picture_bounds(panel);

	area.x += display->monitor.area.x;
	area.y += display->monitor.area.y;
	window_set_blended(&display->window, display->is_blended);
	if (!display->window.id)
		watch_desktop(display, true);
	if (window_place(&display->window, area, display->image.corner_radius))
		cairo_region_union_rectangle(display->upload.unsent, &whole);
	raise_if_buried(display);
	upload_send(&display->upload, &display->window, panel);
}

static void watch_socket(struct x11_display *display, int operation)
{
	epoll_ctl(
		display->base.fd, operation, xcb_get_file_descriptor(display->x11.xcb),
		&(struct epoll_event){ .events = EPOLLIN | (display->awaits_room ? EPOLLOUT : 0) });
}

/* Sends what the server can take without blocking. The rest follows when it has room again. */
static void update_server(struct x11_display *display)
{
	if (!display->is_wanted && !display->window.id && !display->awaits_room)
		return;

	bool is_ready = x11_is_ready(&display->x11);

	if (is_ready && display->is_wanted) {
		update_window(display);
		is_ready = cairo_region_is_empty(display->upload.unsent);
	} else if (is_ready) {
		watch_desktop(display, false);
		window_remove(&display->window);
	}
	if (is_ready)
		xcb_flush(display->x11.xcb);
	/* A late reply wakes us by itself. */
	if (display->awaits_room != (!is_ready && !display->x11.is_late)) {
		display->awaits_room = !display->awaits_room;
		watch_socket(display, EPOLL_CTL_MOD);
	}
}

/* The dispatch that follows sends it. */
static void show(struct display *base, const struct snapshot *snapshot,
		 const struct panel_view *view)
{
	struct x11_display *display = x11_display_of(base);

	draw(display, snapshot, view);
	display->is_wanted = true;
}

static void hide(struct display *base)
{
	x11_display_of(base)->is_wanted = false;
}

static bool overlaps_panel(const struct x11_display *display,
			   const xcb_configure_notify_event_t *other)
{
	const cairo_rectangle_int_t *area = &display->window.area;

	return other->x < area->x + area->width && area->x < other->x + other->width &&
	       other->y < area->y + area->height && area->y < other->y + other->height;
}

/* No VisibilityNotify tells that a window was buried, so any that may have done it counts. */
static void take_event(struct x11_display *display, const xcb_generic_event_t *event)
{
	const xcb_expose_event_t *exposed = (const void *)event;
	const xcb_configure_notify_event_t *configured = (const void *)event;
	const xcb_map_notify_event_t *mapped = (const void *)event;
	const xcb_property_notify_event_t *changed = (const void *)event;
	const xcb_xfixes_selection_notify_event_t *selection = (const void *)event;

	if (display->compositor_event && event->response_type == display->compositor_event)
		display->is_blended = selection->owner != XCB_NONE;
	switch (event->response_type) {
	case XCB_EXPOSE:
		cairo_region_union_rectangle(display->upload.unsent,
					     &(cairo_rectangle_int_t){ exposed->x, exposed->y,
								       exposed->width,
								       exposed->height });
		return;
	case XCB_CONFIGURE_NOTIFY:
		if (configured->window == display->window.top)
			return;
		display->may_be_buried |= overlaps_panel(display, configured);
		break;
	case XCB_MAP_NOTIFY:
	case XCB_CIRCULATE_NOTIFY:
		if (mapped->window == display->window.top)
			return;
		display->may_be_buried = true;
		break;
	case XCB_PROPERTY_NOTIFY:
		if (changed->atom != display->active_window_atom &&
		    changed->atom != XCB_ATOM_RESOURCE_MANAGER)
			return;
		break;
	case XCB_CREATE_NOTIFY:
	case XCB_DESTROY_NOTIFY:
		return;
	default:
		if (event->response_type & X11_SENT_EVENT)
			return;
	}
	display->may_have_moved = true;
}

static bool take_events(struct x11_display *display,
			xcb_generic_event_t *(*next)(xcb_connection_t *))
{
	bool has_any = false;

	for (xcb_generic_event_t *event; (event = next(display->x11.xcb)); free(event)) {
		take_event(display, event);
		has_any = true;
	}
	return has_any;
}

static bool dispatch(struct display *base, uint32_t *actions, struct error *error)
{
	struct x11_display *display = x11_display_of(base);

	take_events(display, xcb_poll_for_event);
	/* xcb reads while it writes, and what it has queued would not wake us. */
	do
		update_server(display);
	while (take_events(display, xcb_poll_for_queued_event));
	*actions = keys_take(display->keys);
	if (xcb_connection_has_error(display->x11.xcb))
		return error_set(error, "the X server went away");
	return true;
}

static cairo_surface_t *read_screen(struct x11_display *display)
{
	struct x11 *x11 = &display->x11;
	bool is_changed = display->is_wanted && !cairo_region_is_empty(display->upload.unsent);

	update_server(display);
	if (!x11_is_ready(x11) || !x11_sync(x11))
		return NULL;
	if (is_changed && desktop_has_compositor(x11))
		nanosleep(&(struct timespec){ .tv_nsec = COMPOSITING_NS }, NULL);
	x11->timeout_ns = X11_LONG_TIMEOUT_NS;

	cairo_surface_t *screen =
		desktop_read_pixels(x11, x11->screen->root, display->monitor.area);

	x11->timeout_ns = X11_SHORT_TIMEOUT_NS;
	return screen;
}

static cairo_surface_t *screenshot(struct display *base, const struct snapshot *snapshot,
				   const struct panel_view *view)
{
	struct x11_display *display = x11_display_of(base);

	/* Xwayland's root window holds nothing. */
	if (display->server != SERVER_PLAIN)
		return NULL;
	draw(display, snapshot, view);

	cairo_surface_t *screen = read_screen(display);

	if (!screen)
		return NULL;

	cairo_rectangle_int_t area =
		placement_area(&display->options, &display->monitor, display->image.surface);

	picture_add_panel(screen, display->image.surface, area.x, area.y);
	return screen;
}

static void destroy(struct display *base)
{
	struct x11_display *display = x11_display_of(base);

	keys_close(display->keys);
	upload_finish(&display->upload);
	panel_destroy(display->panel);
	x11_disconnect(&display->x11);
	if (base->fd >= 0)
		close(base->fd);
	free(display);
}

static bool prepare(struct x11_display *display, struct error *error)
{
	struct x11 *x11 = &display->x11;

	if (!desktop_find_monitor(x11, display->options.monitor, &display->monitor, error) ||
	    !window_init(&display->window, x11, display->server == SERVER_GAMESCOPE, error))
		return false;
	display->panel = panel_create(error);
	if (!display->panel)
		return false;
	display->base.fd = epoll_create1(EPOLL_CLOEXEC);
	if (display->base.fd < 0)
		return error_set(error, "cannot listen to the X server: %s", strerror(errno));
	upload_init(&display->upload, x11);
	display->active_window_atom = x11_atom(x11, "_NET_ACTIVE_WINDOW");
	if (display->server == SERVER_PLAIN)
		display->compositor_event = desktop_watch_compositor(x11);
	/* Unread messages stay queued, also those of a gamescope that has ended. */
	if (display->server == SERVER_GAMESCOPE)
		gamescope_update_output(&(struct gamescope_output){ 0 });
	display->is_blended = !display->compositor_event || desktop_has_compositor(x11);
	display->keys = keys_open(display->options.hotkeys);
	keys_add_to_epoll(display->keys, display->base.fd);
	watch_socket(display, EPOLL_CTL_ADD);
	if (display->server != SERVER_XWAYLAND && keys_hints(display->keys))
		display->base.hints = keys_hints(display->keys);
	x11->timeout_ns = X11_SHORT_TIMEOUT_NS;
	return true;
}

struct display *x11_display_open(const struct display_options *options, bool *is_absent,
				 struct error *error)
{
	static const struct display_ops ops = { show, hide, dispatch, screenshot, destroy };
	struct x11_display *display = allocate(1, sizeof(*display));

	display->base =
		(struct display){ .ops = &ops, .kind = DISPLAY_X11, .fd = -1, .hints = CTL_HINTS };
	display->options = *options;
	*is_absent = !desktop_connect(&display->x11, &display->server, error);
	if (!*is_absent && prepare(display, error))
		return &display->base;
	destroy(&display->base);
	return NULL;
}
