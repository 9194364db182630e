/* A file of i915-perf-recorder: the kernel's OA stream, with records of the recorder's among it. */
#include "readers.h"

#include "common/oa.h"
#include "common/own_events.h"
#include "cursor.h"
#include "record_queue.h"

#include <i915_drm.h>
#include <stdio.h>
#include <stdlib.h>

/* Short enough for any refresh of a replay. */
#define WINDOW_NS (20 * NS_PER_MS)
/* For a dump of the recorder's ring, whose first clock readings may have been overwritten. */
#define START_WITHOUT_CLOCK_NS NS_PER_S

enum { TYPE_VERSION = 1 << 16, TYPE_DEVICE, TYPE_TOPOLOGY, TYPE_CLOCKS };

struct oa_source {
	struct source base;
	struct input input;
	struct record_queue queue;
	struct oa_device device;
	bool has_device, has_ended;
	struct oa_reader *reader; /* from the first of the kernel's records on */

	uint64_t cpu_ns, gpu_ticks; /* the two clocks at one moment before the first report */
	int64_t start_ns;           /* of the first report; 0 until there is one */
};

static void read_device(struct oa_source *source, struct cursor *payload)
{
	enum { NAME_SIZE_IN_FILE = 256, WORDS_BEFORE_FORMAT = 5 };
	struct oa_device *device = &source->device;

	device->timestamp_hz = cursor_u64(payload);
	device->pci_id = cursor_u32(payload);
	cursor_skip_items(payload, WORDS_BEFORE_FORMAT, sizeof(uint32_t));
	device->format = cursor_u32(payload);

	const char *name = cursor_take(payload, NAME_SIZE_IN_FILE);

	if (name)
		memcpy(device->set_name, name, sizeof(device->set_name) - 1);
	source->has_device = true;
}

static bool has_bit(const struct cursor *masks, size_t offset, size_t bit)
{
	return offset + bit / 8 < masks->left &&
	       (uint8_t)masks->at[offset + bit / 8] >> bit % 8 & 1;
}

static uint32_t count_eus(struct cursor *payload)
{
	enum { EU_LIMIT = 1 << 16 };
	struct drm_i915_query_topology_info shape;
	const char *bytes = cursor_take(payload, sizeof(shape));
	uint32_t count = 0;

	if (!bytes)
		return 0;
	memcpy(&shape, bytes, sizeof(shape));

	uint64_t places =
		(uint64_t)shape.max_slices * shape.max_subslices * shape.max_eus_per_subslice;

	for (size_t place = 0; places <= EU_LIMIT && place < places; place++) {
		size_t subslice = place / shape.max_eus_per_subslice;
		size_t slice = subslice / shape.max_subslices;

		count += has_bit(payload, 0, slice) &&
			 has_bit(payload, shape.subslice_offset + slice * shape.subslice_stride,
				 subslice % shape.max_subslices) &&
			 has_bit(payload, shape.eu_offset + subslice * shape.eu_stride,
				 place % shape.max_eus_per_subslice);
	}
	return count;
}

/* The recorder's own records. Those after the first report add nothing that the reports lack. */
static bool take_preamble(struct oa_source *source, const struct oa_record *record,
			  struct error *fault)
{
	struct cursor payload = { record->payload, record->payload_size, false };

	if (record->type == TYPE_VERSION) {
		uint32_t version = cursor_u32(&payload);

		if (version != 1)
			return error_set(fault,
					 "it is version %u of i915-perf-recorder's format, and "
					 "only version 1 can be read",
					 version);
	} else if (record->type == TYPE_DEVICE) {
		read_device(source, &payload);
	} else if (record->type == TYPE_TOPOLOGY && !source->device.eu_count) {
		source->device.eu_count = count_eus(&payload);
	} else if (record->type == TYPE_CLOCKS) {
		source->cpu_ns = cursor_u64(&payload);
		source->gpu_ticks = cursor_u64(&payload);
	}
	return !payload.has_overrun ||
	       error_set(fault, "it is damaged: its description of the GPU is too short");
}

static int64_t time_now(const struct oa_source *source)
{
	if (!source->start_ns)
		return 0;
	return min_i64(
		add_saturating(source->start_ns, oa_reader_progress(source->reader).position_ns),
		RECORD_TIME_LIMIT - 1);
}

static void start_clock(struct oa_source *source)
{
	struct record_sink sink = record_queue_sink(&source->queue);

	if (source->cpu_ns && source->cpu_ns < RECORD_TIME_LIMIT)
		source->start_ns = (int64_t)source->cpu_ns -
				   oa_reader_ns_until(source->reader, source->gpu_ticks);
	if (source->start_ns <= 0)
		source->start_ns = START_WITHOUT_CLOCK_NS;
	own_event_put(&sink, &(struct event){ .kind = EVENT_TICK, .time_ns = time_now(source) });
}

static void close_window(struct oa_source *source)
{
	struct record_sink sink = record_queue_sink(&source->queue);
	int64_t time_ns = time_now(source);

	oa_reader_close_window(source->reader, time_ns, &sink);
	record_queue_put(&source->queue,
			 &(struct record){ .kind = RECORD_HORIZON, .time_ns = time_ns });
}

static bool create_reader(struct oa_source *source, struct error *fault)
{
	if (!source->has_device)
		return error_set(fault, "it is an OA recording without a description of its GPU, "
					"so it was cut off or damaged");
	source->reader = oa_reader_create(&source->device, fault);
	return source->reader != NULL;
}

static bool take_record(struct oa_source *source, const struct oa_record *record,
			struct error *fault)
{
	/* Two recordings in one file would share a layout and a clock that are not theirs. */
	if (record->type == TYPE_VERSION && source->has_device)
		return error_set(fault,
				 "a second OA recording begins in it: report on one at a time");
	if (record->type >= TYPE_VERSION)
		return source->start_ns || take_preamble(source, record, fault);
	if (!source->reader && !create_reader(source, fault))
		return false;
	if (!oa_reader_take(source->reader, record))
		return error_set(
			fault,
			"it is damaged: an OA report has %zu bytes, which is wrong for format %u",
			record->payload_size, source->device.format);

	struct oa_progress progress = oa_reader_progress(source->reader);

	if (progress.reports && !source->start_ns)
		start_clock(source);
	if (progress.window_ns >= WINDOW_NS)
		close_window(source);
	return true;
}

static bool finish(struct oa_source *source, struct error *fault)
{
	source->has_ended = true;
	if (!source->reader && !create_reader(source, fault))
		return false;
	close_window(source);
	if (buffer_size(&source->input.buffer))
		record_queue_note(&source->queue, time_now(source), "cut-off",
				  "recording is cut off",
				  "The recording is cut off. The figures cover what it holds.");
	if (!source->start_ns)
		record_queue_note(&source->queue, 0, "oa", NULL,
				  "this OA recording holds no reports");
	return true;
}

/* Gives SOURCE_RECORD when it got further, whether or not it queued anything. */
static enum source_step advance(struct oa_source *source, struct error *error)
{
	struct buffer *buffer = &source->input.buffer;
	struct oa_record record;
	struct error fault;
	enum oa_framing framing =
		oa_record_parse(buffer_data(buffer), buffer_size(buffer), &record);
	bool is_good;

	if (framing == OA_RECORD_WHOLE) {
		is_good = take_record(source, &record, &fault);
		buffer->start += OA_RECORD_HEADER_SIZE + record.payload_size;
	} else if (framing == OA_RECORD_BROKEN) {
		is_good = error_set(&fault, "it is damaged: the record at byte %lld has no size",
				    (long long)input_position(&source->input));
	} else {
		enum source_step step = input_read(&source->input, error);

		source->base.bytes_read = source->input.offset;
		if (step != SOURCE_END)
			return step;
		is_good = finish(source, &fault);
	}
	return is_good ? SOURCE_RECORD : input_fail(&source->input, error, "%s", fault.text);
}

static enum source_step next_record(struct source *base, struct record *record, struct error *error)
{
	struct oa_source *source = CONTAINER_OF(base, struct oa_source, base);

	while (record_queue_is_empty(&source->queue)) {
		enum source_step step = source->has_ended ? SOURCE_END : advance(source, error);

		if (step != SOURCE_RECORD)
			return step;
	}
	record_queue_take(&source->queue, record);
	return SOURCE_RECORD;
}

static void destroy(struct source *base)
{
	struct oa_source *source = CONTAINER_OF(base, struct oa_source, base);

	oa_reader_destroy(source->reader);
	record_queue_finish(&source->queue);
	input_finish(&source->input);
	free(source);
}

struct source *oa_source_open(struct input input, struct error *error)
{
	static const struct source_ops ops = { next_record, destroy };
	struct oa_source *source = allocate(1, sizeof(*source));

	(void)error;
	source->base =
		(struct source){ .ops = &ops, .fd = input.fd, .bytes_total = input.file_size };
	source->input = input;
	return &source->base;
}
