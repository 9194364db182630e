/* What the programs that watch calls write to a CPU's perf ring. perf adds the time and the task.
 */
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

struct call_sample {
	uint32_t kind;
	uint32_t thread; /* in the root pid namespace, and where a tracepoint has common_pid */
	uint32_t value;
};

#endif
