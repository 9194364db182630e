/* From the X server's rounded stamps to frame times. */
#include "tests/support/unit.h"

#include "overlay/input/frames/spacing.h"
#include "overlay/input/frames/x_stamps.h"

enum { FRAMES = 600, BATCH = 37, SETTLING = 40 };

#define START_NS (1000 * NS_PER_S)

static int64_t floor_to(int64_t ns, int64_t step_ns)
{
	return ns / step_ns * step_ns;
}

/* In batches, as at each refresh. Returns the longest frame after the first few. */
static int64_t space(const struct stamp *stamps, int64_t *ends_ns)
{
	int64_t longest_ns = 0;

	ends_ns[0] = (stamps[0].earliest_ns + stamps[0].latest_ns) / 2;
	for (size_t done = 1; done < FRAMES; done += BATCH) {
		int64_t usual_ns =
			done > 1 ? (ends_ns[done - 1] - ends_ns[0]) / (int64_t)(done - 1) : 0;

		spacing_even_out(ends_ns[done - 1], stamps + done,
				 (size_t)min_i64(BATCH, (int64_t)(FRAMES - done)), usual_ns,
				 ends_ns + done);
	}
	for (size_t i = 1; i < FRAMES; i++) {
		assert_true(ends_ns[i] > ends_ns[i - 1]);
		if (i > SETTLING)
			longest_ns = max_i64(longest_ns, ends_ns[i] - ends_ns[i - 1]);
	}
	return longest_ns;
}

TEST(any_frames_stay_within_their_stamps_and_exact_ones_are_kept)
{
	for (uint64_t round = 1; round <= 200; round++) {
		uint64_t seed = round;
		int64_t step_ns = round % 4 ? random_between(&seed, 1, 17) * NS_PER_MS : 0;
		int64_t now_ns = START_NS, ends_ns[FRAMES];
		struct stamp stamps[FRAMES];

		for (size_t i = 0; i < FRAMES; i++) {
			now_ns += random_between(&seed, 100, i % 50 ? 9000 : 90000) * NS_PER_US;
			stamps[i].earliest_ns = step_ns ? floor_to(now_ns, step_ns) : now_ns;
			stamps[i].latest_ns = stamps[i].earliest_ns + step_ns;
		}
		space(stamps, ends_ns);
		for (size_t i = 0; i < FRAMES; i++)
			assert_in_range(ends_ns[i],
					stamps[i].earliest_ns - step_ns / 8 - (step_ns > 0),
					stamps[i].latest_ns + step_ns / 8 + (step_ns ? FRAMES : 0));
	}
}

TEST(even_frames_stamped_in_milliseconds_stay_even)
{
	for (int64_t frame_ns = 310 * NS_PER_US; frame_ns < 20 * NS_PER_MS;
	     frame_ns += frame_ns / 7) {
		struct stamp stamps[FRAMES];
		int64_t ends_ns[FRAMES];

		for (int64_t i = 0; i < FRAMES; i++) {
			stamps[i].earliest_ns = floor_to(START_NS + i * frame_ns, NS_PER_MS);
			stamps[i].latest_ns = stamps[i].earliest_ns + NS_PER_MS;
		}
		assert_in_range(space(stamps, ends_ns), frame_ns * 99 / 100, frame_ns * 105 / 100);
	}
}

struct display {
	int64_t refresh_ns;
	bool is_synchronised, has_damage, skips;
};

/* Frame 300 takes `extra_ns` longer. Returns the longest frame as read back. */
static int64_t play_on(struct display display, int64_t frame_ns, int64_t extra_ns)
{
	struct x_stamps x = { 0 };
	struct stamp stamps[FRAMES];
	int64_t ends_ns[FRAMES], now_ns = floor_to(START_NS, display.refresh_ns);

	for (size_t i = 0; i < FRAMES; i++) {
		now_ns += frame_ns + (i == 300 ? extra_ns : 0);

		int64_t ust_ns = floor_to(now_ns, display.refresh_ns);
		bool is_skipped = display.skips && now_ns + frame_ns < ust_ns + display.refresh_ns;
		int64_t drawn_ns = display.is_synchronised ? ust_ns + 200 * NS_PER_US : now_ns;

		if (display.has_damage && !is_skipped)
			x_stamps_put_damage(&x, (struct box){ 0, 0, 10, 10 }, false, 100,
					    floor_to(drawn_ns, NS_PER_MS));
		stamps[i] = x_stamps_put_completion(
			&x,
			(struct completion){ ust_ns, is_skipped, { now_ns - NS_PER_S, now_ns } });
	}
	return space(stamps, ends_ns);
}

TEST(an_even_100_fps_without_sync_at_144_hz_has_no_slow_frames)
{
	struct display display = { NS_PER_S / 144, .has_damage = true };

	assert_in_range(play_on(display, 10 * NS_PER_MS, 0), 9900 * NS_PER_US, 10300 * NS_PER_US);
	assert_in_range(play_on(display, 10 * NS_PER_MS, 12 * NS_PER_MS), 20 * NS_PER_MS,
			23 * NS_PER_MS);
}

TEST(a_missed_refresh_with_sync_is_exactly_two)
{
	struct display display = { 16667 * NS_PER_US, .is_synchronised = true, .has_damage = true };

	assert_int_equal(play_on(display, display.refresh_ns, display.refresh_ns),
			 2 * display.refresh_ns);
}

TEST(frames_that_share_a_refresh_are_even_and_a_pause_among_them_is_one_frame)
{
	const struct display displays[] = {
		{ 16 * NS_PER_MS, .has_damage = false },
		{ 16 * NS_PER_MS, .is_synchronised = true, .has_damage = true, .skips = true },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(displays); i++) {
		assert_in_range(play_on(displays[i], 7 * NS_PER_MS, 0), 6900 * NS_PER_US,
				7700 * NS_PER_US);
		assert_in_range(play_on(displays[i], 7 * NS_PER_MS, 200 * NS_PER_MS),
				175 * NS_PER_MS, 208 * NS_PER_MS);
	}
}

TEST(frames_under_a_stuck_stamp_are_placed_by_when_they_were_read)
{
	struct x_stamps x = { 0 };
	struct stamp read = { START_NS + NS_PER_S, START_NS + 2 * NS_PER_S };

	x_stamps_put_completion(&x, (struct completion){ START_NS, false, { 0, START_NS } });

	struct stamp stamp =
		x_stamps_put_completion(&x, (struct completion){ START_NS, false, read });

	assert_memory_equal(&stamp, &read, sizeof(read));
}

/* Of 20 repeats of these rectangles, in a window of 800 by 600. */
static int count_frames(const struct box *boxes, size_t count, bool is_one_request)
{
	struct x_stamps x = { 0 };
	int frames = 0;

	for (size_t i = 0; i < 20 * count; i++)
		frames += x_stamps_put_damage(&x, boxes[i % count],
					      is_one_request && i % count < count - 1, 480000, 1);
	return frames;
}

TEST(a_picture_is_one_frame_however_its_damage_is_cut)
{
	const struct box whole = { 0, 0, 800, 600 }, corner = { 0, 500, 200, 600 };
	const struct box caret = { 40, 20, 50, 40 };
	const struct box strips[] = { { 0, 0, 800, 100 },
				      { 0, 100, 800, 350 },
				      { 0, 350, 800, 600 } };
	const struct box around_panel[] = {
		{ 0, 0, 800, 8 }, { 0, 8, 100, 300 }, { 790, 8, 800, 300 }, { 0, 300, 800, 600 }
	};

	assert_int_equal(count_frames(&whole, 1, false), 20);
	assert_int_equal(count_frames(strips, ARRAY_LENGTH(strips), false), 20);
	assert_int_equal(count_frames(around_panel, ARRAY_LENGTH(around_panel), true), 20);
	assert_int_equal(count_frames(&corner, 1, false), 19);
	assert_int_equal(count_frames(&caret, 1, false), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_frames_stay_within_their_stamps_and_exact_ones_are_kept),
		cmocka_unit_test(even_frames_stamped_in_milliseconds_stay_even),
		cmocka_unit_test(an_even_100_fps_without_sync_at_144_hz_has_no_slow_frames),
		cmocka_unit_test(a_missed_refresh_with_sync_is_exactly_two),
		cmocka_unit_test(
			frames_that_share_a_refresh_are_even_and_a_pause_among_them_is_one_frame),
		cmocka_unit_test(frames_under_a_stuck_stamp_are_placed_by_when_they_were_read),
		cmocka_unit_test(a_picture_is_one_frame_however_its_damage_is_cut),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
