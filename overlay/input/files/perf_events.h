/* The events of a perf.data: their formats, and where each field lies in their records. */
#ifndef PERF_EVENTS_H
#define PERF_EVENTS_H

#include "common/map.h"
#include "cursor.h"
#include "record_queue.h"

enum { TRACING_DATA_LIMIT = 64 << 20, RECENT_EVENT_COUNT = 256 };

#define TRACING_DATA_REFUSAL "its event formats are larger than the limit of 64 MiB"

struct perf_event {
	const struct record_format *format; /* NULL for what is no tracepoint, or has no format */
	uint64_t sample_type, read_format, config;
	/* In a sample's body: three fields, where it has them, and the end of the fixed ones. */
	uint8_t task_offset, time_offset, cpu_offset, fixed_size;
	bool is_tracepoint, has_sample_id, is_disabled, is_thinned, is_tick;
};

/* Zeroed, it is empty and ready. */
struct perf_events {
	struct perf_event **events;
	size_t count, capacity, announced_count;
	size_t tracing_data_size; /* in all, since the pipe form may bring it in parts */
	struct map event_of_id, format_of_id;
	struct recent_event {
		uint64_t id;
		const struct perf_event *event;
	} recent[RECENT_EVENT_COUNT]; /* by the low bits of the id, which perf counts up */
	uint8_t id_offset;            /* in a sample's body; the same for all events */
	bool has_formats;
	bool is_own; /* we wrote the file */
};

/* `attr` is a perf_event_attr of any size, and `ids` the u64 ids that its records carry. */
bool perf_events_add(struct perf_events *events, struct cursor attr, struct cursor ids,
		     struct error *error);

bool perf_events_add_tracing_data(struct perf_events *events, struct cursor data,
				  struct error *error);

/*
 * Gives each event added since the last call its format, and queues its RECORD_ENABLED and any
 * notes. Fails if the recording is of no use.
 */
bool perf_events_announce(struct perf_events *events, struct record_queue *queue,
			  struct error *error);

/* Fills in a RECORD_SAMPLE, but only where its event has a format. NULL if it is damaged. */
const struct perf_event *perf_events_read_sample(struct perf_events *events, const char *bytes,
						 size_t body_size, struct record *record);

/* Takes the time and CPU off the end of any other record, if they are there. */
bool perf_events_take_sample_id(const struct perf_events *events, struct cursor *body,
				struct record *record);

void perf_events_finish(struct perf_events *events);

#endif
