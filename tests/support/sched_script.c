#include "sched_script.h"

#define START_NS NS_PER_S

void sched_script_put(struct sched_script *script, int64_t us, size_t cpu,
		      struct sched_record record)
{
	record.time_ns = START_NS + us * NS_PER_US;
	record.flags |= SCHED_CALLERS;
	script->records[cpu * SCRIPT_RING_SIZE + script->cpus[cpu].head++] = record;
}

const struct path_reply *sched_script_path(const struct sched_script *script, int32_t pid,
					   int64_t frame_us)
{
	static struct path_reply reply;
	struct sched_rings rings = { script->records, script->cpus, SCRIPT_CPU_COUNT,
				     SCRIPT_RING_SIZE, 0 };
	struct path_query query = { .start_ns = START_NS,
				    .end_ns = START_NS + frame_us * NS_PER_US,
				    .pid = pid,
				    .tid = pid };
	struct path_finder finder;

	path_finder_init(&finder, &rings, ARRAY_LENGTH(script->records));
	path_finder_answer(&finder, &query, query.end_ns + NS_PER_S, &reply);
	path_finder_finish(&finder);
	return &reply;
}
