/* Holds the few records that a source makes at once, until it can yield them one by one. */
#ifndef RECORD_QUEUE_H
#define RECORD_QUEUE_H

#include "common/record.h"

/* A zeroed queue is empty and ready. */
struct record_queue {
	char *bytes; /* each record, then its payload */
	size_t start, end, capacity;
};

void record_queue_put(struct record_queue *queue, const struct record *record);
struct record_sink record_queue_sink(struct record_queue *queue);

void record_queue_enabled(struct record_queue *queue, const struct record_format *format);

/* Puts a note. A NULL `brief` keeps it off the panel. */
void record_queue_note(struct record_queue *queue, int64_t time_ns, const char *topic,
		       const char *brief, const char *format, ...) PRINTF_LIKE(5);

/* Puts a note that `count` records are left out, unless that is 0. */
void record_queue_damaged(struct record_queue *queue, int64_t time_ns, int64_t count);

/* Says that events may be missing in this time, unless it is empty. */
void record_queue_gap(struct record_queue *queue, int64_t since_ns, int64_t until_ns);

/* Puts a loss at `until_ns`, and the gap since `since_ns` in which it happened. */
void record_queue_loss(struct record_queue *queue, int64_t since_ns, int64_t until_ns, int32_t cpu,
		       int64_t count);

static inline bool record_queue_is_empty(const struct record_queue *queue)
{
	return queue->start == queue->end;
}

/* The queue must not be empty. The record is valid until the next is put. */
void record_queue_take(struct record_queue *queue, struct record *record);

void record_queue_finish(struct record_queue *queue);

#endif
