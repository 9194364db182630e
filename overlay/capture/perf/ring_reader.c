#include "ring_reader.h"

#include <string.h>

/* The kernel cuts a tracepoint's payload at 8 KiB; the rest is room for headers. */
enum { LARGEST_RECORD = 8192 + 256, RECORD_ALIGNMENT = 8, PREFETCH_DISTANCE = 1024 };

void ring_reader_init(struct ring_reader *reader, struct perf_event_mmap_page *control,
		      const void *data, uint64_t size)
{
	reader->control = control;
	reader->data = data;
	reader->size = size;
	reader->head = reader->tail = reader->tail_given = control->data_tail;
	reader->is_damaged = false;
}

/* Pairs with the barrier between the kernel's writing a record and its moving the head. */
static uint64_t load_head(const struct ring_reader *reader)
{
	return __atomic_load_n(&reader->control->data_head, __ATOMIC_ACQUIRE);
}

/* Pairs with the kernel's reading the tail before it writes over what we have read. */
static void store_tail(struct ring_reader *reader)
{
	__atomic_store_n(&reader->control->data_tail, reader->tail, __ATOMIC_RELEASE);
}

uint64_t ring_reader_backlog(const struct ring_reader *reader)
{
	return load_head(reader) - reader->tail;
}

void ring_reader_begin(struct ring_reader *reader)
{
	reader->head = load_head(reader);
}

const uint8_t *ring_reader_peek(struct ring_reader *reader, uint32_t *size)
{
	uint64_t waiting = reader->head - reader->tail;
	uint64_t offset = reader->tail & (reader->size - 1);
	struct perf_event_header header = { 0 };

	if (waiting == 0)
		return NULL;
	/* What was written up to a tick ago has left this CPU's cache. */
	__builtin_prefetch(reader->data + ((offset + PREFETCH_DISTANCE) & (reader->size - 1)));
	/* Records are aligned, so a header never wraps. */
	if (offset % RECORD_ALIGNMENT == 0)
		memcpy(&header, reader->data + offset, sizeof(header));
	if (header.size == 0 || header.size % RECORD_ALIGNMENT != 0 || header.size > waiting ||
	    waiting > reader->size) {
		reader->is_damaged = true;
		reader->tail = reader->head;
		return NULL;
	}
	*size = header.size;
	if (offset + header.size <= reader->size)
		return reader->data + offset;

	size_t first_part = (size_t)(reader->size - offset);

	memcpy(reader->whole, reader->data + offset, first_part);
	memcpy(reader->whole + first_part, reader->data, header.size - first_part);
	return reader->whole;
}

bool ring_reader_end(struct ring_reader *reader)
{
	uint64_t old_tail = reader->tail_given;

	store_tail(reader);
	reader->tail_given = reader->tail;
	/* Until the store is seen, the kernel measures its room from the old tail. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	return load_head(reader) - old_tail + LARGEST_RECORD > reader->size;
}
