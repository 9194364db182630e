/* Writes ordered records as perf.data. */
#ifndef RECORDING_WRITER_H
#define RECORDING_WRITER_H

#include "common/perf_writer.h"

/* Every RECORD_ENABLED must come first. The header goes out with the next record. */
struct recording_writer;

struct recording_writer *recording_writer_create(struct byte_sink bytes);
struct record_sink recording_writer_sink(struct recording_writer *writer);

/* Marks the recording as complete, and frees the writer. */
void recording_writer_close(struct recording_writer *writer);

#endif
