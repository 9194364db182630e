/* Empties the rings into the cleaner and the queue, one by one: the overlay merges them by time. */
#ifndef CAPTURE_DRAIN_H
#define CAPTURE_DRAIN_H

#include "../bpf/call_ring.h"
#include "../send_queue.h"
#include "cleaner.h"
#include "ring.h"

struct drain {
	struct cleaner *cleaner;
	struct send_queue *queue;
	int64_t (*now_ns)(void); /* the rings' clock */
	int64_t start_ns; /* BPF programs run from when they are attached, which is earlier */
};

/* Whatever the kernel has dropped so far goes to the queue as a loss. */
void drain_rings(const struct drain *drain, struct ring **rings, size_t count);

/* False if a sample is still being written, and so no horizon may be put yet. */
bool drain_calls(struct drain *drain, struct call_ring *ring);

#endif
