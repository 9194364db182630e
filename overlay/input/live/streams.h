/*
 * Makes the streams of successive capture processes read as one. A record's format must last as
 * long as its source, and is announced only at the start, so later streams borrow the first one's.
 */
#ifndef LIVE_STREAMS_H
#define LIVE_STREAMS_H

#include "common/map.h"
#include "input/source.h"

struct streams {
	struct source *first, *current;
	struct map format_of_id;
	const struct record_format *note;
	int64_t horizon_ns;
	bool has_untraced_cpu; /* the current process has said so */
};

/* Goes on with the stream on `fd`, which it owns. A zeroed struct is ready for the first. */
void streams_add(struct streams *streams, int fd);
void streams_finish(struct streams *streams);

/* As source_next() on the current stream. */
enum source_step streams_next(struct streams *streams, struct record *record, struct error *error);

#endif
