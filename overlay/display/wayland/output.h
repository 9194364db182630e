/* A Wayland output's name, size and scale. */
#ifndef DISPLAY_WAYLAND_OUTPUT_H
#define DISPLAY_WAYLAND_OUTPUT_H

#include "../placement.h"

#include <wayland-client.h>

struct zxdg_output_manager_v1;

struct output {
	struct wl_output *proxy;
	struct zxdg_output_v1 *extension;
	uint32_t global;
	char name[MONITOR_NAME_SIZE];
	int32_t mode_width, mode_height, transform;
	int32_t whole_scale;
	int32_t logical_width; /* 0 if unknown */
};

void output_init(struct output *output, uint32_t global, struct wl_output *proxy);
void output_finish(struct output *output); /* also of a zeroed one */

/* Asks for its name and logical size, unless it is zeroed or has asked. */
void output_extend(struct output *output, struct zxdg_output_manager_v1 *manager);

bool output_is_known(const struct output *output);

/* Its scale is the pixels to a logical unit: fractional only if the panel can be shown so. */
struct monitor output_as_monitor(const struct output *output, bool allows_fractions);

#endif
