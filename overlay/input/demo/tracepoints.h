/* The kernel tracepoints that the demo imitates, as amdgpu has them from Linux 6.17. */
#ifndef DEMO_TRACEPOINTS_H
#define DEMO_TRACEPOINTS_H

#include "common/record.h"

enum demo_tracepoint { DEMO_QUEUE, DEMO_RUN, DEMO_DONE, DEMO_VBLANK, DEMO_TRACEPOINT_COUNT };

#define DEMO_DEVICE "0000:03:00.0"

/* One payload serves all four, and each format shows its own part of it. */
struct demo_payload {
	uint16_t common_type, common_flags;
	int32_t common_pid;
	uint64_t context, seqno;
	char ring[16], device[16];
};

/* With its text, so that a recording of the demo is a true perf.data. */
struct record_format *demo_format_create(enum demo_tracepoint tracepoint);

#endif
