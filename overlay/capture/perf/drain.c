#include "drain.h"

#include <string.h>

struct sample_start {
	struct perf_event_header header;
	uint64_t id;
	int32_t pid, tid;
	int64_t time_ns;
};

/* Ends every record that is no sample. */
struct trailer {
	int32_t pid, tid;
	int64_t time_ns;
	uint64_t id;
};

struct comm_start {
	struct perf_event_header header;
	int32_t pid, tid;
};

struct task_record {
	struct perf_event_header header;
	int32_t pid, parent_pid, tid, parent_tid;
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

enum { THREAD_NAME_LIMIT = 16, SMALLEST_RECORD = 32 };

_Static_assert(sizeof(struct sample_start) == SMALLEST_RECORD &&
		       sizeof(struct perf_event_header) + sizeof(struct trailer) == SMALLEST_RECORD,
	       "any record of this size has a time");

static struct perf_event_header header_of(const struct ring *ring)
{
	struct perf_event_header header;

	memcpy(&header, ring->next, sizeof(header));
	return header;
}

/* False if the ring has nothing more for this pass. */
static bool look_ahead(struct ring *ring)
{
	int64_t time_ns = 0;

	ring->next = ring_reader_peek(&ring->reader, &ring->next_size);
	if (ring->next && ring->next_size >= SMALLEST_RECORD) {
		size_t offset = header_of(ring).type == PERF_RECORD_SAMPLE
					? offsetof(struct sample_start, time_ns)
					: ring->next_size - sizeof(struct trailer) +
						  offsetof(struct trailer, time_ns);

		memcpy(&time_ns, ring->next + offset, sizeof(time_ns));
	}
	if (time_ns < 0 || time_ns >= RECORD_TIME_LIMIT)
		time_ns = 0;
	ring->next_ns = time_ns;
	return ring->next != NULL;
}

/* Copies the start of a record that is no sample. False if it is too short for that. */
static bool read_start(const struct ring *ring, void *start, size_t size)
{
	if (ring->next_size < size + sizeof(struct trailer))
		return false;
	memcpy(start, ring->next, size);
	return true;
}

static bool take_sample(const struct drain *drain, const struct ring *ring)
{
	struct sample_start start;
	struct hit hit = { .time_ns = ring->next_ns, .cpu = ring->cpu };
	size_t payload_offset = sizeof(start) + sizeof(hit.size), event = 0;

	if (ring->next_size < payload_offset)
		return false;
	memcpy(&start, ring->next, sizeof(start));
	memcpy(&hit.size, ring->next + sizeof(start), sizeof(hit.size));
	while (event < ring->event_count && ring->events[event].id != start.id)
		event++;
	if (event == ring->event_count || hit.size > ring->next_size - payload_offset)
		return false;
	hit.index = ring->events[event].index;
	hit.pid = start.pid;
	hit.tid = start.tid;
	hit.payload = ring->next + payload_offset;
	return cleaner_put(drain->cleaner, &hit);
}

static void put_record(const struct drain *drain, const struct ring *ring, struct record *record)
{
	struct record_sink sink = send_queue_sink(drain->queue);

	record->time_ns = ring->next_ns;
	record->cpu = ring->cpu;
	sink.put(sink.context, record);
}

static bool take_comm(const struct drain *drain, const struct ring *ring)
{
	struct comm_start start;

	if (!read_start(ring, &start, sizeof(start)))
		return false;

	const char *name = (const char *)ring->next + sizeof(start);
	size_t room = ring->next_size - sizeof(start) - sizeof(struct trailer);
	size_t size = strnlen(name, room < THREAD_NAME_LIMIT ? room : THREAD_NAME_LIMIT);
	bool is_exec = (start.header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;

	put_record(drain, ring,
		   &(struct record){ .kind = is_exec ? RECORD_EXEC : RECORD_COMM,
				     .pid = start.pid,
				     .tid = start.tid,
				     .data = name,
				     .size = (uint32_t)size });
	return true;
}

static bool take_task(const struct drain *drain, const struct ring *ring, enum record_kind kind)
{
	struct task_record task;

	if (!read_start(ring, &task, sizeof(task)))
		return false;
	put_record(drain, ring,
		   &(struct record){ .kind = kind,
				     .pid = task.pid,
				     .tid = task.tid,
				     .parent = { task.parent_pid, task.parent_tid } });
	return true;
}

/* The kernel's counters and its LOST records tell of the same drops: each is told once. */
static void tell_lost(const struct drain *drain, struct ring *ring, uint64_t total,
		      int64_t until_ns)
{
	if (total <= ring->lost_told)
		return;
	send_queue_lose(drain->queue, ring->last_ns, until_ns,
			(int64_t)((total - ring->lost_told) & INT64_MAX));
	ring->lost_told = total;
}

static bool take_lost(const struct drain *drain, struct ring *ring)
{
	struct lost_record lost;

	if (!read_start(ring, &lost, sizeof(lost)))
		return false;
	ring->lost_in_records += lost.count;
	tell_lost(drain, ring, ring->lost_in_records, ring->next_ns);
	return true;
}

/* False if the record cannot be read. */
static bool take(const struct drain *drain, struct ring *ring)
{
	switch (header_of(ring).type) {
	case PERF_RECORD_SAMPLE:
		return take_sample(drain, ring);
	case PERF_RECORD_COMM:
		return take_comm(drain, ring);
	case PERF_RECORD_FORK:
		return take_task(drain, ring, RECORD_FORK);
	case PERF_RECORD_EXIT:
		return take_task(drain, ring, RECORD_EXIT);
	case PERF_RECORD_LOST:
		return take_lost(drain, ring);
	case PERF_RECORD_THROTTLE:
		send_queue_lose(drain->queue, ring->next_ns, drain->now_ns(), 0);
		return true;
	default:
		return true;
	}
}

/* A LOST record comes only with the next event that fits, which may be never. */
static void finish_ring(const struct drain *drain, struct ring *ring)
{
	if (ring_reader_end(&ring->reader)) {
		uint64_t total = ring_count_lost(ring);

		tell_lost(drain, ring, total, drain->now_ns());
	}
	if (ring->reader.is_damaged)
		send_queue_lose(drain->queue, ring->last_ns, drain->now_ns(), 0);
	ring->reader.is_damaged = false;
}

void drain_rings(const struct drain *drain, struct ring **rings, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct ring *ring = rings[i];

		ring_reader_begin(&ring->reader);
		while (look_ahead(ring)) {
			if (!take(drain, ring))
				send_queue_lose(drain->queue, ring->next_ns, ring->next_ns, 1);
			ring->last_ns = ring->next_ns;
			ring_reader_consume(&ring->reader, ring->next_size);
		}
		finish_ring(drain, ring);
	}
}

static void take_call(void *context, const struct call_sample *sample)
{
	const struct drain *drain = context;

	if (sample->time_ns >= drain->start_ns && !cleaner_put_call(drain->cleaner, sample))
		send_queue_lose(drain->queue, sample->time_ns, sample->time_ns, 1);
}

bool drain_calls(struct drain *drain, struct call_ring *ring)
{
	return call_ring_drain(ring, take_call, drain);
}
