#include "common/perf_writer.h"

#include "common/map.h"
#include "common/own_events.h"
#include "common/perf_data.h"

#include <stdlib.h>
#include <string.h>

/* perf refuses attributes larger than those it was built with, and takes any that are smaller. */
enum { ATTR_SIZE = PERF_ATTR_SIZE_VER5, NAME_LIMIT = 255, PAYLOAD_LIMIT = UINT16_MAX - 64 };

struct perf_writer {
	struct byte_sink sink;
	struct map stream_of_format; /* format id to its item in `streams` */
	struct stream {
		uint64_t id;
		bool is_tick;
	} * streams;
	int64_t closing_tick_ns; /* the time of the last record if that was a tick, else -1 */
	uint8_t *bytes;          /* what the sink gets next */
	size_t size, capacity;
};

struct sample_head {
	struct perf_event_header header;
	uint64_t stream_id;
	int32_t pid, tid;
	int64_t time_ns;
	uint32_t cpu, reserved, payload_size;
};

static inline void *reserve(struct perf_writer *writer, size_t size)
{
	writer->size += size;
	if (writer->size > writer->capacity)
		writer->bytes = grow_array(writer->bytes, &writer->capacity, writer->size, 1);
	return writer->bytes + writer->size - size;
}

static inline void append(struct perf_writer *writer, const void *bytes, size_t size)
{
	if (size)
		memcpy(reserve(writer, size), bytes, size);
}

static void append_u32(struct perf_writer *writer, uint32_t value)
{
	append(writer, &value, sizeof(value));
}

static void append_u64(struct perf_writer *writer, uint64_t value)
{
	append(writer, &value, sizeof(value));
}

static void append_pair(struct perf_writer *writer, int32_t first, int32_t second)
{
	append(writer, (int32_t[]){ first, second }, 2 * sizeof(int32_t));
}

static void append_string(struct perf_writer *writer, const char *string)
{
	append(writer, string, strlen(string) + 1);
}

static void append_sized_text(struct perf_writer *writer, const char *text)
{
	append_u64(writer, strlen(text));
	append(writer, text, strlen(text));
}

static void append_padding(struct perf_writer *writer)
{
	append(writer, &(uint64_t){ 0 }, -writer->size % sizeof(uint64_t));
}

/* Returns where the record starts, for end_record(). */
static size_t begin_record(struct perf_writer *writer, uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { .type = type, .misc = misc };

	append(writer, &header, sizeof(header));
	return writer->size - sizeof(header);
}

static void end_record(struct perf_writer *writer, size_t start)
{
	append_padding(writer);

	uint16_t size = (uint16_t)(writer->size - start);

	memcpy(writer->bytes + start + offsetof(struct perf_event_header, size), &size,
	       sizeof(size));
}

static void hand_over(struct perf_writer *writer)
{
	writer->sink.write(writer->sink.context, writer->bytes, writer->size);
	writer->size = 0;
}

static void append_attr(struct perf_writer *writer, const struct record_format *format,
			uint64_t stream_id, bool is_enabled)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = ATTR_SIZE,
		.config = format->id,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_RAW,
		.disabled = !is_enabled,
		.sample_id_all = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
	};
	size_t start = begin_record(writer, PERF_DATA_ATTR, 0);

	append(writer, &attr, ATTR_SIZE);
	append_u64(writer, stream_id);
	end_record(writer, start);
}

/* perf insists on a description of ftrace's pages, though perf.data holds none. */
static void append_tracing_preamble(struct perf_writer *writer)
{
	append(writer, TRACING_DATA_MAGIC, strlen(TRACING_DATA_MAGIC));
	append_string(writer, "0.6");
	append(writer, (uint8_t[]){ __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, sizeof(long) }, 2);
	append_u32(writer, 4096);
	append_string(writer, "header_page");
	append_sized_text(writer, "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
				  "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
				  "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
				  "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n");
	append_string(writer, "header_event");
	append_sized_text(writer, "\n");
	append_u32(writer, 0); /* ftrace's own formats */
}

static void append_tracing_data(struct perf_writer *writer,
				const struct record_format *const *formats, size_t count)
{
	size_t start = begin_record(writer, PERF_DATA_TRACING, 0);

	append_u64(writer, 0);
	end_record(writer, start);

	size_t data_start = writer->size;

	append_tracing_preamble(writer);
	append_u32(writer, (uint32_t)count);
	for (size_t i = 0; i < count; i++) {
		append_string(writer, formats[i]->system);
		append_u32(writer, 1);
		append_sized_text(writer, formats[i]->text);
	}
	append_u32(writer, 0); /* kernel symbols */
	append_u32(writer, 0); /* printk formats */
	append_u64(writer, 0); /* task names */
	append_padding(writer);

	uint32_t size = (uint32_t)(writer->size - data_start);

	memcpy(writer->bytes + start + sizeof(struct perf_event_header), &size, sizeof(size));
}

struct perf_writer *perf_writer_create(const struct record_format *const *formats, size_t count,
				       struct byte_sink sink)
{
	struct perf_writer *writer = allocate(1, sizeof(*writer));
	size_t most = count + own_event_count(), described_count = 0;
	const struct record_format **described = allocate(most, sizeof(void *));

	writer->sink = sink;
	writer->streams = allocate(most, sizeof(*writer->streams));
	writer->closing_tick_ns = -1;
	append(writer, PERF_DATA_MAGIC, strlen(PERF_DATA_MAGIC));
	append_u64(writer, PERF_DATA_PIPE_HEADER_SIZE);
	for (size_t i = 0; i < most; i++) {
		const struct record_format *format =
			i < count ? formats[i] : own_event_format(i - count);
		struct stream *stream = &writer->streams[described_count];

		if (!format->text || map_get(&writer->stream_of_format, format->id))
			continue;
		described[described_count++] = format;
		*stream = (struct stream){ described_count, own_event_is_tick(format) };
		map_put(&writer->stream_of_format, format->id, stream);
		append_attr(writer, format, stream->id, i < count);
	}
	append_tracing_data(writer, described, described_count);
	hand_over(writer);
	free(described);
	return writer;
}

void perf_writer_destroy(struct perf_writer *writer)
{
	if (!writer)
		return;
	map_finish(&writer->stream_of_format);
	free(writer->streams);
	free(writer->bytes);
	free(writer);
}

static void append_task_time_and_cpu(struct perf_writer *writer, const struct record *record)
{
	append_pair(writer, record->pid, record->tid);
	append_u64(writer, (uint64_t)record->time_ns);
	append_pair(writer, record->cpu, 0);
}

/* Every record but a sample says at its end when and where it happened. */
static void end_with_sample_id(struct perf_writer *writer, size_t start,
			       const struct record *record)
{
	append_padding(writer);
	append_task_time_and_cpu(writer, record);
	append_u64(writer, writer->streams[0].id);
	end_record(writer, start);
}

static void append_lost(struct perf_writer *writer, const struct record *record, int64_t count)
{
	size_t start = begin_record(writer, PERF_RECORD_LOST, 0);

	append_u64(writer, writer->streams[0].id);
	append_u64(writer, (uint64_t)count);
	end_with_sample_id(writer, start, record);
}

static void append_sample(struct perf_writer *writer, const struct record *record)
{
	const struct stream *stream = map_get(&writer->stream_of_format, record->format->id);

	if (!stream || record->size > PAYLOAD_LIMIT) {
		append_lost(writer, record, 1);
		return;
	}

	enum { HEAD_SIZE = offsetof(struct sample_head, payload_size) + sizeof(uint32_t) };
	size_t size = (HEAD_SIZE + (size_t)record->size + 7) / 8 * 8;
	struct sample_head *head = reserve(writer, size);

	memset((char *)head + size - sizeof(uint64_t), 0, sizeof(uint64_t));
	head->header = (struct perf_event_header){ PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL,
						   (uint16_t)size };
	head->stream_id = stream->id;
	head->pid = record->pid;
	head->tid = record->tid;
	head->time_ns = record->time_ns;
	head->cpu = (uint32_t)record->cpu;
	head->reserved = 0;
	head->payload_size = record->size;
	if (record->size)
		memcpy((char *)head + HEAD_SIZE, record->data, record->size);
	if (stream->is_tick) {
		end_record(writer, begin_record(writer, PERF_DATA_FINISHED_ROUND, 0));
		writer->closing_tick_ns = record->time_ns;
	}
}

static void append_name(struct perf_writer *writer, const struct record *record)
{
	size_t start = begin_record(writer, PERF_RECORD_COMM,
				    record->kind == RECORD_EXEC ? PERF_RECORD_MISC_COMM_EXEC : 0);

	append_pair(writer, record->pid, record->tid);
	append(writer, record->data, (size_t)min_i64(record->size, NAME_LIMIT));
	append_string(writer, "");
	end_with_sample_id(writer, start, record);
}

static void append_task(struct perf_writer *writer, const struct record *record)
{
	bool is_fork = record->kind == RECORD_FORK;
	size_t start = begin_record(writer, is_fork ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0);

	append_pair(writer, record->pid, is_fork ? record->parent.pid : record->pid);
	append_pair(writer, record->tid, is_fork ? record->parent.tid : record->tid);
	append_u64(writer, (uint64_t)record->time_ns);
	end_with_sample_id(writer, start, record);
}

static void append_tick(void *writer, const struct record *tick)
{
	append_sample(writer, tick);
}

void perf_writer_put(struct perf_writer *writer, const struct record *record)
{
	bool follows_its_tick = writer->closing_tick_ns == record->time_ns;

	writer->closing_tick_ns = -1;
	switch (record->kind) {
	case RECORD_SAMPLE:
		append_sample(writer, record);
		break;
	case RECORD_COMM:
	case RECORD_EXEC:
		append_name(writer, record);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		append_task(writer, record);
		break;
	case RECORD_LOST:
		append_lost(writer, record, record->lost);
		break;
	case RECORD_HORIZON:
		if (follows_its_tick)
			return;
		own_event_put(&(struct record_sink){ append_tick, writer },
			      &(struct event){ .kind = EVENT_TICK, .time_ns = record->time_ns });
		break;
	case RECORD_ENABLED:
		return;
	}
	hand_over(writer);
}

void perf_writer_finish(struct perf_writer *writer)
{
	size_t start = begin_record(writer, PERF_DATA_FINISHED_ROUND, 0);

	append(writer, PERF_DATA_END_MARK, strlen(PERF_DATA_END_MARK));
	end_record(writer, start);
	hand_over(writer);
}
