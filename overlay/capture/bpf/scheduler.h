/* Traces the scheduler into rings that this process can read with no system call. */
#ifndef CAPTURE_SCHEDULER_H
#define CAPTURE_SCHEDULER_H

#include "../sched/sched_rings.h"

struct scheduler_tracer {
	struct scheduler_bpf *program;
	struct sched_rings rings;
};

/* Returns 0 or an errno. Call scheduler_tracer_finish() whatever the result. */
int scheduler_tracer_init(struct scheduler_tracer *tracer, uint32_t caller_uid);
void scheduler_tracer_finish(struct scheduler_tracer *tracer);

#endif
