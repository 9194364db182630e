/*
 * The timeline of every thread over a span of time. The records stand in order of time, and each
 * links back to the one before it of the same thread, and says what that thread did in between.
 */
#ifndef CAPTURE_TIMELINES_H
#define CAPTURE_TIMELINES_H

#include "common/map.h"
#include "sched_rings.h"

enum activity { ACTIVITY_UNKNOWN, ACTIVITY_RUNNING, ACTIVITY_READY, ACTIVITY_ASLEEP };

/* A record is a moment in the life of two threads. A moment is its index times two, plus this. */
enum role { ROLE_CURRENT, ROLE_OTHER };

#define NO_ENTRY UINT32_MAX

struct entry {
	struct sched_record record;
	uint32_t earlier[2];     /* by role: the thread's moment before this one, or NO_ENTRY */
	uint32_t earlier_switch; /* the entry of the switch before, on the CPU that `other` waited
				    for */
	uint16_t cpu;
	uint8_t until_now[2]; /* by role: enum activity */
	bool is_next_switch_lost;
};

struct timeline {
	int32_t pid;
	uint32_t latest;        /* moment */
	enum activity activity; /* since then */
	bool was_woken_on_cpu;
};

struct cpu_timeline {
	uint32_t latest_switch;
	bool has_first;
	struct sched_task first; /* that held it before its first switch */
};

enum { KEPT_PID_LIMIT = 16 };

struct timelines {
	int32_t game_pid;
	int64_t from_ns, until_ns; /* the span that it is whole for */
	struct entry *entries;
	size_t count, capacity, limit;
	struct timeline *threads;
	size_t thread_count, thread_capacity;
	struct map by_tid;
	struct cpu_timeline *cpus;
	uint32_t cpu_count;
	bool is_callers; /* the game was seen to be the caller's */

	/* To stay within the limit, only these processes' records were kept before this time. */
	int64_t thinned_until_ns;
	int32_t kept_pids[KEPT_PID_LIMIT];
	size_t kept_pid_count;
};

/* `limit` is in records. */
void timelines_init(struct timelines *timelines, uint32_t cpu_count, size_t limit);
void timelines_finish(struct timelines *timelines);

/* Empties it, to begin at `from_ns`. */
void timelines_restart(struct timelines *timelines, int32_t game_pid, int64_t from_ns);

/* Reads on to `until_ns`. What the rings no longer hold moves `from_ns` on. */
void timelines_extend(struct timelines *timelines, const struct sched_rings *rings,
		      int64_t until_ns);

const struct timeline *timelines_find(const struct timelines *timelines, int32_t tid); /* or NULL */

/* From when the timelines of this process are whole. */
int64_t timelines_whole_from(const struct timelines *timelines, int32_t pid);

static inline const struct entry *entry_of(const struct timelines *timelines, uint32_t moment)
{
	return &timelines->entries[moment / 2];
}

static inline int64_t time_of(const struct timelines *timelines, uint32_t moment)
{
	return moment == NO_ENTRY ? INT64_MIN : entry_of(timelines, moment)->record.time_ns;
}

/* An interrupt runs on whichever task it finds, and that task is not the waker. */
static inline bool has_waker(const struct sched_record *wake)
{
	return !(wake->flags & (SCHED_BY_INTERRUPT | SCHED_BY_TIMER | SCHED_BY_FENCE));
}

#endif
