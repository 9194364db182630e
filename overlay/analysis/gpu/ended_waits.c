#include "ended_waits.h"

#define SHORTEST_NS (200 * NS_PER_US)

void ended_waits_add(struct ended_waits *waits, const struct ended_wait *wait)
{
	if (wait->end_ns - wait->start_ns >= SHORTEST_NS)
		waits->items[waits->count++ % ENDED_WAIT_LIMIT] = *wait;
}

const struct ended_wait *ended_waits_find(const struct ended_waits *waits, int32_t tid,
					  int64_t start_ns, int64_t end_ns)
{
	size_t oldest = waits->count > ENDED_WAIT_LIMIT ? waits->count - ENDED_WAIT_LIMIT : 0;
	int64_t middle_ns = start_ns + (end_ns - start_ns) / 2;

	for (size_t i = waits->count; i-- > oldest;) {
		const struct ended_wait *wait = &waits->items[i % ENDED_WAIT_LIMIT];

		if (wait->end_ns < middle_ns)
			break;
		if (wait->tid == tid && wait->start_ns <= middle_ns)
			return wait;
	}
	return NULL;
}
