#include "trace_times.h"

#include "common/own_events.h"
#include "common/text.h"

enum { EVENTS_TO_JUDGE = 1000 };

struct cpu_start {
	int64_t first_ns, count;
	int64_t events_before; /* on all CPUs */
};

void trace_times_put_horizon(struct trace_times *times, int64_t time_ns)
{
	times->horizon_ns = max_i64(times->horizon_ns, time_ns);
	times->window_count = 0;
	record_queue_put(times->queue,
			 &(struct record){ .kind = RECORD_HORIZON, .time_ns = time_ns });
}

static void put_all_cpus(struct trace_times *times, int64_t time_ns, const char *cause)
{
	struct record_sink sink = record_queue_sink(times->queue);
	int64_t first_ns = times->cpus.first_ns;

	if (!first_ns || time_ns <= max_i64(first_ns, times->all_cpus_ns))
		return;
	times->all_cpus_ns = time_ns;
	own_event_put(&sink, &(struct event){ .kind = EVENT_ALL_CPUS,
					      .time_ns = max_i64(time_ns, times->horizon_ns) });
	record_queue_note(times->queue, max_i64(time_ns, times->horizon_ns), "cpu-starts",
			  "CPUs start at different times",
			  "The CPUs start at different times, up to %s apart, %s their oldest "
			  "events were overwritten. Counts cover the whole recording; rates come "
			  "from the common window at its end.",
			  format_duration(time_ns - first_ns).text, cause);
}

static int64_t gap_start(const struct trace_times *times, int32_t cpu)
{
	return max_i64(cpu_times_newest(&times->cpus, cpu), times->horizon_ns);
}

void trace_times_put_late_cpu(struct trace_times *times, int64_t time_ns)
{
	record_queue_gap(times->queue, gap_start(times, ID_UNKNOWN), time_ns);
	put_all_cpus(times, time_ns, "because");
}

void trace_times_put_loss(struct trace_times *times, int32_t cpu, int64_t time_ns, int64_t count)
{
	record_queue_loss(times->queue, gap_start(times, cpu), time_ns, cpu, count);
	if (times->infers_late_cpus && cpu != ID_UNKNOWN && !cpu_times_has_seen(&times->cpus, cpu))
		put_all_cpus(times, time_ns, "because");
}

/*
 * A CPU was cut short if it is busy from its first event on, after a long silence. So is one that
 * a busy thread has just moved to, but then the machine as a whole is no busier than before.
 */
static bool was_cut_short(const struct trace_times *times, const struct cpu_start *start,
			  int64_t time_ns)
{
	int64_t silent_ns = start->first_ns - times->cpus.first_ns;
	int64_t busy_ns = time_ns - start->first_ns;
	int64_t events_since = times->event_count - start->events_before;

	return silent_ns >= NS_PER_S && silent_ns > busy_ns &&
	       (double)events_since * (double)silent_ns >
		       1.5 * (double)start->events_before * (double)busy_ns;
}

void trace_times_watch_start(struct trace_times *times, int32_t cpu, int64_t time_ns)
{
	size_t index = (size_t)cpu;

	times->event_count++;
	if (index >= CPU_LIMIT)
		return;
	if (index >= times->start_capacity)
		times->starts = grow_array(times->starts, &times->start_capacity, index + 1,
					   sizeof(*times->starts));

	struct cpu_start *start = &times->starts[index];

	if (!start->count++) {
		start->first_ns = time_ns;
		start->events_before = times->event_count;
	} else if (start->count == EVENTS_TO_JUDGE && was_cut_short(times, start, time_ns)) {
		put_all_cpus(times, start->first_ns, "most likely because");
	}
}

void trace_times_finish(struct trace_times *times)
{
	cpu_times_finish(&times->cpus);
	free(times->starts);
}
