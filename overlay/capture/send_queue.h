/*
 * Records become perf.data's pipe form and wait in a bounded queue for a reader that
 * is never waited for. Every loss, here or before, is told before a horizon passes it.
 */
#ifndef CAPTURE_SEND_QUEUE_H
#define CAPTURE_SEND_QUEUE_H

#include "common/record.h"

struct send_queue;

/* `fd` must not block. `capacity` is at least 256 KiB, and takes memory only as it fills. */
struct send_queue *send_queue_create(int fd, size_t capacity,
				     const struct record_format *const *formats,
				     size_t format_count);
void send_queue_destroy(struct send_queue *queue);

/* Queues each record, or counts it as lost. */
struct record_sink send_queue_sink(struct send_queue *queue);

/* `count` events were lost between these times; 0 if nobody counted them. */
void send_queue_lose(struct send_queue *queue, int64_t from_ns, int64_t until_ns, int64_t count);

/* Tells the losses so far, then the horizon. With the queue full, both wait for a later call. */
void send_queue_put_horizon(struct send_queue *queue, int64_t time_ns);

/* The same, full or not, past everything that was put. Nothing may follow. */
void send_queue_put_end(struct send_queue *queue, int64_t time_ns);

/* Writes what the reader will take now. False once it has gone. */
bool send_queue_flush(struct send_queue *queue);

bool send_queue_is_empty(const struct send_queue *queue);

#endif
