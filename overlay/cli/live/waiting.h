/* How a command sleeps: in one poll, with its signals among the descriptors. */
#ifndef APP_WAITING_H
#define APP_WAITING_H

#include "common/base.h"

#include <poll.h>

#define NEVER INT64_MAX

enum signal_request {
	SIGNAL_QUIT = 1 << 0,
	SIGNAL_SCREENSHOT = 1 << 1,
	SIGNAL_REDRAW = 1 << 2,
};

/* From now on signals arrive only through the descriptor, and a failed write is only an error. */
int signals_open(struct error *error);

/* The enum signal_request bits of those that have arrived. */
uint32_t signals_take(int fd);

/* Whether a descriptor is ready. The deadline is on monotonic_ns(); 0 does not wait. */
bool wait_until(struct pollfd *fds, size_t count, int64_t deadline_ns);

static inline struct pollfd readable(int fd)
{
	return (struct pollfd){ .fd = fd, .events = POLLIN };
}

/* When something that lasts `duration_ns` from now ends; a duration of 0 never does. */
static inline int64_t deadline_after(int64_t duration_ns)
{
	return duration_ns ? add_saturating(monotonic_ns(), duration_ns) : NEVER;
}

#endif
