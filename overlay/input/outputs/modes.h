/* What each kind of display server says of its outputs. */
#ifndef OUTPUTS_MODES_H
#define OUTPUTS_MODES_H

#include "common/event.h"
#include "input/x11.h"

struct output_mode {
	char name[LABEL_SIZE];
	uint32_t width, height, refresh_mhz, has_focus;
};

/* Unused bytes are zero, so that two lists can be compared whole. */
struct output_modes {
	struct output_mode items[OUTPUT_LIMIT];
	uint64_t count;
};

/* False if the server did not answer. */
bool randr_modes_read(struct x11 *x11, struct output_modes *modes);

struct wayland_modes;

/* NULL without a compositor. Neither opening nor reading ever waits for it. */
struct wayland_modes *wayland_modes_open(void);
void wayland_modes_close(struct wayland_modes *wayland);
void wayland_modes_read(struct wayland_modes *wayland, struct output_modes *modes);

#endif
