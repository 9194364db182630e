#include "fake_kernel.h"

#include "input/source.h"
#include "rig.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct record_format *formats[CATALOG_LIMIT];
static struct fake_kernel the_kernel;

static void keep_if_in_catalog(void *unused, struct record_format *format)
{
	(void)unused;
	for (size_t i = 0; i < catalog_count(); i++) {
		const struct catalog_entry *entry = catalog_at(i);

		if (strcmp(entry->system, format->system) == 0 &&
		    strcmp(entry->name, format->name) == 0) {
			formats[i] = format;
			return;
		}
	}
	record_format_destroy(format);
}

const struct record_format *fake_format(size_t index)
{
	static bool has_read;

	if (!has_read)
		rig_visit_formats("6.12", keep_if_in_catalog, NULL);
	has_read = true;
	return formats[index];
}

size_t catalog_index_of(const char *name)
{
	size_t index = 0;

	while (strcmp(catalog_at(index)->name, name) != 0)
		index++;
	return index;
}

static int64_t read_clock(void)
{
	return the_kernel.now_ns;
}

static struct ring *create_ring(int cpu, uint64_t ring_size, uint64_t position)
{
	struct ring *ring = allocate(1, sizeof(*ring));
	struct perf_event_mmap_page *control = allocate(1, sizeof(*control));

	ring->cpu = cpu;
	ring->fd = -1;
	for (size_t i = 0; i < catalog_count(); i++)
		ring->events[ring->event_count++] = (struct ring_event){ -1, i, i };
	control->data_head = control->data_tail = position;
	ring_reader_init(&ring->reader, control, allocate((size_t)ring_size, 1), ring_size);
	return ring;
}

struct fake_kernel *fake_kernel_create(uint64_t ring_size, uint64_t position)
{
	struct fake_kernel *kernel = &the_kernel;
	const struct record_format *present[CATALOG_LIMIT];
	size_t count = 0;
	int ends[2];

	if (pipe2(ends, O_NONBLOCK) != 0)
		abort();
	*kernel = (struct fake_kernel){ .source = source_open_perf_stream(ends[0]),
					.stream_fd = ends[1],
					.now_ns = NS_PER_S };
	for (size_t i = 0; i < catalog_count(); i++) {
		if (fake_format(i))
			present[count++] = formats[i];
	}
	for (int cpu = 0; cpu < FAKE_CPU_COUNT; cpu++)
		kernel->rings[cpu] = create_ring(cpu, ring_size, position);
	kernel->drain.now_ns = read_clock;
	kernel->drain.queue = send_queue_create(ends[1], FAKE_QUEUE_SIZE, present, count);
	kernel->drain.cleaner = cleaner_create(formats, (uint32_t[]){ 1, 2, 3, 4 },
					       send_queue_sink(kernel->drain.queue));
	return kernel;
}

void fake_kernel_destroy(struct fake_kernel *kernel)
{
	for (int cpu = 0; cpu < FAKE_CPU_COUNT; cpu++) {
		free(kernel->rings[cpu]->reader.control);
		free((void *)kernel->rings[cpu]->reader.data);
		free(kernel->rings[cpu]);
	}
	cleaner_destroy(kernel->drain.cleaner);
	send_queue_destroy(kernel->drain.queue);
	source_destroy(kernel->source);
	close(kernel->stream_fd);
}

bool fake_kernel_write(struct fake_kernel *kernel, int cpu, const void *bytes, size_t size)
{
	struct ring_reader *ring = &kernel->rings[cpu]->reader;

	if (ring->control->data_head - ring->control->data_tail + size > ring->size)
		return false;

	size_t start = ring->control->data_head % ring->size;
	size_t first_part = size < ring->size - start ? size : ring->size - start;

	memcpy((uint8_t *)ring->data + start, bytes, first_part);
	memcpy((uint8_t *)ring->data, (const uint8_t *)bytes + first_part, size - first_part);
	ring->control->data_head += size;
	return true;
}

bool fake_kernel_fire(struct fake_kernel *kernel, int cpu, size_t index, int32_t tid,
		      const void *payload, uint32_t size)
{
	struct {
		struct perf_event_header lost_header;
		uint64_t lost_id, lost, trailer[3];
		struct perf_event_header header;
		uint64_t id;
		int32_t pid, tid;
		int64_t time_ns;
		uint32_t size;
		uint8_t payload[252];
	} records = {
		.lost_header = { PERF_RECORD_LOST, 0, 48 },
		.lost = kernel->lost[cpu],
		.trailer = { 0, (uint64_t)kernel->now_ns, 0 },
		.id = index,
		.pid = tid,
		.tid = tid,
		.time_ns = kernel->now_ns,
		.size = (size + 4 + 7) / 8 * 8 - 4,
	};

	records.header = (struct perf_event_header){ PERF_RECORD_SAMPLE, 0, 36 + records.size };
	memcpy(records.payload, payload, size);
	memcpy(records.payload + 4, &tid, sizeof(tid));

	size_t skipped = records.lost ? 0 : records.lost_header.size;
	bool has_fitted =
		fake_kernel_write(kernel, cpu, (char *)&records + skipped,
				  records.lost_header.size - skipped + records.header.size);

	kernel->lost[cpu] = has_fitted ? 0 : records.lost + 1;
	return has_fitted;
}

void fake_kernel_drain(struct fake_kernel *kernel)
{
	drain_rings(&kernel->drain, kernel->rings, FAKE_CPU_COUNT);
	send_queue_put_horizon(kernel->drain.queue, kernel->now_ns);
}

bool fake_kernel_read(struct fake_kernel *kernel, struct record *record)
{
	for (;;) {
		struct error error;
		enum source_step step = source_next(kernel->source, record, &error);

		if (step == SOURCE_RECORD && record->kind != RECORD_ENABLED)
			return true;
		if (step == SOURCE_AGAIN && send_queue_is_empty(kernel->drain.queue))
			return false;
		if (step == SOURCE_END || step == SOURCE_FAILED ||
		    !send_queue_flush(kernel->drain.queue))
			abort();
	}
}
