/*
 * The way out: records become perf.data's pipe form and wait in a bounded queue for a reader that
 * is never waited for. Every loss, here or before, is told before a horizon passes it.
 */
#ifndef CAPTURE_SPOOL_H
#define CAPTURE_SPOOL_H

#include "common/record.h"

struct spool;

/* `fd` must not block. `capacity` is at least 256 KiB, and takes memory only as it fills. */
struct spool *spool_create(int fd, size_t capacity, const struct record_format *const *formats,
			   size_t format_count);
void spool_destroy(struct spool *spool);

/* Queues each record, or counts it as lost. */
struct record_sink spool_sink(struct spool *spool);

/* `count` events were lost between these times; 0 if nobody counted them. */
void spool_lose(struct spool *spool, int64_t from_ns, int64_t until_ns, int64_t count);

/* Tells the losses so far, then the horizon. With the queue full, both wait for a later call. */
void spool_put_horizon(struct spool *spool, int64_t time_ns);

/* The same, full or not, past everything that was put. Nothing may follow. */
void spool_put_end(struct spool *spool, int64_t time_ns);

/* Writes what the reader will take now. False once it has gone. */
bool spool_flush(struct spool *spool);

bool spool_is_empty(const struct spool *spool);

#endif
