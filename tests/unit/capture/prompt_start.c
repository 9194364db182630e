/* Whether the time from a wake-up to the start is a lack of CPU, when that CPU switches between. */
#include "overlay/capture/sched/path_finder.h"
#include "tests/support/unit.h"

enum { GAME = 100, SERVER = 200, FIRST = 300, SECOND = 400, CPU_COUNT = 2, RING_SIZE = 8 };

static struct sched_record records[CPU_COUNT * RING_SIZE];
static struct sched_cpu cpus[CPU_COUNT];

static void put(int64_t us, size_t cpu, enum sched_kind kind, int32_t current, int32_t other,
		uint16_t flags)
{
	records[cpu * RING_SIZE + cpus[cpu].head++] =
		(struct sched_record){ .time_ns = NS_PER_S + us * NS_PER_US,
				       .current = { current, current },
				       .other = { other, other },
				       .kind = kind,
				       .flags = flags | SCHED_CALLERS };
}

/* The game is woken at 1 ms. Its CPU goes to `between` 5 us later, and to it after `delay_us`. */
static int64_t us_without_cpu(size_t waking_cpu, int32_t between, int64_t delay_us)
{
	static struct path_reply reply;
	struct sched_rings rings = { records, cpus, CPU_COUNT, RING_SIZE, 0 };
	int32_t holder = waking_cpu ? FIRST : SERVER;
	struct path_finder finder;
	int64_t ns = 0;

	cpus[0].head = cpus[1].head = 0;
	put(100, 0, SCHED_SWITCH, GAME, holder, SCHED_ASLEEP);
	put(1000, waking_cpu, SCHED_WAKE, SERVER, GAME, SCHED_ASLEEP);
	put(1005, 0, SCHED_SWITCH, holder, between, SCHED_ASLEEP);
	put(1000 + delay_us, 0, SCHED_SWITCH, between, GAME, 0);
	path_finder_init(&finder, &rings, ARRAY_LENGTH(records));
	path_finder_answer(&finder,
			   &(struct path_query){ .start_ns = NS_PER_S,
						 .end_ns = NS_PER_S + 2 * NS_PER_MS,
						 .pid = GAME,
						 .tid = GAME },
			   2 * NS_PER_S, &reply);
	path_finder_finish(&finder);
	for (uint32_t i = 0; i < reply.slice_count; i++) {
		const struct path_slice *slice = &reply.slices[i];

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
