/* The scheduler's records of one short frame, written out by a test, and the path through them. */
#ifndef TESTS_SCHED_SCRIPT_H
#define TESTS_SCHED_SCRIPT_H

#include "overlay/capture/sched/path_finder.h"

enum { SCRIPT_CPU_COUNT = 2, SCRIPT_RING_SIZE = 64 };

/* Starts zeroed. Its times count from the frame's start. */
struct sched_script {
	struct sched_record records[SCRIPT_CPU_COUNT * SCRIPT_RING_SIZE];
	struct sched_cpu cpus[SCRIPT_CPU_COUNT];
};

void sched_script_put(struct sched_script *script, int64_t us, size_t cpu,
		      struct sched_record record);

/* Of a frame that the main thread of `pid` presents. The reply lasts until the next call. */
const struct path_reply *sched_script_path(const struct sched_script *script, int32_t pid,
					   int64_t frame_us);

#endif
