/* The ioctls that wait for the GPU and fire no tracepoint. BPF programs include this too. */
#ifndef WAIT_CALL_H
#define WAIT_CALL_H

#include <stdint.h>

/* Stored in recordings: only ever add to the end. */
enum wait_call {
	WAIT_CALL_SYNCOBJ,
	WAIT_CALL_SYNCOBJ_TIMELINE,
	WAIT_CALL_USER_FENCE,
	WAIT_CALL_COUNT,
};

/* -1 for no wait. A command holds its struct's size, which follows the caller's headers. */
static inline int wait_call_of(uint32_t command)
{
	switch (command) {
	case 0xc02064c3:
	case 0xc02864c3:
		return WAIT_CALL_SYNCOBJ;
	case 0xc02864ca:
	case 0xc03064ca:
		return WAIT_CALL_SYNCOBJ_TIMELINE;
	case 0xc048644a:
		return WAIT_CALL_USER_FENCE;
	default:
		return -1;
	}
}

#endif
