/* The calls that no tracepoint shows, and BPF does: sync object waits, and games' presents. */
#ifndef CAPTURE_CALLS_H
#define CAPTURE_CALLS_H

#include "../send_queue.h"
#include "call_watch.h"
#include "common/capture_protocol.h"

struct calls {
	struct call_ring ring;
	struct call_watch waits, presents;
	int64_t checked_ns; /* for misses */
	uint64_t missed_writes;
};

/* Attaches what this kernel allows, and says in the reply what that is. */
void calls_init(struct calls *calls, const struct capture_request *request, size_t ring_size,
		struct capture_reply *reply);
void calls_finish(struct calls *calls);

/* Puts at the start of the stream how waits are caught. */
void calls_announce(const struct record_sink *sink, const struct capture_reply *reply);

/* Tells of the calls that the kernel has kept from our programs. Call it before each horizon. */
void calls_tell_misses(struct calls *calls, struct send_queue *queue);

#endif
