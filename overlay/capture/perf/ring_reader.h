/* Reads one of the kernel's perf rings: begin, then peek and consume, then end. */
#ifndef CAPTURE_RING_READER_H
#define CAPTURE_RING_READER_H

#include "common/base.h"

#include <linux/perf_event.h>

struct ring_reader {
	struct perf_event_mmap_page *control;
	const uint8_t *data;
	uint64_t size;             /* of `data`, a power of two */
	uint64_t head, tail;       /* only ever grow */
	uint64_t tail_given;       /* what the kernel was last told */
	bool is_damaged;           /* a record made no sense, and the rest was skipped */
	uint8_t whole[UINT16_MAX]; /* a record that wraps, put together */
};

void ring_reader_init(struct ring_reader *reader, struct perf_event_mmap_page *control,
		      const void *data, uint64_t size);

/* The bytes that the kernel has written and we have not consumed. */
uint64_t ring_reader_backlog(const struct ring_reader *reader);

/* Takes in what the kernel has written up to now. */
void ring_reader_begin(struct ring_reader *reader);

/* The oldest record and its size, header included, valid until it is consumed. NULL if none. */
const uint8_t *ring_reader_peek(struct ring_reader *reader, uint32_t *size);

static inline void ring_reader_consume(struct ring_reader *reader, uint32_t size)
{
	reader->tail += size;
}

/* Gives consumed space back. True if the ring came so near full that it may have lost records. */
bool ring_reader_end(struct ring_reader *reader);

#endif
