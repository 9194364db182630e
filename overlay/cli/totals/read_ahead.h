/*
 * Reads, sorts and decodes a whole recording, in batches of events. That is as much work as
 * accounting for them, so for a long recording a thread does it ahead.
 */
#ifndef READ_AHEAD_H
#define READ_AHEAD_H

#include "common/event.h"
#include "input/source.h"

struct event_batch {
	struct event *events;
	size_t count, capacity;
	char **texts; /* the strings that the events point to */
	size_t text_count, text_capacity;
	enum source_step step; /* what follows: SOURCE_RECORD for another batch */
	int64_t records_read, bytes_read, bytes_total;
};

struct read_ahead;

/* Takes over `source`, which must block. Engines in events live until it is destroyed. */
struct read_ahead *read_ahead_create(struct source *source);
void read_ahead_destroy(struct read_ahead *ahead); /* only after the last batch */

/* Valid until the next call, which is only for a batch that says that another follows. */
const struct event_batch *read_ahead_next(struct read_ahead *ahead, struct error *error);

#endif
