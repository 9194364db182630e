/*
 * dump_records FILE [COPY]: prints a recording's records in order of time, one a line, and can
 * write them again through our own writer.
 */
#include "common/own_events.h"
#include "common/perf_writer.h"
#include "input/source.h"
#include "stream/order.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_LIMIT = 1024 };

struct copy {
	FILE *file;
	struct perf_writer *writer;
	const struct record_format *formats[FORMAT_LIMIT];
	size_t format_count;
};

static void print_own_fields(const struct record *record)
{
	const char *payload = record->data;

	for (size_t i = 0; i < record->format->field_count; i++) {
		const struct record_field *field = &record->format->fields[i];
		uint64_t value = 0;

		memcpy(&value, payload + field->offset, field->size);
		if (field->shape == FIELD_DYNAMIC_STRING)
			printf(" %s=%s", field->name, payload + (value & UINT16_MAX));
		else
			printf(" %s=%" PRIu64, field->name, value);
	}
}

static void print_record(const struct record *record)
{
	static const char *const kinds[] = { "sample", "enabled", "comm", "exec",
					     "fork",   "exit",    "lost" };
	const struct record_format *format = record->format;

	printf("%" PRId64 ".%09" PRId64 " %d/%d %d %s", record->time_ns / NS_PER_S,
	       record->time_ns % NS_PER_S, record->pid, record->tid, record->cpu,
	       kinds[record->kind]);
	if (format)
		printf(" %s:%s", format->system, format->name);
	if (record->kind == RECORD_LOST)
		printf(" %" PRId64, record->lost);
	else if (record->kind == RECORD_FORK)
		printf(" %d/%d", record->parent.pid, record->parent.tid);
	else if (record->size && (!format || format->is_text))
		printf(" %.*s", (int)record->size, (const char *)record->data);
	else if (record->size && strcmp(format->system, OWN_EVENT_SYSTEM) == 0)
		print_own_fields(record);
	putchar('\n');
}

static void write_bytes(void *file, const void *bytes, size_t size)
{
	fwrite(bytes, 1, size, file);
}

static void copy_record(struct copy *copy, const struct record *record)
{
	if (record->kind == RECORD_ENABLED && copy->format_count < FORMAT_LIMIT) {
		copy->formats[copy->format_count++] = record->format;
		return;
	}
	if (!copy->writer)
		copy->writer = perf_writer_create(copy->formats, copy->format_count,
						  (struct byte_sink){ write_bytes, copy->file });
	perf_writer_put(copy->writer, record);
}

int main(int argc, char **argv)
{
	struct error error = { "usage: dump_records FILE [COPY]" };
	struct source *source = argc > 1 ? source_open_recording(argv[1], true, &error) : NULL;
	struct copy copy = { .file = argc > 2 ? fopen(argv[2], "w") : NULL };
	struct order *order = order_create();
	enum source_step step = source ? SOURCE_RECORD : SOURCE_FAILED;
	struct record record;

	while (step == SOURCE_RECORD) {
		step = source_next(source, &record, &error);
		if (step == SOURCE_RECORD)
			order_push(order, &record);
		else
			order_flush(order);
		while (order_pop(order, &record)) {
			print_record(&record);
			if (copy.file)
				copy_record(&copy, &record);
		}
	}
	if (copy.writer)
		perf_writer_finish(copy.writer);
	perf_writer_destroy(copy.writer);
	if (copy.file)
		fclose(copy.file);
	order_destroy(order);
	source_destroy(source);
	if (step == SOURCE_FAILED)
		fprintf(stderr, "%s\n", error.text);
	return step == SOURCE_FAILED ? EXIT_FAILURE : EXIT_SUCCESS;
}
