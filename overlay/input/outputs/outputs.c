#include "input/outputs.h"

#include "common/own_events.h"
#include "modes.h"

#include <stdlib.h>
#include <string.h>
#include <xcb/randr.h>

/* No event tells of a window that is dragged to another output, so X is asked. */
#define RANDR_PERIOD_NS (2 * NS_PER_S)
/* With no game, only a bug report needs the answer. */
#define IDLE_RANDR_PERIOD_NS (30 * NS_PER_S)

struct outputs {
	struct x11 x11; /* preferred even as Xwayland, since it tells where the focus is */
	bool has_randr;
	int64_t read_ns;
	struct wayland_modes *wayland;
	struct output_modes known;
};

struct outputs *outputs_open(void)
{
	struct outputs *outputs = allocate(1, sizeof(*outputs));
	struct x11 *x11 = &outputs->x11;
	struct error unused;

	if (x11_connect(x11, NULL, &unused)) {
		x11->timeout_ns = X11_SHORT_TIMEOUT_NS;
		outputs->has_randr = x11_has_extension(x11, &xcb_randr_id);
	}
	if (outputs->has_randr)
		free(x11_reply(x11, xcb_randr_query_version(x11->xcb, 1, 3).sequence));
	else
		outputs->wayland = wayland_modes_open();
	return outputs;
}

void outputs_close(struct outputs *outputs)
{
	if (!outputs)
		return;
	x11_disconnect(&outputs->x11);
	if (outputs->wayland)
		wayland_modes_close(outputs->wayland);
	free(outputs);
}

static bool read_modes(struct outputs *outputs, int64_t time_ns, int64_t period_ns,
		       struct output_modes *modes)
{
	if (outputs->wayland) {
		wayland_modes_read(outputs->wayland, modes);
		return true;
	}
	if (!outputs->has_randr || (outputs->read_ns && time_ns < outputs->read_ns + period_ns) ||
	    !x11_is_ready(&outputs->x11))
		return false;
	outputs->read_ns = time_ns;
	return randr_modes_read(&outputs->x11, modes);
}

void outputs_collect(struct outputs *outputs, int64_t time_ns, bool has_game,
		     const struct record_sink *sink)
{
	struct output_modes modes = { .count = 0 };

	if (!read_modes(outputs, time_ns, has_game ? RANDR_PERIOD_NS : IDLE_RANDR_PERIOD_NS,
			&modes) ||
	    memcmp(&modes, &outputs->known, sizeof(modes)) == 0)
		return;
	outputs->known = modes;
	/* With no output left, one event says so by its count. */
	for (uint32_t i = 0; i == 0 || i < modes.count; i++) {
		const struct output_mode *mode = &modes.items[i];

		own_event_put(sink,
			      &(struct event){ .kind = EVENT_OUTPUT,
					       .time_ns = time_ns,
					       .output = { i, (uint32_t)modes.count, mode->width,
							   mode->height, mode->refresh_mhz,
							   mode->has_focus, mode->name } });
	}
}
