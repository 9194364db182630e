/* Empties the lanes' rings, merged by time, into the cleaner and the spool. */
#ifndef CAPTURE_DRAIN_H
#define CAPTURE_DRAIN_H

#include "../spool.h"
#include "cleaner.h"
#include "lane.h"

struct drain {
	struct cleaner *cleaner;
	struct spool *spool;
	int64_t (*now_ns)(void); /* the rings' clock */
};

/*
 * Takes the records up to `until_ns`, which must have been read from the clock before this call,
 * or be INT64_MAX. Whatever the kernel has dropped so far goes to the spool as a loss.
 */
void drain_lanes(const struct drain *drain, struct lane **lanes, size_t count, int64_t until_ns);

#endif
