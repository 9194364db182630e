/* The connection to a Wayland compositor, with what it offers. */
#ifndef DISPLAY_WAYLAND_COMPOSITOR_H
#define DISPLAY_WAYLAND_COMPOSITOR_H

#include "../picture.h"
#include "output.h"

struct compositor {
	struct wl_display *display;
	struct wl_registry *registry;
	struct wl_compositor *surfaces;
	struct wl_shm *shm;
	struct zwlr_layer_shell_v1 *layer_shell;
	/* These three may be NULL. */
	struct wp_viewporter *viewporter;
	struct zxdg_output_manager_v1 *output_manager;
	struct zwlr_screencopy_manager_v1 *screencopy;
	struct output outputs[MONITOR_LIMIT]; /* with gaps, where `proxy` is NULL */
};

/* False also for a compositor without layer-shell. Disconnect either way. */
bool compositor_connect(struct compositor *compositor, struct error *error);
void compositor_disconnect(struct compositor *compositor);

/* Sends and receives until `*is_done`, for `timeout_ns` at most. With NULL, it does so once. */
bool compositor_wait(struct compositor *compositor, const bool *is_done, int64_t timeout_ns);

/* Returns how many there are. */
size_t compositor_list_outputs(struct compositor *compositor, struct output *outputs[MONITOR_LIMIT],
			       struct monitor monitors[MONITOR_LIMIT]);

/* A buffer in new, transparent `pixels`. NULL on failure. */
struct wl_buffer *compositor_create_buffer(struct compositor *compositor,
					   struct shared_pixels *pixels, int width, int height,
					   int stride, uint32_t format);

#endif
