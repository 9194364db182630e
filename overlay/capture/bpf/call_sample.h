/* What the programs that watch calls write to their ring. */
#ifndef CAPTURE_CALL_SAMPLE_H
#define CAPTURE_CALL_SAMPLE_H

#include "common/wait_call.h"

enum call_sample_kind {
	CALL_ENTER_SYNCOBJ = WAIT_CALL_SYNCOBJ, /* each of these with the call's flags */
	CALL_ENTER_SYNCOBJ_TIMELINE = WAIT_CALL_SYNCOBJ_TIMELINE,
	CALL_ENTER_USER_FENCE = WAIT_CALL_USER_FENCE,
	CALL_RETURN = WAIT_CALL_COUNT, /* with its result */
	CALL_PRESENT_X11,              /* with the window */
	CALL_PRESENT_WAYLAND,          /* with the surface */
};

/* The reader is woken only once the ring is a quarter full. */
enum { CALL_RING_WATERMARK_DIVISOR = 4 };

struct call_sample {
	int64_t time_ns;
	uint32_t kind, value;
	int32_t pid, tid; /* in our pid namespace, and 0 outside it */
	uint32_t thread;  /* in the root one */
};

#endif
