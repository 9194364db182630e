#include "compositor.h"

#include "layer-shell.h"
#include "screencopy.h"
#include "viewporter.h"
#include "xdg-output.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#define GREETING_TIMEOUT_NS (10 * NS_PER_S)

/* Version 4 of wl_compositor takes damage in pixels, and 2 of the output manager gives names. */
enum { SURFACES_VERSION = 4, OUTPUT_VERSION = 2, OUTPUT_MANAGER_VERSION = 2 };

static void extend_outputs(struct compositor *compositor)
{
	for (size_t i = 0; compositor->output_manager && i < MONITOR_LIMIT; i++)
		output_extend(&compositor->outputs[i], compositor->output_manager);
}

static void add_output(struct compositor *compositor, uint32_t global)
{
	for (struct output *output = compositor->outputs;
	     output < compositor->outputs + MONITOR_LIMIT; output++) {
		if (output->proxy)
			continue;
		output_init(output, global,
			    wl_registry_bind(compositor->registry, global, &wl_output_interface,
					     OUTPUT_VERSION));
		return;
	}
}

static void on_global(void *data, struct wl_registry *registry, uint32_t global, const char *name,
		      uint32_t version)
{
	struct compositor *compositor = data;
	const struct {
		const struct wl_interface *interface;
		uint32_t version;
		void *proxy_address;
	} wanted[] = {
		{ &wl_compositor_interface, SURFACES_VERSION, &compositor->surfaces },
		{ &wl_shm_interface, 1, &compositor->shm },
		{ &zwlr_layer_shell_v1_interface, 1, &compositor->layer_shell },
		{ &wp_viewporter_interface, 1, &compositor->viewporter },
		{ &zxdg_output_manager_v1_interface, OUTPUT_MANAGER_VERSION,
		  &compositor->output_manager },
		{ &zwlr_screencopy_manager_v1_interface, 1, &compositor->screencopy },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(wanted); i++) {
		if (strcmp(name, wanted[i].interface->name) != 0 || version < wanted[i].version)
			continue;

		void *proxy =
			wl_registry_bind(registry, global, wanted[i].interface, wanted[i].version);

		memcpy(wanted[i].proxy_address, &proxy, sizeof(proxy));
	}
	if (strcmp(name, wl_output_interface.name) == 0 && version >= OUTPUT_VERSION)
		add_output(compositor, global);
	extend_outputs(compositor);
}

static void on_global_remove(void *data, struct wl_registry *registry, uint32_t global)
{
	struct compositor *compositor = data;

	(void)registry;
	for (size_t i = 0; i < MONITOR_LIMIT; i++) {
		if (compositor->outputs[i].global == global)
			output_finish(&compositor->outputs[i]);
	}
}

bool compositor_wait(struct compositor *compositor, const bool *is_done, int64_t timeout_ns)
{
	struct wl_display *display = compositor->display;
	struct pollfd socket = { .fd = wl_display_get_fd(display), .events = POLLIN };
	int64_t deadline_ns = monotonic_ns() + timeout_ns, left_ns;

	while (!(is_done && *is_done) && !wl_display_get_error(display)) {
		left_ns = max_i64(deadline_ns - monotonic_ns(), 0);
		wl_display_flush(display);
		if (poll(&socket, 1, (int)((left_ns + NS_PER_MS - 1) / NS_PER_MS)) > 0 &&
		    wl_display_prepare_read(display) == 0)
			wl_display_read_events(display);
		wl_display_dispatch_pending(display);
		if (!left_ns)
			break;
	}
	return is_done && *is_done;
}

static void on_done(void *is_done, struct wl_callback *callback, uint32_t serial)
{
	(void)callback;
	(void)serial;
	*(bool *)is_done = true;
}

static bool round_trip(struct compositor *compositor)
{
	static const struct wl_callback_listener listener = { on_done };
	struct wl_callback *callback = wl_display_sync(compositor->display);
	bool is_done = false;

	wl_callback_add_listener(callback, &listener, &is_done);
	compositor_wait(compositor, &is_done, GREETING_TIMEOUT_NS);
	wl_callback_destroy(callback);
	return is_done;
}

static void drop_message(const char *format, va_list arguments)
{
	(void)format;
	(void)arguments;
}

bool compositor_connect(struct compositor *compositor, struct error *error)
{
	static const struct wl_registry_listener listener = { on_global, on_global_remove };

	wl_log_set_handler_client(drop_message);
	*compositor = (struct compositor){ .display = wl_display_connect(NULL) };
	if (!compositor->display)
		return error_set(error, "cannot connect to a Wayland compositor: check "
					"WAYLAND_DISPLAY and XDG_RUNTIME_DIR");
	compositor->registry = wl_display_get_registry(compositor->display);
	wl_registry_add_listener(compositor->registry, &listener, compositor);
	/* First come the globals, and then what each output says of itself. */
	for (int trip = 0; trip < 2; trip++) {
		if (!round_trip(compositor))
			return error_set(error, "the Wayland compositor does not answer");
	}
	if (!compositor->layer_shell || !compositor->surfaces || !compositor->shm)
		return error_set(error, "the Wayland compositor has no layer-shell");
	return true;
}

void compositor_disconnect(struct compositor *compositor)
{
	void *proxies[] = {
		compositor->surfaces,   compositor->shm,        compositor->layer_shell,
		compositor->viewporter, compositor->screencopy, compositor->output_manager,
		compositor->registry,
	};

	for (size_t i = 0; i < MONITOR_LIMIT; i++)
		output_finish(&compositor->outputs[i]);
	for (size_t i = 0; i < ARRAY_LENGTH(proxies); i++) {
		if (proxies[i])
			wl_proxy_destroy(proxies[i]);
	}
	if (compositor->display)
		wl_display_disconnect(compositor->display);
}

size_t compositor_list_outputs(struct compositor *compositor, struct output *outputs[MONITOR_LIMIT],
			       struct monitor monitors[MONITOR_LIMIT])
{
	size_t count = 0;

	for (size_t i = 0; i < MONITOR_LIMIT; i++) {
		if (!output_is_known(&compositor->outputs[i]))
			continue;
		outputs[count] = &compositor->outputs[i];
		monitors[count] = output_as_monitor(outputs[count], compositor->viewporter != NULL);
		count++;
	}
	return count;
}

struct wl_buffer *compositor_create_buffer(struct compositor *compositor,
					   struct shared_pixels *pixels, int width, int height,
					   int stride, uint32_t format)
{
	int64_t size = (int64_t)stride * height;
	int fd = size > 0 && size <= INT32_MAX ? shared_pixels_reset(pixels, (size_t)size) : -1;

	if (fd < 0)
		return NULL;

	struct wl_shm_pool *pool = wl_shm_create_pool(compositor->shm, fd, (int32_t)size);
	struct wl_buffer *buffer =
		wl_shm_pool_create_buffer(pool, 0, width, height, stride, format);

	wl_shm_pool_destroy(pool);
	close(fd);
	return buffer;
}
