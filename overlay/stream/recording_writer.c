#include "stream/flight_recorder.h"

#include <stdlib.h>

struct recording {
	struct byte_sink bytes;
	struct perf_writer *writer; /* NULL until all formats are known */
	const struct record_format **formats;
	size_t format_count, format_capacity;
};

static void add_format(struct recording *recording, const struct record_format *format)
{
	recording->formats =
		grow_array(recording->formats, &recording->format_capacity,
			   recording->format_count + 1, sizeof(struct record_format *));
	recording->formats[recording->format_count++] = format;
}

static void put(void *context, const struct record *record)
{
	struct recording *recording = context;

	if (record->kind == RECORD_ENABLED) {
		add_format(recording, record->format);
		return;
	}
	if (!recording->writer)
		recording->writer = perf_writer_create(recording->formats, recording->format_count,
						       recording->bytes);
	perf_writer_put(recording->writer, record);
}

struct recording *recording_create(struct byte_sink bytes)
{
	struct recording *recording = allocate(1, sizeof(*recording));

	recording->bytes = bytes;
	return recording;
}

void recording_close(struct recording *recording)
{
	if (recording->writer) {
		perf_writer_finish(recording->writer);
		perf_writer_destroy(recording->writer);
	}
	free(recording->formats);
	free(recording);
}

struct record_sink recording_sink(struct recording *recording)
{
	return (struct record_sink){ put, recording };
}
