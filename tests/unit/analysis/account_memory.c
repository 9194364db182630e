/* The linker routes the accounting's allocations through the counters here. */
#include "tests/support/story.h"
#include "tests/support/unit.h"

void *real_allocate(size_t count, size_t size) __asm__("__real_allocate");
void *real_reallocate(void *items, size_t count, size_t size) __asm__("__real_reallocate");
void *real_grow_array(void *items, size_t *capacity, size_t needed,
		      size_t size) __asm__("__real_grow_array");
void *counted_allocate(size_t count, size_t size) __asm__("__wrap_allocate");
void *counted_reallocate(void *items, size_t count, size_t size) __asm__("__wrap_reallocate");
void *counted_grow_array(void *items, size_t *capacity, size_t needed,
			 size_t size) __asm__("__wrap_grow_array");

static size_t allocations;

void *counted_allocate(size_t count, size_t size)
{
	allocations++;
	return real_allocate(count, size);
}

void *counted_reallocate(void *items, size_t count, size_t size)
{
	allocations++;
	return real_reallocate(items, count, size);
}

void *counted_grow_array(void *items, size_t *capacity, size_t needed, size_t size)
{
	allocations += needed > *capacity;
	return real_grow_array(items, capacity, needed, size);
}

static void play_frames(struct account *account, int64_t first, int64_t end)
{
	for (int64_t frame = first; frame < end; frame++) {
		struct task task = { 10 + (int32_t)(frame % 5), 100 + (int32_t)(frame % 15) };
		uint64_t key = request_key((uint64_t)task.pid, (uint64_t)frame);
		int64_t at_us = frame * 1000;

		story_request(account, at_us, task, EVENT_SUBMIT, key);
		story_request(account, at_us + 10, task, EVENT_START, key);
		story_wait_begin(account, at_us + 20, task, WAIT_LAYER_DRIVER, key);
		story_request(account, at_us + 300, task, EVENT_FINISH, key);
		story_wait_end(account, at_us + 300 + frame % 7 * 100, task, WAIT_LAYER_DRIVER,
			       key);
	}
}

TEST(the_steady_state_allocates_nothing)
{
	struct account *account = story_begin((struct account_options){ .keeps_intervals = true });

	/* One wait that never ends is the worst case for the union of blocked time. */
	story_wait_begin(account, 0, (struct task){ 10, 99 }, WAIT_LAYER_DRIVER, 1);
	play_frames(account, 0, 20000);
	story_interval(account, 20000000);
	assert_true(allocations > 0);
	allocations = 0;
	play_frames(account, 20000, 100000);
	assert_int_equal(allocations, 0);
	assert_int_equal(story_client(story_total(account), 11)->waits, 20000);
	story_end(account);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_steady_state_allocates_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
