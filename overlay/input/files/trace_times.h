/*
 * What the times of trace text and trace.dat tell, which have no rounds: how far the recording has
 * surely come, where its gaps lie, and from when on it has every CPU.
 */
#ifndef TRACE_TIMES_H
#define TRACE_TIMES_H

#include "cpu_times.h"
#include "record_queue.h"

/* A record is sorted into place if it is at most this many late. */
enum { SORTING_WINDOW = 1 << 15 };

/* Zeroed but for its queue, it is ready. */
struct trace_times {
	struct record_queue *queue;
	struct cpu_times cpus;
	int64_t window_count, window_oldest_ns, horizon_ns;
	bool infers_late_cpus; /* for trace-cmd, whose files may not say that events are missing */
	int64_t event_count, all_cpus_ns;
	struct cpu_start *starts;
	size_t start_capacity;
};

void trace_times_put_horizon(struct trace_times *times, int64_t time_ns);

/* `count` events, or 0 if nobody counted, were lost on `cpu` before its event at `time_ns`. */
void trace_times_put_loss(struct trace_times *times, int32_t cpu, int64_t time_ns, int64_t count);

/* A CPU's oldest events were overwritten, and the first that it has left is at `time_ns`. */
void trace_times_put_late_cpu(struct trace_times *times, int64_t time_ns);

void trace_times_watch_start(struct trace_times *times, int32_t cpu, int64_t time_ns);

/* For every event, whether or not it is yielded. */
static inline void trace_times_note(struct trace_times *times, int32_t cpu, int64_t time_ns)
{
	cpu_times_note(&times->cpus, cpu, time_ns);
	if (times->infers_late_cpus)
		trace_times_watch_start(times, cpu, time_ns);
}

/* For every record yielded. By the window's oldest, so one from the far future does no harm. */
static inline void trace_times_advance(struct trace_times *times, int64_t time_ns)
{
	if (!times->window_count || time_ns < times->window_oldest_ns)
		times->window_oldest_ns = time_ns;
	if (++times->window_count == SORTING_WINDOW)
		trace_times_put_horizon(times, times->window_oldest_ns);
}

void trace_times_finish(struct trace_times *times);

#endif
