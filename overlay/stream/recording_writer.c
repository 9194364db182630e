#include "stream/recording_writer.h"

#include "stream/redactor.h"

#include <stdlib.h>

struct recording_writer {
	struct byte_sink bytes;
	struct redactor *redactor;
	struct perf_writer *perf; /* NULL until all formats are known */
	const struct record_format **formats;
	size_t format_count, format_capacity;
};

static void add_format(struct recording_writer *writer, const struct record_format *format)
{
	writer->formats = grow_array(writer->formats, &writer->format_capacity,
				     writer->format_count + 1, sizeof(struct record_format *));
	writer->formats[writer->format_count++] = format;
}

static void put(void *context, const struct record *record)
{
	struct recording_writer *writer = context;

	if (record->kind == RECORD_ENABLED) {
		add_format(writer, record->format);
		return;
	}
	if (!writer->perf)
		writer->perf =
			perf_writer_create(writer->formats, writer->format_count, writer->bytes);
	perf_writer_put(writer->perf, record);
}

struct recording_writer *recording_writer_create(struct byte_sink bytes)
{
	struct recording_writer *writer = allocate(1, sizeof(*writer));

	writer->bytes = bytes;
	writer->redactor = redactor_create_for_user((struct record_sink){ put, writer });
	return writer;
}

void recording_writer_close(struct recording_writer *writer)
{
	if (writer->perf) {
		perf_writer_finish(writer->perf);
		perf_writer_destroy(writer->perf);
	}
	redactor_destroy(writer->redactor);
	free(writer->formats);
	free(writer);
}

struct record_sink recording_writer_sink(struct recording_writer *writer)
{
	return redactor_sink(writer->redactor);
}
