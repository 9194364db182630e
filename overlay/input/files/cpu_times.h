/* How far a recording has come, on each CPU. Events lost on one date from after its newest. */
#ifndef CPU_TIMES_H
#define CPU_TIMES_H

#include "common/base.h"

#include <stdlib.h>

/* The kernel's own limit. A higher number counts as unknown. */
enum { CPU_LIMIT = 8192 };

/* Zeroed, it is ready. */
struct cpu_times {
	int64_t first_ns, newest_ns;
	int64_t *newest_ns_on_cpu;
	size_t capacity;
};

static inline void cpu_times_note(struct cpu_times *times, int32_t cpu, int64_t time_ns)
{
	size_t index = (size_t)cpu;

	if (!times->first_ns)
		times->first_ns = time_ns;
	times->newest_ns = max_i64(times->newest_ns, time_ns);
	if (index >= CPU_LIMIT)
		return;
	if (index >= times->capacity)
		times->newest_ns_on_cpu = grow_array(times->newest_ns_on_cpu, &times->capacity,
						     index + 1, sizeof(int64_t));
	times->newest_ns_on_cpu[index] = max_i64(times->newest_ns_on_cpu[index], time_ns);
}

static inline bool cpu_times_has_seen(const struct cpu_times *times, int32_t cpu)
{
	return (size_t)cpu < times->capacity && times->newest_ns_on_cpu[cpu];
}

/* The start of the recording for a CPU not yet seen, and INT64_MAX before that. */
static inline int64_t cpu_times_newest(const struct cpu_times *times, int32_t cpu)
{
	if (cpu_times_has_seen(times, cpu))
		return times->newest_ns_on_cpu[cpu];
	return times->first_ns ? times->first_ns : INT64_MAX;
}

static inline void cpu_times_finish(struct cpu_times *times)
{
	free(times->newest_ns_on_cpu);
}

#endif
