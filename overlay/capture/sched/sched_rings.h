/* Reads a span of time from the scheduler's rings, which the kernel goes on overwriting. */
#ifndef CAPTURE_SCHED_RINGS_H
#define CAPTURE_SCHED_RINGS_H

#include "../bpf/sched_record.h"
#include "common/base.h"

struct sched_rings {
	const struct sched_record *records; /* the rings, end to end */
	const struct sched_cpu *cpus;
	uint32_t cpu_count, size; /* of each ring, in records; a power of two */
	int64_t start_ns;         /* when tracing began */
};

struct sched_sink {
	void (*put)(void *context, uint32_t cpu, const struct sched_record *record);
	void *context;
};

/* The time from which every ring still has all of its records. */
int64_t sched_rings_complete_from(const struct sched_rings *rings);

/*
 * Gives the records from `from_ns` up to but not including `until_ns`, in order of time. False if
 * any was overwritten meanwhile.
 */
bool sched_rings_read(const struct sched_rings *rings, int64_t from_ns, int64_t until_ns,
		      struct sched_sink sink);

#endif
