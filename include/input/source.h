/* Sources that are read: recordings, streams and the demo. Their records may be out of order. */
#ifndef SOURCE_H
#define SOURCE_H

#include "common/record.h"

enum source_step {
	SOURCE_RECORD,
	SOURCE_AGAIN, /* nothing yet: poll `fd`; only from a source opened not to block */
	SOURCE_END,   /* a cut-off input ends like this too, after a note */
	SOURCE_FAILED,
};

struct source;

struct source_ops {
	enum source_step (*next)(struct source *source, struct record *record, struct error *error);
	void (*destroy)(struct source *source);
};

/* The first member of every source. Callers only read it. */
struct source {
	const struct source_ops *ops;
	int fd;                          /* -1 if there is nothing to poll */
	int64_t bytes_read, bytes_total; /* for progress; the total is 0 where unknown */
};

static inline enum source_step source_next(struct source *source, struct record *record,
					   struct error *error)
{
	return source->ops->next(source, record, error);
}

static inline void source_destroy(struct source *source)
{
	if (source)
		source->ops->destroy(source);
}

/* Tells the format from the content. "-" is standard input. NULL on failure. */
struct source *source_open_recording(const char *path, bool may_block, struct error *error);

/*
 * perf.data's pipe form from `fd`, which it owns and never blocks on. Each `tick` of our own group
 * is followed by a RECORD_HORIZON at its time.
 */
struct source *source_open_perf_stream(int fd);

/* The built-in scene. It never ends and reads no clock: the caller paces it. */
struct source *source_open_demo(void);

#endif
