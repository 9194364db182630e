/* Which of a thread's timed sleeps belong to its wait for another thread. */
#include "tests/support/sched_script.h"
#include "tests/support/unit.h"

enum { GAME = 100, WORKER, BYSTANDER };

/* The game sleeps a few times for 4 ms while the worker runs, and then until the worker wakes it.
 */
struct scene {
	int timeouts;
	int64_t run_us, last_sleep_us; /* the first, after each timeout; the second, 0 for none */
	bool wakes_another;
};

static struct sched_script script;
static int64_t now_us;

static void after(int64_t us, enum sched_kind kind, int32_t current, int32_t other, uint16_t flags)
{
	now_us += us;
	sched_script_put(&script, now_us, 0,
			 (struct sched_record){ .current = { GAME, current },
						.other = { GAME, other },
						.kind = kind,
						.flags = flags });
}

static void play(struct scene scene)
{
	after(1000, SCHED_SWITCH, GAME, WORKER, SCHED_ASLEEP);
	for (int i = 0; i < scene.timeouts; i++) {
		after(4000, SCHED_WAKE, WORKER, GAME,
		      SCHED_ASLEEP | SCHED_BY_INTERRUPT | SCHED_BY_TIMER);
		after(10, SCHED_SWITCH, WORKER, GAME, 0);
		if (scene.wakes_another && i == scene.timeouts - 1)
			after(1, SCHED_WAKE, GAME, BYSTANDER, SCHED_ASLEEP);
		if (!scene.last_sleep_us && i == scene.timeouts - 1)
			return;
		after(scene.run_us, SCHED_SWITCH, GAME, WORKER, SCHED_ASLEEP);
	}
	after(scene.last_sleep_us, SCHED_WAKE, WORKER, GAME, SCHED_ASLEEP);
	after(10, SCHED_SWITCH, WORKER, GAME, 0);
}

static int64_t ms_in(enum path_state state, struct scene scene)
{
	script = (struct sched_script){ 0 };
	now_us = 0;
	play(scene);

	const struct path_reply *reply = sched_script_path(&script, GAME, now_us);
	int64_t ns = 0;

	for (uint32_t i = 0; i < reply->slice_count; i++) {
		assert_true(reply->slices[i].state < PATH_INTERRUPT ||
			    reply->slices[i].state == state);
		ns += reply->slices[i].state == state ? reply->slices[i].duration_ns : 0;
	}
	return ns / NS_PER_MS;
}

TEST(a_wait_that_is_retried_goes_whole_to_the_thread_that_ends_it)
{
	assert_int_equal(ms_in(PATH_TIMER, (struct scene){ 2, 20, 3000, false }), 0);
	assert_int_equal(ms_in(PATH_TIMER, (struct scene){ 9, 20, 4000, false }), 0);
}

TEST(a_frame_limiter_before_a_wait_stays_sleep)
{
	assert_int_equal(ms_in(PATH_TIMER, (struct scene){ 1, 20, 3000, false }), 4);
	assert_int_equal(ms_in(PATH_TIMER, (struct scene){ 3, 500, 3000, false }), 12);
	assert_int_equal(ms_in(PATH_TIMER, (struct scene){ 2, 20, 9000, false }), 8);
	assert_int_equal(ms_in(PATH_TIMER, (struct scene){ 2, 20, 3000, true }), 8);
	assert_int_equal(ms_in(PATH_TIMER, (struct scene){ 2, 20, 0, false }), 8);
}

TEST(three_timeouts_or_more_that_no_thread_ends_are_polling)
{
	assert_int_equal(ms_in(PATH_POLLING, (struct scene){ 3, 20, 0, false }), 12);
	assert_int_equal(ms_in(PATH_POLLING, (struct scene){ 9, 20, 0, false }), 36);
	assert_int_equal(ms_in(PATH_POLLING, (struct scene){ 3, 20, 9000, false }), 12);
	assert_int_equal(ms_in(PATH_POLLING, (struct scene){ 3, 20, 3000, true }), 12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_that_is_retried_goes_whole_to_the_thread_that_ends_it),
		cmocka_unit_test(a_frame_limiter_before_a_wait_stays_sleep),
		cmocka_unit_test(three_timeouts_or_more_that_no_thread_ends_are_polling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
