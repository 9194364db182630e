/*
 * Whatever the rings hold, they end up empty and the overlay can read the stream. The input is a
 * list of steps: a byte that says what to do on which CPU, a byte of length, and that many bytes.
 */
#include "tests/support/fake_kernel.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum step { STEP_BYTES, STEP_RECORD, STEP_SAMPLE, STEP_DRAIN, STEP_COUNT };

static void take_step(struct fake_kernel *kernel, uint8_t choice, const uint8_t *data, size_t size)
{
	int cpu = choice / STEP_COUNT % FAKE_CPU_COUNT;
	struct {
		struct perf_event_header header;
		uint8_t body[256];
	} record = { { size ? data[0] % 16 : 0, choice << 8, 8 + size / 8 * 8 }, { 0 } };

	kernel->now_ns++;
	memcpy(record.body, data + (size > 0), size - (size > 0));
	switch (choice % STEP_COUNT) {
	case STEP_BYTES:
		fake_kernel_write(kernel, cpu, data, size);
		break;
	case STEP_RECORD:
		fake_kernel_write(kernel, cpu, &record, record.header.size);
		break;
	case STEP_SAMPLE:
		fake_kernel_fire(kernel, cpu, size ? data[0] % CATALOG_LIMIT : 0, choice >> 6,
				 record.body, size < 240 ? (uint32_t)size : 240);
		break;
	default:
		fake_kernel_drain(kernel);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fake_kernel *kernel = fake_kernel_create(1024, 960);
	struct record record;

	for (size_t at = 0; at + 2 <= size && at + 2 + data[at + 1] <= size; at += 2 + data[at + 1])
		take_step(kernel, data[at], data + at + 2, data[at + 1]);
	drain_rings(&kernel->drain, kernel->rings, FAKE_CPU_COUNT);
	send_queue_put_end(kernel->drain.queue, kernel->now_ns);
	for (int cpu = 0; cpu < FAKE_CPU_COUNT; cpu++) {
		const struct perf_event_mmap_page *control = kernel->rings[cpu]->reader.control;

		if (control->data_tail != control->data_head)
			abort();
	}

	bool ends_in_horizon = false;

	while (fake_kernel_read(kernel, &record))
		ends_in_horizon = record.kind == RECORD_HORIZON;
	if (!ends_in_horizon)
		abort();
	fake_kernel_destroy(kernel);
	return 0;
}
