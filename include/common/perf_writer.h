/* Writes records in perf.data's pipe form, which is whole up to wherever it is cut. */
#ifndef PERF_WRITER_H
#define PERF_WRITER_H

#include "common/record.h"

/* Takes the bytes of one or more whole records. */
struct byte_sink {
	void (*write)(void *context, const void *bytes, size_t size);
	void *context;
};

struct perf_writer;

/*
 * Writes the header at once, for these formats (each with its `text`) and all of our own. Only
 * those in `formats` read back as RECORD_ENABLED.
 */
struct perf_writer *perf_writer_create(const struct record_format *const *formats, size_t count,
				       struct byte_sink sink);
void perf_writer_destroy(struct perf_writer *writer);

/*
 * A sample's format is matched by its id; one that the header lacks is written as lost. A
 * RECORD_HORIZON becomes a `tick`, unless it follows its own, and every `tick` ends a round.
 * RECORD_ENABLED writes nothing, since the header said it.
 */
void perf_writer_put(struct perf_writer *writer, const struct record *record);

/* Marks the recording as whole. Without this, it reads back with a note that it was cut off. */
void perf_writer_finish(struct perf_writer *writer);

#endif
