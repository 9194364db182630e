#include "layer.h"

#include "layer-shell.h"
#include "viewporter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TIMEOUT_NS (250 * NS_PER_MS)

/* Lets the surface lie over bars and docks, which a fullscreen game covers too. */
enum { IGNORES_OTHERS_ZONES = -1 };

static void on_release(void *data, struct wl_buffer *proxy)
{
	struct layer *layer = data;

	layer->buffers[layer->buffers[1].proxy == proxy].is_busy = false;
	layer->has_answer = true;
}

static void empty_buffer(struct layer_buffer *buffer)
{
	if (buffer->proxy)
		wl_buffer_destroy(buffer->proxy);
	shared_pixels_finish(&buffer->pixels);
	cairo_region_destroy(buffer->stale);
	*buffer = (struct layer_buffer){ 0 };
}

/* Padded to whole logical units, so that its pixels are the screen's. NULL if both are busy. */
static struct layer_buffer *free_buffer(struct layer *layer, int panel_width, int panel_height,
					double scale)
{
	int width = (int)lround(ceil(panel_width / scale) * scale);
	int height = (int)lround(ceil(panel_height / scale) * scale);
	static const struct wl_buffer_listener listener = { on_release };
	struct layer_buffer *buffer = &layer->buffers[layer->buffers[0].is_busy];

	if (buffer->is_busy)
		return NULL;
	if (buffer->width == width && buffer->height == height &&
	    buffer->panel_width == panel_width && buffer->panel_height == panel_height)
		return buffer;
	empty_buffer(buffer);
	buffer->proxy = compositor_create_buffer(layer->compositor, &buffer->pixels, width, height,
						 width * PIXEL_SIZE, WL_SHM_FORMAT_ARGB8888);
	if (!buffer->proxy)
		return NULL;
	wl_buffer_add_listener(buffer->proxy, &listener, layer);
	buffer->width = width;
	buffer->height = height;
	buffer->panel_width = panel_width;
	buffer->panel_height = panel_height;
	buffer->stale =
		cairo_region_create_rectangle(&(cairo_rectangle_int_t){ 0, 0, width, height });
	return buffer;
}

static void commit(struct layer *layer, struct layer_buffer *buffer)
{
	wl_surface_attach(layer->surface, buffer->proxy, 0, 0);
	wl_surface_commit(layer->surface);
	buffer->is_busy = true;
}

static void on_configure(void *data, struct zwlr_layer_surface_v1 *role, uint32_t serial,
			 uint32_t width, uint32_t height)
{
	struct layer *layer = data;

	(void)width, (void)height;
	zwlr_layer_surface_v1_ack_configure(role, serial);
	layer->is_configured = layer->has_answer = true;
}

static void on_closed(void *data, struct zwlr_layer_surface_v1 *role)
{
	struct layer *layer = data;

	(void)role;
	layer->is_closed = layer->has_answer = true;
}

static void on_enter(void *data, struct wl_surface *surface, struct wl_output *proxy)
{
	struct layer *layer = data;

	(void)surface;
	if (proxy && !layer->output_global)
		layer->output_global = ((struct output *)wl_output_get_user_data(proxy))->global;
	layer->has_entered = true;
}

static void on_leave(void *data, struct wl_surface *surface, struct wl_output *proxy)
{
	(void)data, (void)surface, (void)proxy;
}

/* A surface is told its output only once it is mapped, so it starts as one transparent dot. */
static void learn_output(struct layer *layer)
{
	struct layer_buffer *dot = layer->is_configured ? free_buffer(layer, 1, 1, 1) : NULL;

	if (!dot)
		return;
	commit(layer, dot);
	compositor_wait(layer->compositor, &layer->has_entered, TIMEOUT_NS);
}

struct layer *layer_create(struct compositor *compositor, const struct output *output)
{
	static const struct zwlr_layer_surface_v1_listener of_role = { on_configure, on_closed };
	static const struct wl_surface_listener of_surface = { .enter = on_enter,
							       .leave = on_leave };
	struct layer *layer = allocate(1, sizeof(*layer));
	struct wl_region *nowhere = wl_compositor_create_region(compositor->surfaces);

	layer->compositor = compositor;
	layer->output_global = output ? output->global : 0;
	layer->unsent = cairo_region_create();
	layer->surface = wl_compositor_create_surface(compositor->surfaces);
	wl_surface_add_listener(layer->surface, &of_surface, layer);
	wl_surface_set_input_region(layer->surface, nowhere);
	wl_region_destroy(nowhere);
	if (compositor->viewporter)
		layer->viewport =
			wp_viewporter_get_viewport(compositor->viewporter, layer->surface);
	layer->role = zwlr_layer_shell_v1_get_layer_surface(
		compositor->layer_shell, layer->surface, output ? output->proxy : NULL,
		ZWLR_LAYER_SHELL_V1_LAYER_OVERLAY, "gpu-overlay");
	zwlr_layer_surface_v1_add_listener(layer->role, &of_role, layer);
	zwlr_layer_surface_v1_set_anchor(layer->role, ZWLR_LAYER_SURFACE_V1_EDGE_TOP |
							      ZWLR_LAYER_SURFACE_V1_EDGE_LEFT);
	zwlr_layer_surface_v1_set_exclusive_zone(layer->role, IGNORES_OTHERS_ZONES);
	zwlr_layer_surface_v1_set_size(layer->role, 1, 1);
	wl_surface_commit(layer->surface);
	compositor_wait(compositor, &layer->is_configured, TIMEOUT_NS);
	if (!output)
		learn_output(layer);
	return layer;
}

void layer_destroy(struct layer *layer)
{
	if (!layer)
		return;
	zwlr_layer_surface_v1_destroy(layer->role);
	if (layer->viewport)
		wp_viewport_destroy(layer->viewport);
	wl_surface_destroy(layer->surface);
	for (size_t i = 0; i < ARRAY_LENGTH(layer->buffers); i++)
		empty_buffer(&layer->buffers[i]);
	cairo_region_destroy(layer->unsent);
	free(layer);
}

void layer_damage(struct layer *layer, const cairo_region_t *damage)
{
	cairo_region_union(layer->unsent, damage);
	for (size_t i = 0; i < ARRAY_LENGTH(layer->buffers); i++) {
		if (layer->buffers[i].proxy)
			cairo_region_union(layer->buffers[i].stale, damage);
	}
}

static void place(struct layer *layer, cairo_rectangle_int_t area, double scale)
{
	cairo_rectangle_int_t logical = { (int)(area.x / scale), (int)(area.y / scale),
					  (int)ceil(area.width / scale),
					  (int)ceil(area.height / scale) };

	zwlr_layer_surface_v1_set_size(layer->role, logical.width, logical.height);
	zwlr_layer_surface_v1_set_margin(layer->role, logical.y, 0, 0, logical.x);
	if (layer->viewport)
		wp_viewport_set_destination(layer->viewport, logical.width, logical.height);
	else
		wl_surface_set_buffer_scale(layer->surface, (int32_t)scale);
	wl_surface_damage_buffer(layer->surface, 0, 0, INT32_MAX, INT32_MAX);
}

static void freshen(struct layer_buffer *buffer, cairo_surface_t *panel)
{
	cairo_rectangle_int_t whole = picture_bounds(panel);

	cairo_region_intersect_rectangle(buffer->stale, &whole);
	picture_copy_region(buffer->pixels.bytes, buffer->width, panel, buffer->stale);
	cairo_region_subtract_rectangle(buffer->stale, &whole);
}

bool layer_update(struct layer *layer, cairo_surface_t *panel, cairo_rectangle_int_t area,
		  double scale)
{
	bool has_moved = scale != layer->scale || memcmp(&area, &layer->area, sizeof(area)) != 0;

	if (!has_moved && cairo_region_is_empty(layer->unsent))
		return true;

	struct layer_buffer *buffer =
		layer->is_configured ? free_buffer(layer, area.width, area.height, scale) : NULL;
	cairo_rectangle_int_t part;

	if (!buffer)
		return false;
	if (has_moved)
		place(layer, area, scale);
	layer->area = area;
	layer->scale = scale;
	freshen(buffer, panel);
	cairo_region_get_extents(layer->unsent, &part);
	wl_surface_damage_buffer(layer->surface, part.x, part.y, part.width, part.height);
	cairo_region_subtract_rectangle(layer->unsent, &part);
	commit(layer, buffer);
	return true;
}

bool layer_await_compositor(struct layer *layer, int64_t timeout_ns)
{
	layer->has_answer = false;
	return compositor_wait(layer->compositor, &layer->has_answer, timeout_ns);
}
