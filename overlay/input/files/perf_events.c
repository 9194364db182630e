#include "perf_events.h"

#include "common/own_events.h"
#include "common/perf_data.h"

#include <stdio.h>
#include <stdlib.h>

enum { EVENT_LIMIT = 1 << 14, ID_LIMIT = 1 << 20, WORD = sizeof(uint64_t) };

/* Each takes one word. Older headers lack PERF_FORMAT_LOST. */
enum { READ_FORMAT_LOST = 1 << 4 };
enum {
	FIELDS_BEFORE_TASK = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP,
	FIELDS_BEFORE_TIME = FIELDS_BEFORE_TASK | PERF_SAMPLE_TID,
	FIELDS_BEFORE_ID = FIELDS_BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
	FIELDS_BEFORE_CPU = FIELDS_BEFORE_ID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID,
	FIXED_FIELDS = FIELDS_BEFORE_CPU | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
	SAMPLE_ID_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
};

static uint8_t size_of(uint64_t present, uint64_t fields)
{
	return (uint8_t)(WORD * __builtin_popcountll(present & fields));
}

static struct perf_event *create_event(struct cursor bytes)
{
	struct perf_event_attr attr = { 0 };
	struct perf_event *event = allocate(1, sizeof(*event));

	memcpy(&attr, bytes.at, bytes.left < sizeof(attr) ? bytes.left : sizeof(attr));
	*event = (struct perf_event){
		.sample_type = attr.sample_type,
		.read_format = attr.read_format,
		.config = attr.config,
		.task_offset = size_of(attr.sample_type, FIELDS_BEFORE_TASK),
		.time_offset = size_of(attr.sample_type, FIELDS_BEFORE_TIME),
		.cpu_offset = size_of(attr.sample_type, FIELDS_BEFORE_CPU),
		.fixed_size = size_of(attr.sample_type, FIXED_FIELDS),
		.is_tracepoint = attr.type == PERF_TYPE_TRACEPOINT,
		.has_sample_id = attr.sample_id_all,
		.is_disabled = attr.disabled,
		/* With PERIOD in its samples, the kernel gives every hit of a fixed period. */
		.is_thinned = attr.freq ||
			      (attr.sample_period > 1 && !(attr.sample_type & PERF_SAMPLE_PERIOD)),
	};
	return event;
}

bool perf_events_add(struct perf_events *events, struct cursor attr, struct cursor ids,
		     struct error *error)
{
	if (attr.left < PERF_ATTR_SIZE_VER0)
		return error_set(error, "its list of events is damaged");
	if (events->count == EVENT_LIMIT || events->event_of_id.count + ids.left / WORD > ID_LIMIT)
		return error_set(error,
				 "it lists more events than the limit of %d, or %d on all "
				 "CPUs together",
				 EVENT_LIMIT, ID_LIMIT);

	struct perf_event *event = create_event(attr);

	if (!events->count && !(event->sample_type & PERF_SAMPLE_IDENTIFIER))
		events->id_offset = size_of(event->sample_type, FIELDS_BEFORE_ID);
	events->events =
		grow_array(events->events, &events->capacity, events->count + 1, sizeof(void *));
	events->events[events->count++] = event;
	while (ids.left >= WORD)
		map_put(&events->event_of_id, cursor_u64(&ids), event);
	return true;
}

static void skip_sized_text(struct cursor *data)
{
	cursor_take(data, cursor_u64(data));
}

static bool add_format(struct perf_events *events, const char *system, struct cursor *data,
		       struct error *error)
{
	uint64_t size = cursor_u64(data);
	const char *text = cursor_take(data, size);

	if (!text)
		return true;
	if (events->format_of_id.count == EVENT_LIMIT)
		return error_set(error, "it has more formats than the limit of %d", EVENT_LIMIT);

	struct record_format *format = record_format_parse(system, text, (size_t)size, error);

	/* Its events are noted as unreadable, and the others are still of use. */
	if (!format)
		return size <= FORMAT_TEXT_LIMIT;
	events->is_own |= own_event_is_tick(format);
	if (map_get(&events->format_of_id, format->id))
		record_format_destroy(format);
	else
		map_put(&events->format_of_id, format->id, format);
	return true;
}

bool perf_events_add_tracing_data(struct perf_events *events, struct cursor data,
				  struct error *error)
{
	events->tracing_data_size += data.left;
	if (events->tracing_data_size > TRACING_DATA_LIMIT)
		return error_set(error, TRACING_DATA_REFUSAL);

	const char *magic = cursor_take(&data, strlen(TRACING_DATA_MAGIC));

	if (!magic || memcmp(magic, TRACING_DATA_MAGIC, strlen(TRACING_DATA_MAGIC)) != 0)
		return error_set(error, "its event formats are damaged");
	cursor_string(&data);  /* the version */
	cursor_take(&data, 6); /* byte order, size of a long, page size */
	for (int i = 0; i < 2; i++) {
		cursor_string(&data); /* "header_page", then "header_event" */
		skip_sized_text(&data);
	}
	for (uint32_t count = cursor_u32(&data); count && !data.has_overrun; count--)
		skip_sized_text(&data); /* ftrace's own formats */
	for (uint32_t systems = cursor_u32(&data); systems && !data.has_overrun; systems--) {
		char system[NAME_SIZE];

		snprintf(system, sizeof(system), "%s", cursor_string(&data));
		for (uint32_t count = cursor_u32(&data); count && !data.has_overrun; count--) {
			if (!add_format(events, system, &data, error))
				return false;
		}
	}
	events->has_formats = true;
	return !data.has_overrun || error_set(error, "its event formats are damaged");
}

/* Why an event's samples cannot be read, or NULL. */
static const char *fault_of(const struct perf_events *events, const struct perf_event *event)
{
	if (!(event->sample_type & PERF_SAMPLE_RAW))
		return "no raw samples: record again with `perf record -R`";
	if (!(event->sample_type & PERF_SAMPLE_TIME))
		return "no times: record again with `perf record -T`";
	if (events->count > 1 && !(event->sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)))
		return "no ids to tell events apart: record again with `perf record "
		       "--sample-identifier`";
	if (!map_get(&events->format_of_id, event->config))
		return "no readable format: the file is damaged";
	return NULL;
}

static void enable(struct perf_event *event, struct map *enabled, struct record_queue *queue)
{
	const struct record_format *format = event->format;

	event->is_tick = own_event_is_tick(format);
	/* Our files describe all of our own events, whether or not they could happen. */
	if (event->is_disabled && strcmp(format->system, OWN_EVENT_SYSTEM) == 0)
		return;
	if (event->is_thinned)
		record_queue_note(queue, 0, "thinned", "only some events were recorded",
				  "perf kept only some hits of %s, so counts and totals are too "
				  "low. Record again without -F and -c.",
				  format->name);
	if (map_get(enabled, format->id)) {
		record_queue_note(queue, 0, "recorded-twice", "an event was recorded twice",
				  "%s was recorded twice, so its hits may count double. Give perf "
				  "record each event once.",
				  format->name);
		return;
	}
	map_put(enabled, format->id, event);
	record_queue_enabled(queue, format);
}

bool perf_events_announce(struct perf_events *events, struct record_queue *queue,
			  struct error *error)
{
	bool has_tracepoints = events->announced_count, is_of_use = has_tracepoints;
	const char *first_fault = NULL;
	struct map enabled = { 0 };

	while (events->announced_count < events->count) {
		struct perf_event *event = events->events[events->announced_count++];
		const char *fault = event->is_tracepoint ? fault_of(events, event) : NULL;

		has_tracepoints |= event->is_tracepoint;
		if (event->is_tracepoint && !fault) {
			event->format = map_get(&events->format_of_id, event->config);
			enable(event, &enabled, queue);
			is_of_use = true;
		}
		first_fault = first_fault ? first_fault : fault;
	}
	map_finish(&enabled);
	if (!has_tracepoints)
		return error_set(error,
				 "it holds no tracepoints. Record with `gpu-overlay record`, "
				 "or give `perf record -a` the GPU's events with -e");
	if (!events->has_formats)
		return error_set(error, "it holds no event formats, so its samples cannot be read");
	if (!is_of_use)
		return error_set(error, "its tracepoints have %s", first_fault);
	if (first_fault)
		record_queue_note(queue, 0, "unreadable-events", "some events cannot be read",
				  "Some tracepoints are left out, because they have %s.",
				  first_fault);
	return true;
}

static inline void skip_counter_values(struct cursor *body, uint64_t read_format)
{
	uint64_t count = read_format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;

	cursor_take(body, size_of(read_format,
				  PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	cursor_skip_items(body, count,
			  WORD + size_of(read_format, PERF_FORMAT_ID | READ_FORMAT_LOST));
}

static inline int32_t load_id(const char *bytes)
{
	int32_t id = (int32_t)load_u32(bytes);

	return id < 0 ? ID_UNKNOWN : id;
}

static inline const struct perf_event *event_of_sample(struct perf_events *events,
						       struct cursor body)
{
	if (events->count == 1)
		return events->events[0];
	if (body.left < (size_t)events->id_offset + WORD)
		return NULL;

	uint64_t id = load_u64(body.at + events->id_offset);
	struct recent_event *recent = &events->recent[id % RECENT_EVENT_COUNT];

	if (recent->id != id || !recent->event)
		*recent = (struct recent_event){ id, map_get(&events->event_of_id, id) };
	return recent->event;
}

const struct perf_event *perf_events_read_sample(struct perf_events *events, const char *bytes,
						 size_t body_size, struct record *record)
{
	enum { COMMON_PID_OFFSET = 4 };
	struct cursor body = { .at = bytes, .left = body_size };
	const struct perf_event *event = event_of_sample(events, body);

	if (!event || !event->format)
		return event;

	const char *fixed = cursor_take(&body, event->fixed_size);

	if (event->sample_type & PERF_SAMPLE_READ)
		skip_counter_values(&body, event->read_format);
	if (event->sample_type & PERF_SAMPLE_CALLCHAIN)
		cursor_skip_items(&body, cursor_u64(&body), WORD);

	uint32_t size = cursor_u32(&body);
	const char *payload = cursor_take(&body, size);

	if (body.has_overrun || !fixed || load_u64(fixed + event->time_offset) >= RECORD_TIME_LIMIT)
		return NULL;
	*record = (struct record){ .kind = RECORD_SAMPLE,
				   .time_ns = (int64_t)load_u64(fixed + event->time_offset),
				   .format = event->format,
				   .data = payload,
				   .size = size,
				   .pid = ID_UNKNOWN,
				   .tid = ID_UNKNOWN,
				   .cpu = ID_UNKNOWN };
	if (event->sample_type & PERF_SAMPLE_CPU)
		record->cpu = load_id(fixed + event->cpu_offset);
	if (event->sample_type & PERF_SAMPLE_TID) {
		record->pid = load_id(fixed + event->task_offset);
		record->tid = load_id(fixed + event->task_offset + sizeof(int32_t));
	} else if (size >= COMMON_PID_OFFSET + sizeof(int32_t)) {
		record->tid = load_id(payload + COMMON_PID_OFFSET);
	}
	return event;
}

bool perf_events_take_sample_id(const struct perf_events *events, struct cursor *body,
				struct record *record)
{
	const struct perf_event *event = events->events[0];

	if (!event->has_sample_id)
		return true;
	/* Without an identifier, perf requires one layout of all events. */
	if ((event->sample_type & PERF_SAMPLE_IDENTIFIER) && body->left >= WORD) {
		const struct perf_event *owner =
			map_get(&events->event_of_id, load_u64(body->at + body->left - WORD));

		event = owner ? owner : event;
	}

	uint64_t present = event->sample_type;
	size_t size = size_of(present, SAMPLE_ID_FIELDS);

	if (body->left < size)
		return false;
	body->left -= size;

	struct cursor id = { .at = body->at + body->left, .left = size };

	if (present & PERF_SAMPLE_TID) {
		record->pid = (int32_t)cursor_u32(&id);
		record->tid = (int32_t)cursor_u32(&id);
	}
	if (present & PERF_SAMPLE_TIME)
		record->time_ns = (int64_t)cursor_u64(&id);
	cursor_take(&id, size_of(present, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
	if (present & PERF_SAMPLE_CPU)
		record->cpu = load_id(id.at);
	return record->time_ns >= 0 && record->time_ns < RECORD_TIME_LIMIT;
}

void perf_events_finish(struct perf_events *events)
{
	for (size_t i = 0; i < events->count; i++)
		free(events->events[i]);
	free(events->events);
	for (size_t i = 0; i < events->format_of_id.capacity; i++)
		record_format_destroy(events->format_of_id.slots[i].value);
	map_finish(&events->format_of_id);
	map_finish(&events->event_of_id);
}
