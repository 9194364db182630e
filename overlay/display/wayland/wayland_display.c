/*
 * The layer-shell display. The compositor's events are read at each refresh, and wake us only
 * while a picture is waiting for one.
 */
#include "../backends.h"
#include "../x11/keys.h"
#include "layer.h"
#include "screen_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

struct wayland_display {
	struct display base;
	struct display_options options;
	struct compositor compositor;
	struct keys *keys; /* they come while a window of Xwayland has the keyboard */
	struct panel *panel;
	cairo_surface_t *picture; /* the panel's; NULL before the first draw */
	struct monitor monitor;   /* that it was drawn for */
	struct layer *layer;      /* NULL while hidden */
	uint32_t last_output_global;
	bool is_listening;
};

static struct wayland_display *wayland_display_of(struct display *display)
{
	return CONTAINER_OF(display, struct wayland_display, base);
}

struct choice {
	struct output *output; /* NULL while there is none at all */
	struct monitor monitor;
	bool is_certain; /* it was asked for, or is the only one */
};

static struct choice choose_output(struct wayland_display *display, struct error *error)
{
	struct output *outputs[MONITOR_LIMIT];
	struct monitor monitors[MONITOR_LIMIT];
	size_t count = compositor_list_outputs(&display->compositor, outputs, monitors);
	const char *wanted = display->options.monitor;
	int found = wanted ? monitor_find(monitors, count, wanted, error) : count == 1 ? 0 : -1;
	size_t index = found < 0 ? 0 : (size_t)found;

	for (size_t i = 0; found < 0 && i < count; i++) {
		if (outputs[i]->global == display->last_output_global)
			index = i;
	}
	if (!count)
		return (struct choice){ 0 };
	return (struct choice){ outputs[index], monitors[index], found >= 0 };
}

static void hide(struct display *base)
{
	struct wayland_display *display = wayland_display_of(base);

	layer_destroy(display->layer);
	display->layer = NULL;
}

static struct output *draw(struct wayland_display *display, const struct snapshot *snapshot,
			   const struct panel_view *view)
{
	struct error unplugged;

	if (display->layer)
		display->last_output_global = display->layer->output_global;

	struct choice choice = choose_output(display, &unplugged);

	if (!choice.output)
		return NULL;

	struct panel_style style = placement_style(&display->options, &choice.monitor);
	struct panel_image image = panel_draw(display->panel, snapshot, view, &style);

	display->monitor = choice.monitor;
	display->picture = image.surface;
	if (display->layer)
		layer_damage(display->layer, image.damage);
	return choice.output;
}

static void show(struct display *base, const struct snapshot *snapshot,
		 const struct panel_view *view)
{
	struct wayland_display *display = wayland_display_of(base);
	struct error unplugged;

	compositor_wait(&display->compositor, NULL, 0);

	struct choice choice = choose_output(display, &unplugged);

	/* Its output was unplugged, or the one that was asked for is back. */
	if (display->layer &&
	    (display->layer->is_closed || !choice.output ||
	     (choice.is_certain && choice.output->global != display->layer->output_global)))
		hide(base);
	if (!display->layer && choice.output)
		display->layer = layer_create(&display->compositor,
					      choice.is_certain ? choice.output : NULL);
	if (!draw(display, snapshot, view))
		hide(base);
}

static bool update_layer(struct wayland_display *display)
{
	if (!display->layer || display->layer->is_closed)
		return true;
	return layer_update(display->layer, display->picture,
			    placement_area(&display->options, &display->monitor, display->picture),
			    display->monitor.scale);
}

static void watch_socket(struct wayland_display *display, int operation)
{
	epoll_ctl(display->base.fd, operation, wl_display_get_fd(display->compositor.display),
		  &(struct epoll_event){ .events = EPOLLRDHUP |
						   (display->is_listening ? EPOLLIN : 0) });
}

static bool dispatch(struct display *base, uint32_t *actions, struct error *error)
{
	struct wayland_display *display = wayland_display_of(base);

	compositor_wait(&display->compositor, NULL, 0);
	if (display->is_listening == update_layer(display)) {
		display->is_listening = !display->is_listening;
		watch_socket(display, EPOLL_CTL_MOD);
	}
	wl_display_flush(display->compositor.display);
	*actions = keys_take(display->keys);

	int failure = wl_display_get_error(display->compositor.display);

	if (failure == EPIPE || failure == ECONNRESET)
		return error_set(error, "the Wayland compositor went away");
	if (failure)
		return error_set(error,
				 "the Wayland compositor refused the panel (%s): try --display x11",
				 strerror(failure));
	return true;
}

/* While the game keeps the compositor busy, it often holds both of our buffers for a moment. */
static bool await_layer_update(struct wayland_display *display)
{
	while (!update_layer(display)) {
		if (!layer_await_compositor(display->layer, SCREEN_READER_TIMEOUT_NS))
			return false;
	}
	return true;
}

static cairo_surface_t *screenshot(struct display *base, const struct snapshot *snapshot,
				   const struct panel_view *view)
{
	struct wayland_display *display = wayland_display_of(base);
	struct output *output = draw(display, snapshot, view);
	cairo_surface_t *screen = output && await_layer_update(display)
					  ? screen_reader_read(&display->compositor, output)
					  : NULL;

	if (screen && !display->layer) {
		cairo_rectangle_int_t area =
			placement_area(&display->options, &display->monitor, display->picture);

		picture_add_panel(screen, display->picture, area.x, area.y);
	}
	return screen;
}

static void destroy(struct display *base)
{
	struct wayland_display *display = wayland_display_of(base);

	hide(base);
	keys_close(display->keys);
	panel_destroy(display->panel);
	compositor_disconnect(&display->compositor);
	if (base->fd >= 0)
		close(base->fd);
	free(display);
}

static bool prepare(struct wayland_display *display, struct error *error)
{
	if (display->options.monitor && !choose_output(display, error).is_certain)
		return false;
	display->panel = panel_create(error);
	if (!display->panel)
		return false;
	display->base.fd = epoll_create1(EPOLL_CLOEXEC);
	if (display->base.fd < 0)
		return error_set(error, "cannot listen to the compositor: %s", strerror(errno));
	watch_socket(display, EPOLL_CTL_ADD);
	display->keys = keys_open(display->options.hotkeys);
	keys_add_to_epoll(display->keys, display->base.fd);
	return true;
}

struct display *wayland_display_open(const struct display_options *options, bool *is_absent,
				     struct error *error)
{
	static const struct display_ops ops = { show, hide, dispatch, screenshot, destroy };
	struct wayland_display *display = allocate(1, sizeof(*display));

	display->base = (struct display){
		.ops = &ops, .kind = DISPLAY_WAYLAND, .fd = -1, .hints = CTL_HINTS
	};
	display->options = *options;
	*is_absent = !compositor_connect(&display->compositor, error);
	if (!*is_absent && prepare(display, error))
		return &display->base;
	destroy(&display->base);
	return NULL;
}

bool wayland_display_describe(struct error *description)
{
	struct compositor compositor;
	bool is_usable = compositor_connect(&compositor, description);

	if (is_usable)
		error_set(description,
			  "Wayland with layer-shell: the panel is above fullscreen windows, keys "
			  "need "
			  "bindings to `gpu-overlay ctl`, and screenshots hold %s",
			  compositor.screencopy ? "the screen" : "the panel alone");
	compositor_disconnect(&compositor);
	return is_usable;
}

int wayland_socket_open(void)
{
	struct wl_display *connection = wl_display_connect(NULL);

	if (!connection)
		return -1;

	int fd = fcntl(wl_display_get_fd(connection), F_DUPFD_CLOEXEC, 0);

	wl_display_disconnect(connection);
	return fd;
}
