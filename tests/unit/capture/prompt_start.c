/* Whether the time from a wake-up to the start is a lack of CPU, when that CPU switches between. */
#include "tests/support/sched_script.h"
#include "tests/support/unit.h"

enum { GAME = 100, SERVER = 200, FIRST = 300, SECOND = 400 };

static struct sched_script script;

static void put(int64_t us, size_t cpu, enum sched_kind kind, int32_t current, int32_t other,
		uint16_t flags)
{
	sched_script_put(&script, us, cpu,
			 (struct sched_record){ .current = { current, current },
						.other = { other, other },
						.kind = kind,
						.flags = flags });
}

/* The game is woken at 1 ms. Its CPU goes to `between` 5 us later, and to it after `delay_us`. */
static int64_t us_without_cpu(size_t waking_cpu, int32_t between, int64_t delay_us)
{
	int32_t holder = waking_cpu ? FIRST : SERVER;

	script = (struct sched_script){ 0 };
	put(100, 0, SCHED_SWITCH, GAME, holder, SCHED_ASLEEP);
	put(1000, waking_cpu, SCHED_WAKE, SERVER, GAME, SCHED_ASLEEP);
	put(1005, 0, SCHED_SWITCH, holder, between, SCHED_ASLEEP);
	put(1000 + delay_us, 0, SCHED_SWITCH, between, GAME, 0);

	const struct path_reply *reply = sched_script_path(&script, GAME, 2000);
	int64_t ns = 0;

	for (uint32_t i = 0; i < reply->slice_count; i++) {
		const struct path_slice *slice = &reply->slices[i];

		if (slice->state == PATH_READY || slice->state == PATH_PREEMPTED)
			ns += slice->duration_ns;
		else
			assert_int_equal(slice->state, PATH_RUNNING);
	}
	return ns / NS_PER_US;
}

TEST(a_switch_while_the_wake_up_crosses_cpus_is_no_lack_of_cpu)
{
	assert_int_equal(us_without_cpu(1, SECOND, 16), 0);
	assert_int_equal(us_without_cpu(1, SECOND, 100), 0);
	assert_int_equal(us_without_cpu(1, 0, 16), 0);
}

TEST(a_later_start_is_a_lack_of_cpu)
{
	assert_int_equal(us_without_cpu(1, SECOND, 101), 101);
	assert_int_equal(us_without_cpu(1, 0, 101), 101);
}

TEST(a_cpu_that_passes_over_a_thread_that_it_woke_has_kept_it_waiting)
{
	assert_int_equal(us_without_cpu(0, SECOND, 16), 16);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_switch_while_the_wake_up_crosses_cpus_is_no_lack_of_cpu),
		cmocka_unit_test(a_later_start_is_a_lack_of_cpu),
		cmocka_unit_test(a_cpu_that_passes_over_a_thread_that_it_woke_has_kept_it_waiting),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
