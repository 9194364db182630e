#include "sched_rings.h"

#include <stdlib.h>

struct cursor {
	int64_t time_ns; /* of the record at `place` */
	uint64_t first, place, end;
	uint32_t cpu;
};

static uint64_t head_of(const struct sched_rings *rings, uint32_t cpu)
{
	return __atomic_load_n(&rings->cpus[cpu].head, __ATOMIC_ACQUIRE);
}

static const struct sched_record *record_at(const struct sched_rings *rings, uint32_t cpu,
					    uint64_t place)
{
	return &rings->records[(size_t)cpu * rings->size + (place & (rings->size - 1))];
}

static uint64_t oldest_of(uint64_t head, uint32_t kept)
{
	return head > kept ? head - kept : 0;
}

int64_t sched_rings_complete_from(const struct sched_rings *rings)
{
	int64_t from_ns = rings->start_ns;

	for (uint32_t cpu = 0; cpu < rings->cpu_count; cpu++) {
		/* The oldest eighth is left for the kernel to overwrite while we read. */
		uint64_t oldest = oldest_of(head_of(rings, cpu), rings->size - rings->size / 8);

		if (oldest)
			from_ns = max_i64(from_ns, record_at(rings, cpu, oldest)->time_ns + 1);
	}
	return from_ns;
}

/* The first place from `low` to `high` whose record is not before `time_ns`. */
static uint64_t search(const struct sched_rings *rings, uint32_t cpu, uint64_t low, uint64_t high,
		       int64_t time_ns)
{
	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (record_at(rings, cpu, middle)->time_ns < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void sift_down(struct cursor *heap, size_t count, size_t at)
{
	struct cursor moved = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && heap[child + 1].time_ns < heap[child].time_ns;
		if (heap[child].time_ns >= moved.time_ns)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

bool sched_rings_read(const struct sched_rings *rings, int64_t from_ns, int64_t until_ns,
		      struct sched_sink sink)
{
	struct cursor *heap = allocate(rings->cpu_count, sizeof(*heap));
	size_t count = 0;
	bool is_whole = true;

	for (uint32_t cpu = 0; cpu < rings->cpu_count; cpu++) {
		uint64_t head = head_of(rings, cpu),
			 oldest = oldest_of(head, rings->size - rings->size / 16);
		uint64_t first = search(rings, cpu, oldest, head, from_ns);
		uint64_t end = search(rings, cpu, first, head, until_ns);

		is_whole &= !oldest || first > oldest;
		if (first < end)
			heap[count++] = (struct cursor){ record_at(rings, cpu, first)->time_ns,
							 first, first, end, cpu };
	}
	for (size_t at = count / 2; at--;)
		sift_down(heap, count, at);
	while (count) {
		struct sched_record record = *record_at(rings, heap->cpu, heap->place++);

		sink.put(sink.context, heap->cpu, &record);
		if (heap->place < heap->end) {
			heap->time_ns = record_at(rings, heap->cpu, heap->place)->time_ns;
		} else {
			__atomic_thread_fence(__ATOMIC_ACQUIRE);
			is_whole &= head_of(rings, heap->cpu) - heap->first < rings->size;
			*heap = heap[--count];
		}
		sift_down(heap, count, 0);
	}
	free(heap);
	return is_whole;
}
