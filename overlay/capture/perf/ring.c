#include "ring.h"

#include <string.h>

/* The kernel cuts a tracepoint's payload at 8 KiB; the rest is room for headers. */
enum { LARGEST_RECORD = 8192 + 256, RECORD_ALIGNMENT = 8, PREFETCH_DISTANCE = 1024 };

void ring_init(struct ring *ring, struct perf_event_mmap_page *control, const void *data,
	       uint64_t size)
{
	ring->control = control;
	ring->data = data;
	ring->size = size;
	ring->head = ring->tail = ring->tail_given = control->data_tail;
	ring->is_damaged = false;
}

/* Pairs with the barrier between the kernel's writing a record and its moving the head. */
static uint64_t load_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

/* Pairs with the kernel's reading the tail before it writes over what we have read. */
static void store_tail(struct ring *ring)
{
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

uint64_t ring_backlog(const struct ring *ring)
{
	return load_head(ring) - ring->tail;
}

void ring_begin(struct ring *ring)
{
	ring->head = load_head(ring);
}

const uint8_t *ring_peek(struct ring *ring, uint32_t *size)
{
	uint64_t waiting = ring->head - ring->tail;
	uint64_t offset = ring->tail & (ring->size - 1);
	struct perf_event_header header = { 0 };

	if (waiting == 0)
		return NULL;
	/* What was written up to a tick ago has left this CPU's cache. */
	__builtin_prefetch(ring->data + ((offset + PREFETCH_DISTANCE) & (ring->size - 1)));
	/* Records are aligned, so a header never wraps. */
	if (offset % RECORD_ALIGNMENT == 0)
		memcpy(&header, ring->data + offset, sizeof(header));
	if (header.size == 0 || header.size % RECORD_ALIGNMENT != 0 || header.size > waiting ||
	    waiting > ring->size) {
		ring->is_damaged = true;
		ring->tail = ring->head;
		return NULL;
	}
	*size = header.size;
	if (offset + header.size <= ring->size)
		return ring->data + offset;

	size_t first_part = (size_t)(ring->size - offset);

	memcpy(ring->whole, ring->data + offset, first_part);
	memcpy(ring->whole + first_part, ring->data, header.size - first_part);
	return ring->whole;
}

bool ring_end(struct ring *ring)
{
	uint64_t old_tail = ring->tail_given;

	store_tail(ring);
	ring->tail_given = ring->tail;
	/* Until the store is seen, the kernel measures its room from the old tail. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return load_head(ring) - old_tail + LARGEST_RECORD > ring->size;
}
