/* Empties the rings, merged by time, into the cleaner and the queue. */
#ifndef CAPTURE_DRAIN_H
#define CAPTURE_DRAIN_H

#include "../send_queue.h"
#include "cleaner.h"
#include "ring.h"

struct drain {
	struct cleaner *cleaner;
	struct send_queue *queue;
	int64_t (*now_ns)(void); /* the rings' clock */
};

/*
 * Takes the records up to `until_ns`, which must have been read from the clock before this call,
 * or be INT64_MAX. Whatever the kernel has dropped so far goes to the queue as a loss.
 */
void drain_rings(const struct drain *drain, struct ring **rings, size_t count, int64_t until_ns);

#endif
