/*
 * Records arrive as long ascending runs: one for each pass over a CPU's ring, or one for a whole
 * sorted file. They are copied into chunks as they come, and a heap merges the runs by their heads:
 *
 *     arrival:  10 14 19 | 11 14 20 | 17        three runs
 *     heap:     10, 11, 17                      then 11, 14, 17; and so on
 *
 * Only the newest run ever grows, so of two equal times the one in the older run came first. A
 * run stays within one chunk, and a chunk is used again once its last record has left.
 */
#include "stream/order.h"

#include <assert.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
	CHUNK_SIZE = 2 * RECORD_SIZE_LIMIT,
	CHUNK_LIMIT = ORDER_MEMORY_LIMIT / CHUNK_SIZE,
	PREFETCH_DISTANCE = 256,
	SPARE_LIMIT = 128, /* so that a burst does not keep its memory for good */
};

struct chunk {
	struct chunk *next_spare;
	size_t used, held; /* bytes, records */
	/* Records, each before its payload. Here their `data` points to the next of the run. */
	alignas(struct record) char bytes[CHUNK_SIZE];
};

struct run {
	int64_t time_ns; /* of `head` */
	uint64_t serial;
	const struct record *head;
	struct chunk *chunk;
};

struct order {
	struct run *heap;
	size_t run_count, heap_capacity;
	uint64_t next_serial;
	struct chunk *filling, *spares;
	size_t chunk_count, spare_count; /* spares count only as spares */
	struct record *tail;             /* of the newest run; NULL once that cannot grow */
	int64_t horizon_ns, newest_ns;
};

struct order *order_create(void)
{
	struct order *order = allocate(1, sizeof(*order));

	order->horizon_ns = INT64_MIN;
	order->newest_ns = INT64_MIN;
	return order;
}

static struct chunk *take_spare(struct order *order)
{
	struct chunk *chunk = order->spares;

	order->spares = chunk->next_spare;
	order->spare_count--;
	return chunk;
}

void order_destroy(struct order *order)
{
	struct record record;

	if (!order)
		return;
	order_flush(order);
	while (order_pop(order, &record))
		;
	while (order->spares)
		free(take_spare(order));
	free(order->filling);
	free(order->heap);
	free(order);
}

static inline bool comes_before(const struct run *a, const struct run *b)
{
	return a->time_ns < b->time_ns || (a->time_ns == b->time_ns && a->serial < b->serial);
}

static void start_run(struct order *order, const struct record *head)
{
	struct run run = { head->time_ns, order->next_serial++, head, order->filling };
	size_t index = order->run_count++;

	order->heap = grow_array(order->heap, &order->heap_capacity, order->run_count, sizeof(run));
	for (; index && comes_before(&run, &order->heap[(index - 1) / 2]); index = (index - 1) / 2)
		order->heap[index] = order->heap[(index - 1) / 2];
	order->heap[index] = run;
}

/* Puts `run` where the top was, and lets it sink to its place. */
static inline void replace_top_run(struct order *order, struct run run)
{
	struct run *heap = order->heap;
	size_t index = 0;

	for (size_t child = 1; child < order->run_count; child = 2 * index + 1) {
		if (child + 1 < order->run_count)
			child += comes_before(&heap[child + 1], &heap[child]);
		if (comes_before(&run, &heap[child]))
			break;
		heap[index] = heap[child];
		index = child;
	}
	heap[index] = run;
}

static void start_chunk(struct order *order)
{
	struct chunk *chunk =
		order->spares ? take_spare(order) : reallocate(NULL, 1, sizeof(*chunk));

	chunk->used = 0;
	chunk->held = 0;
	order->filling = chunk;
	order->chunk_count++;
	order->tail = NULL;
}

/* Leaves the bytes alone: the caller of order_pop() is still to read them. */
static void recycle_chunk(struct order *order, struct chunk *chunk)
{
	if (chunk == order->filling) {
		chunk->used = 0;
		return;
	}
	if (order->spare_count == SPARE_LIMIT)
		free(take_spare(order));
	chunk->next_spare = order->spares;
	order->spares = chunk;
	order->spare_count++;
	order->chunk_count--;
}

void order_push(struct order *order, const struct record *record)
{
	if (record->kind == RECORD_HORIZON) {
		order->horizon_ns = max_i64(order->horizon_ns, record->time_ns);
		return;
	}
	assert(record->size <= RECORD_SIZE_LIMIT);

	size_t size = sizeof(*record) + record->size;

	size += -size % alignof(struct record);
	if (!order->filling || order->filling->used + size > CHUNK_SIZE)
		start_chunk(order);

	struct chunk *chunk = order->filling;
	struct record *copy = (void *)(chunk->bytes + chunk->used);

	chunk->used += size;
	chunk->held++;
	*copy = *record;
	copy->data = NULL;
	if (order->tail && order->tail->time_ns <= record->time_ns)
		order->tail->data = copy;
	else
		start_run(order, copy);
	order->tail = copy;
	order->newest_ns = max_i64(order->newest_ns, record->time_ns);
	if (record->size)
		memcpy(copy + 1, record->data, record->size);
}

void order_flush(struct order *order)
{
	order->horizon_ns = max_i64(order->horizon_ns, order->newest_ns);
}

bool order_pop(struct order *order, struct record *record)
{
	struct run *run = order->heap;

	if (!order->run_count ||
	    (run->time_ns > order->horizon_ns && order->chunk_count <= CHUNK_LIMIT))
		return false;

	const struct record *head = run->head;

	*record = *head;
	record->data = head + 1;
	if (--run->chunk->held == 0)
		recycle_chunk(order, run->chunk);
	if (head->data) {
		const struct record *next = head->data;

		__builtin_prefetch((const char *)next + PREFETCH_DISTANCE);
		replace_top_run(order,
				(struct run){ next->time_ns, run->serial, next, run->chunk });
		return true;
	}
	if (head == order->tail)
		order->tail = NULL;
	order->run_count--;
	replace_top_run(order, order->heap[order->run_count]);
	return true;
}
