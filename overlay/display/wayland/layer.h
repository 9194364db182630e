/* The panel's surface in the overlay layer. It exists only while shown. */
#ifndef DISPLAY_WAYLAND_LAYER_H
#define DISPLAY_WAYLAND_LAYER_H

#include "compositor.h"

struct layer_buffer {
	struct wl_buffer *proxy;
	struct shared_pixels pixels;
	int width, height, panel_width, panel_height;
	cairo_region_t *stale; /* where it differs from the panel */
	bool is_busy;          /* the compositor may be reading it */
};

struct layer {
	struct compositor *compositor;
	struct wl_surface *surface;
	struct zwlr_layer_surface_v1 *role;
	struct wp_viewport *viewport;
	bool is_configured, has_entered, is_closed;
	bool has_answer; /* the compositor has configured or closed it, or released a buffer */
	uint32_t output_global; /* of the output that it is on; 0 if unknown */
	struct layer_buffer buffers[2];
	cairo_region_t *unsent;
	cairo_rectangle_int_t area; /* pixels, as last sent */
	double scale;
};

/* With no `output` the compositor chooses, and is given a moment to say which. */
struct layer *layer_create(struct compositor *compositor, const struct output *output);
void layer_destroy(struct layer *layer);

void layer_damage(struct layer *layer, const cairo_region_t *damage);

/* False if the compositor must answer first. */
bool layer_update(struct layer *layer, cairo_surface_t *panel, cairo_rectangle_int_t area,
		  double scale);

/* Waits for such an answer, and returns whether one came. */
bool layer_await_compositor(struct layer *layer, int64_t timeout_ns);

#endif
