/*
 * The capture program's drain, with rings in plain memory in place of the kernel's, and with its
 * stream read back as the overlay would.
 */
#ifndef TESTS_FAKE_KERNEL_H
#define TESTS_FAKE_KERNEL_H

#include "overlay/capture/perf/drain.h"

enum { FAKE_CPU_COUNT = 3, FAKE_QUEUE_SIZE = 256 << 10 };

/* Every entry of the catalog is open on each ring, and its index is its samples' id. */
struct fake_kernel {
	struct ring *rings[FAKE_CPU_COUNT];
	uint64_t lost[FAKE_CPU_COUNT]; /* for which no LOST record has had room yet */
	struct drain drain;
	struct source *source;
	int stream_fd;
	int64_t now_ns;
};

/* Linux 6.12's format of a catalog entry, or NULL. */
const struct record_format *fake_format(size_t index);

size_t catalog_index_of(const char *name);

/* There is only one at a time. `position` is where the rings' counters start. */
struct fake_kernel *fake_kernel_create(uint64_t ring_size, uint64_t position);
void fake_kernel_destroy(struct fake_kernel *kernel);

/* Any bytes, whether or not they are records. False if the ring has no room. */
bool fake_kernel_write(struct fake_kernel *kernel, int cpu, const void *bytes, size_t size);

/* Writes a sample stamped `now_ns`, or counts it as lost and returns false, as the kernel does. */
bool fake_kernel_fire(struct fake_kernel *kernel, int cpu, size_t index, int32_t tid,
		      const void *payload, uint32_t size);

/* One pass over the rings, and a horizon at `now_ns`. */
void fake_kernel_drain(struct fake_kernel *kernel);

/* The next record of the stream, past the header. False if there is none for now. */
bool fake_kernel_read(struct fake_kernel *kernel, struct record *record);

#endif
