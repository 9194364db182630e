#include "record_queue.h"

#include "common/own_events.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void record_queue_put(struct record_queue *queue, const struct record *record)
{
	if (record_queue_is_empty(queue))
		queue->start = queue->end = 0;

	size_t end = queue->end + sizeof(*record) + record->size;

	queue->bytes = grow_array(queue->bytes, &queue->capacity, end, 1);
	memcpy(queue->bytes + queue->end, record, sizeof(*record));
	if (record->size)
		memcpy(queue->bytes + end - record->size, record->data, record->size);
	queue->end = end;
}

static void put_from_sink(void *queue, const struct record *record)
{
	record_queue_put(queue, record);
}

struct record_sink record_queue_sink(struct record_queue *queue)
{
	return (struct record_sink){ put_from_sink, queue };
}

void record_queue_enabled(struct record_queue *queue, const struct record_format *format)
{
	record_queue_put(queue, &(struct record){ .kind = RECORD_ENABLED,
						  .format = format,
						  .pid = ID_UNKNOWN,
						  .tid = ID_UNKNOWN,
						  .cpu = ID_UNKNOWN });
}

void record_queue_note(struct record_queue *queue, int64_t time_ns, const char *topic,
		       const char *brief, const char *format, ...)
{
	struct record_sink sink = record_queue_sink(queue);
	char text[OWN_STRING_LIMIT];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	own_note_put(&sink, time_ns, topic, brief, text);
}

void record_queue_damaged(struct record_queue *queue, int64_t time_ns, int64_t count)
{
	if (count)
		record_queue_note(queue, time_ns, "damaged", "recording is damaged",
				  "The recording is damaged: %" PRId64
				  " of its records are left out.",
				  count);
}

void record_queue_gap(struct record_queue *queue, int64_t since_ns, int64_t until_ns)
{
	struct record_sink sink = record_queue_sink(queue);

	if (since_ns < until_ns)
		own_event_put(&sink, &(struct event){ .kind = EVENT_GAP,
						      .time_ns = since_ns,
						      .gap_until_ns = until_ns });
}

void record_queue_loss(struct record_queue *queue, int64_t since_ns, int64_t until_ns, int32_t cpu,
		       int64_t count)
{
	record_queue_gap(queue, since_ns, until_ns);
	record_queue_put(queue, &(struct record){ .kind = RECORD_LOST,
						  .time_ns = until_ns,
						  .pid = ID_UNKNOWN,
						  .tid = ID_UNKNOWN,
						  .cpu = cpu,
						  .lost = count });
}

void record_queue_take(struct record_queue *queue, struct record *record)
{
	memcpy(record, queue->bytes + queue->start, sizeof(*record));
	record->data = queue->bytes + queue->start + sizeof(*record);
	queue->start += sizeof(*record) + record->size;
}

void record_queue_finish(struct record_queue *queue)
{
	free(queue->bytes);
	*queue = (struct record_queue){ 0 };
}
