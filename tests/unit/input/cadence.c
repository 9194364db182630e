#include "tests/support/unit.h"

#include "overlay/input/frames/cadence.h"

#include <string.h>

struct told {
	int64_t count, total_ns, last_ns, last_time_ns, longest_ns;
};

static void put(void *context, const struct record *record)
{
	struct told *told = context;

	memcpy(&told->last_ns,
	       (const char *)record->data + record_format_field(record->format, "frame_ns")->offset,
	       sizeof(told->last_ns));
	assert_true(told->last_ns > 0 && record->time_ns >= told->last_time_ns);
	told->last_time_ns = record->time_ns;
	told->total_ns += told->last_ns;
	told->longest_ns = max_i64(told->longest_ns, told->last_ns);
	told->count++;
}

TEST(stamps_rounded_to_refreshes_keep_the_count_and_the_total)
{
	const int64_t refresh_ns = 16667000;

	for (uint64_t round = 1; round <= 50; round++) {
		uint64_t seed = round;
		struct told told = { 0 };
		struct frame_outlet outlet = { &(struct record_sink){ put, &told }, 0 };
		struct cadence cadence = { .pid = 7 };
		int64_t now_ns = refresh_ns, stamp_ns = 0;

		for (int frame = 0; frame <= 1000; frame++) {
			stamp_ns = now_ns / refresh_ns * refresh_ns;
			cadence_put(&cadence, (struct presentation){ 1, 100, stamp_ns }, outlet);
			if (random_between(&seed, 0, 20) == 0)
				cadence_flush(&cadence, outlet);
			now_ns +=
				frame == 999 ? refresh_ns : random_between(&seed, 1, 9) * NS_PER_MS;
		}
		cadence_flush(&cadence, outlet);
		assert_int_equal(told.count, 1000);
		assert_int_equal(told.total_ns, stamp_ns - refresh_ns);
		assert_true(cadence.has_shared_stamps);
	}
}

/* `count` frames with each of the stamps from `first_ms` to `last_ms`, 16 ms apart. */
static void present_unsynced(struct cadence *cadence, struct told *told, int64_t first_ms,
			     int64_t last_ms, int count)
{
	struct frame_outlet outlet = { &(struct record_sink){ put, told }, 0 };

	for (int64_t ms = first_ms; ms <= last_ms; ms += 16) {
		for (int i = 0; i < count; i++)
			cadence_put(cadence, (struct presentation){ 1, 100, ms * NS_PER_MS },
				    outlet);
		cadence_flush(cadence, outlet);
	}
}

TEST(a_pause_is_not_spread_over_the_frames_that_share_the_next_stamp)
{
	struct cadence cadence = { .pid = 7 };
	struct told told = { 0 };

	present_unsynced(&cadence, &told, 16, 160, 4);
	assert_int_equal(told.longest_ns, 4 * NS_PER_MS);
	present_unsynced(&cadence, &told, 368, 368, 4);
	assert_int_equal(told.longest_ns, 196 * NS_PER_MS);
	assert_int_equal(told.last_ns, 4 * NS_PER_MS);
	present_unsynced(&cadence, &told, 768, 768, 4);
	assert_in_range(told.longest_ns, 384 * NS_PER_MS, 400 * NS_PER_MS);
	assert_int_equal(told.total_ns, 752 * NS_PER_MS);
}

TEST(frames_that_go_on_under_a_stuck_stamp_are_no_pause)
{
	struct cadence cadence = { .pid = 7 };
	struct told told = { 0 };

	present_unsynced(&cadence, &told, 16, 160, 4);
	present_unsynced(&cadence, &told, 160, 160, 996);
	present_unsynced(&cadence, &told, 4160, 4160, 4);
	assert_int_equal(told.longest_ns, 4 * NS_PER_MS);
	assert_int_equal(told.total_ns, 4144 * NS_PER_MS);
}

static void present(struct cadence *cadence, struct told *told, uint32_t window, int64_t area,
		    int64_t ms)
{
	struct frame_outlet outlet = { &(struct record_sink){ put, told }, 0 };

	cadence_put(cadence, (struct presentation){ window, area, ms * NS_PER_MS }, outlet);
	cadence_flush(cadence, outlet);
}

TEST(the_largest_window_counts_until_it_falls_silent)
{
	struct cadence cadence = { .pid = 7 };
	struct told told = { 0 };

	for (int64_t ms = 10; ms <= 100; ms += 10) {
		present(&cadence, &told, 1, 100, ms);
		present(&cadence, &told, 2, 900, ms + 3);
	}
	assert_int_equal(told.count, 9);
	assert_int_equal(told.total_ns, 90 * NS_PER_MS);

	present(&cadence, &told, 1, 100, 2000);
	present(&cadence, &told, 1, 100, 2020);
	assert_int_equal(told.count, 10);
	assert_int_equal(told.last_ns, 20 * NS_PER_MS);
	assert_false(cadence.has_shared_stamps);
}

TEST(a_frame_that_is_read_late_keeps_its_length)
{
	struct cadence cadence = { .pid = 7 };
	struct told told = { 0 };
	struct frame_outlet outlet = { &(struct record_sink){ put, &told }, 500 };

	cadence_put(&cadence, (struct presentation){ 1, 1, 100 }, outlet);
	cadence_put(&cadence, (struct presentation){ 1, 1, 130 }, outlet);
	cadence_flush(&cadence, outlet);
	assert_int_equal(told.last_ns, 30);
	assert_int_equal(told.last_time_ns, 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stamps_rounded_to_refreshes_keep_the_count_and_the_total),
		cmocka_unit_test(a_pause_is_not_spread_over_the_frames_that_share_the_next_stamp),
		cmocka_unit_test(frames_that_go_on_under_a_stuck_stamp_are_no_pause),
		cmocka_unit_test(the_largest_window_counts_until_it_falls_silent),
		cmocka_unit_test(a_frame_that_is_read_late_keeps_its_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
