/* The order stage against the simplest model: a stable sort of all that was pushed. */
#include "stream/order.h"

#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

enum { CPU_COUNT_LIMIT = 12, RECORD_COUNT = 4000 };

/* A record's `pid` is its place in the order of arrival, and its payload follows from that. */
struct trial {
	uint64_t seed;
	struct order *order;
	struct record pushed[RECORD_COUNT], popped[RECORD_COUNT];
	size_t pushed_count, popped_count;
	int64_t horizon_ns;
};

static uint8_t payload[RECORD_SIZE_LIMIT];

static void push(struct order *order, int64_t time_ns, int32_t serial, uint32_t size)
{
	memset(payload, serial, size);
	order_push(order,
		   &(struct record){
			   .time_ns = time_ns, .pid = serial, .data = payload, .size = size });
}

static void push_horizon(struct order *order, int64_t time_ns)
{
	order_push(order, &(struct record){ .kind = RECORD_HORIZON, .time_ns = time_ns });
}

static bool pop(struct order *order, struct record *record)
{
	if (!order_pop(order, record))
		return false;
	memset(payload, record->pid, record->size);
	assert_true(memcmp(record->data, payload, record->size) == 0);
	return true;
}

static void pop_some(struct trial *trial, int64_t most)
{
	struct record record;

	while (most-- && pop(trial->order, &record)) {
		assert_true(record.time_ns <= trial->horizon_ns);
		trial->popped[trial->popped_count++] = record;
	}
}

/* What one CPU's ring holds from `start_ns` on. Interrupts swap neighbours now and then. */
static void drain_ring(struct trial *trial, int64_t start_ns, int64_t end_ns)
{
	uint64_t *seed = &trial->seed;

	for (int64_t time_ns = start_ns; time_ns < end_ns && trial->pushed_count < RECORD_COUNT;
	     time_ns += random_between(seed, 0, 9)) {
		struct record *record = &trial->pushed[trial->pushed_count];

		record->pid = (int32_t)trial->pushed_count++;
		record->time_ns =
			max_i64(start_ns, time_ns - random_between(seed, 0, 20) / 20 * 15);
		record->size = (uint32_t)(random_between(seed, 0, 199) ? random_between(seed, 0, 99)
								       : RECORD_SIZE_LIMIT);
		push(trial->order, record->time_ns, record->pid, record->size);
	}
}

static int compare(const void *first, const void *second)
{
	const struct record *a = first, *b = second;

	return a->time_ns != b->time_ns ? (a->time_ns < b->time_ns ? -1 : 1) : a->pid - b->pid;
}

static void run_trial(struct trial *trial)
{
	uint64_t *seed = &trial->seed;
	int64_t cpu_count = random_between(seed, 1, CPU_COUNT_LIMIT), now_ns = 1;
	int64_t drained_ns[CPU_COUNT_LIMIT] = { 0 };

	while (trial->pushed_count < RECORD_COUNT) {
		int64_t cpu = random_between(seed, 0, cpu_count - 1);

		now_ns += random_between(seed, 0, 100);
		/* One drain in ten finds that the ring overflowed. */
		if (random_between(seed, 0, 9))
			drain_ring(trial, drained_ns[cpu], now_ns);
		drained_ns[cpu] = trial->horizon_ns = now_ns;
		for (cpu = 0; cpu < cpu_count; cpu++)
			trial->horizon_ns = min_i64(trial->horizon_ns, drained_ns[cpu]);
		push_horizon(trial->order, trial->horizon_ns);
		pop_some(trial, random_between(seed, 0, 150));
	}
	order_flush(trial->order);
	trial->horizon_ns = INT64_MAX;
	pop_some(trial, INT64_MAX);
}

TEST(any_order_of_draining_gives_a_stable_sort)
{
	for (uint64_t seed = 1; seed <= 100; seed++) {
		struct trial *trial = allocate(1, sizeof(*trial));

		trial->seed = seed;
		trial->order = order_create();
		run_trial(trial);
		qsort(trial->pushed, RECORD_COUNT, sizeof(struct record), compare);
		assert_int_equal(trial->popped_count, RECORD_COUNT);
		for (size_t i = 0; i < RECORD_COUNT; i++) {
			assert_int_equal(compare(&trial->popped[i], &trial->pushed[i]), 0);
			assert_int_equal(trial->popped[i].size, trial->pushed[i].size);
		}
		order_destroy(trial->order);
		free(trial);
	}
}

TEST(a_horizon_releases_all_up_to_it_and_a_straggler_keeps_its_time)
{
	struct order *order = order_create();
	struct record record;

	push(order, 30, 1, 0);
	push(order, 20, 2, 0);
	assert_false(pop(order, &record));
	push_horizon(order, 20);
	assert_true(pop(order, &record));
	assert_int_equal(record.pid, 2);
	assert_false(pop(order, &record));
	push(order, 10, 3, 0);
	assert_true(pop(order, &record));
	assert_int_equal(record.time_ns, 10);
	assert_false(pop(order, &record));
	order_destroy(order);
}

TEST(past_the_memory_limit_the_oldest_leave_early)
{
	enum { SIZE = 60000, FITTING = ORDER_MEMORY_LIMIT / SIZE };
	struct order *order = order_create();
	struct record record;
	int32_t popped = 0;

	for (int32_t pushed = 0; pushed < FITTING + 100; pushed++) {
		push(order, pushed + 1, pushed, SIZE);
		while (pop(order, &record))
			assert_int_equal(record.pid, popped++);
		assert_true(pushed - popped < FITTING);
	}
	assert_in_range(popped, 100, FITTING / 4);
	order_destroy(order);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_order_of_draining_gives_a_stable_sort),
		cmocka_unit_test(a_horizon_releases_all_up_to_it_and_a_straggler_keeps_its_time),
		cmocka_unit_test(past_the_memory_limit_the_oldest_leave_early),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
