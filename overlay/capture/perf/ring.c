#include "ring.h"

#include "../rights.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	FORMAT_LOST = 1 << 4, /* PERF_FORMAT_LOST, which older headers lack */
	SMALLEST_FALLBACK_RING = 64 << 10,
	HIGHEST_WATERMARK = 512 << 10,
};

static int try_event(struct perf_event_attr *attr, int32_t cpu)
{
	int fd = (int)syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0 || (errno != EACCES && errno != EPERM))
		return fd;

	/* Raised only on a kernel that proves to want it. */
	int error = errno;

	if (rights_raise(CAP_SYS_ADMIN)) {
		fd = (int)syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
		error = errno;
		if (fd < 0 && (error == EACCES || error == EPERM || error == ENOENT))
			rights_lower(CAP_SYS_ADMIN);
	}
	errno = error;
	return fd;
}

static int open_event(struct perf_event_attr *attr, int32_t cpu)
{
	attr->size = sizeof(*attr);
	attr->sample_period = 1;
	attr->sample_type |= RING_SAMPLE_TYPE;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | FORMAT_LOST;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;

	int fd = try_event(attr, cpu);

	if (fd < 0 && errno == EINVAL) {
		attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
		fd = try_event(attr, cpu);
	}
	return fd;
}

static uint32_t watermark_of(uint64_t ring_size)
{
	return (uint32_t)min_i64((int64_t)ring_size / 4, HIGHEST_WATERMARK);
}

static struct ring *open_sized(int32_t cpu, uint64_t size, enum capture_outcome *failure)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.watermark = 1,
		.wakeup_watermark = watermark_of(size),
	};
	int fd = open_event(&attr, cpu);

	*failure = fd < 0 ? CAPTURE_PERF_FAILED : CAPTURE_RING_FAILED;
	if (fd < 0)
		return NULL;

	/* Without PROT_WRITE the kernel would write over what has not been read. */
	uint8_t *pages =
		mmap(NULL, memory_page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (pages == MAP_FAILED) {
		int error = errno;

		close(fd);
		errno = error;
		return NULL;
	}

	struct ring *ring = allocate(1, sizeof(*ring));

	ring->cpu = cpu;
	ring->fd = fd;
	ring_reader_init(&ring->reader, (void *)pages, pages + memory_page_size(), size);
	return ring;
}

struct ring *ring_open(int32_t cpu, uint64_t ring_size, enum capture_outcome *failure)
{
	uint64_t size = memory_page_size();

	while (size * 2 <= ring_size)
		size *= 2;
	for (;; size /= 2) {
		struct ring *ring = open_sized(cpu, size, failure);

		if (ring || *failure != CAPTURE_RING_FAILED || size <= SMALLEST_FALLBACK_RING)
			return ring;
	}
}

void ring_keep_events(struct ring *ring, size_t count)
{
	while (ring->event_count > count)
		close(ring->events[--ring->event_count].fd);
}

void ring_close(struct ring *ring)
{
	if (!ring)
		return;
	ring_keep_events(ring, 0);
	munmap(ring->reader.control, memory_page_size() + ring->reader.size);
	close(ring->fd);
	free(ring);
}

int ring_add(struct ring *ring, const struct ring_source *source)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.config = source->config,
					.sample_type = PERF_SAMPLE_RAW,
					.disabled = 1 };
	struct ring_event event = { .fd = open_event(&attr, ring->cpu), .index = source->index };

	if (event.fd < 0)
		return errno;
	if (ioctl(event.fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0 ||
	    ioctl(event.fd, PERF_EVENT_IOC_ID, &event.id) != 0) {
		int error = errno;

		close(event.fd);
		return error;
	}
	ring->events[ring->event_count++] = event;
	return 0;
}

void ring_switch(const struct ring *ring, size_t index, unsigned long command)
{
	for (size_t i = 0; i < ring->event_count; i++) {
		if (ring->events[i].index == index)
			ioctl(ring->events[i].fd, command, 0);
	}
}

static struct event_reading read_event(int fd)
{
	struct event_reading reading = { 0 };

	return read(fd, &reading, sizeof(reading)) > 0 ? reading : (struct event_reading){ 0 };
}

/* The kernel wakes us after each watermark's worth of bytes, however many of them we have read. */
bool ring_is_filling(const struct ring *ring)
{
	return ring_reader_backlog(&ring->reader) >= watermark_of(ring->reader.size) * 3 / 4;
}

bool ring_is_alive(const struct ring *ring)
{
	uint64_t before_ns = read_event(ring->fd).enabled_ns;

	return read_event(ring->fd).enabled_ns > before_ns;
}

uint64_t ring_count_lost(const struct ring *ring)
{
	uint64_t lost = read_event(ring->fd).lost;

	for (size_t i = 0; i < ring->event_count; i++)
		lost += read_event(ring->events[i].fd).lost;
	return lost;
}
