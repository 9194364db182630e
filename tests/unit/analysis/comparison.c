/* When two runs differ, over seeded runs whose true difference is known. */
#include "tests/support/unit.h"

#include "overlay/view/compare/changes.h"

#include <math.h>
#include <string.h>

enum { FRAMES = 6000, TRIALS = 100 };

static struct comparison comparison;
static struct logged_frame frames[2][FRAMES];
static struct client_figures games[2];
static struct snapshot total = { .paths_measured = true };

/* Scenes change the load by a third, the machine drifts, and one frame in `hitch_in` is long. */
static void make_run(size_t index, uint64_t *seed, double speed, int64_t hitch_in)
{
	int64_t time_ns = 0;
	double drift = 0;

	games[index] = (struct client_figures){ .frames = FRAMES };
	for (size_t i = 0; i < FRAMES; i++) {
		bool is_hitch = hitch_in && random_between(seed, 1, hitch_in) == 1;
		double scene = 1 + sin((double)i / 700) / 3;
		double noise = (double)random_between(seed, -100, 100) / 1000;

		drift = drift * 0.99 + noise / 20;

		int64_t ns = is_hitch ? random_between(seed, 30, 90) * NS_PER_MS
				      : (int64_t)(10e6 * scene * (1 + drift + noise) / speed);

		frames[index][i] =
			(struct logged_frame){ .end_ns = time_ns += ns, .duration_ns = ns };
		games[index].hitches += is_hitch;
	}
	games[index].hitch_causes[CAUSE_SHADER].count = games[index].hitches;
	comparison.runs[index] = (struct compared_run){ .run = { .total = &total,
								 .game = &games[index],
								 .frames = frames[index],
								 .frame_count = FRAMES } };
	comparison.count = 2;
}

static int trials_that_say(const char *words, double speed, int64_t hitch_in, int64_t then_in)
{
	uint64_t seed = 7;
	int count = 0;

	for (int i = 0; i < TRIALS; i++) {
		make_run(0, &seed, 1, hitch_in);
		make_run(1, &seed, speed, then_in);
		comparison_judge(&comparison);
		count += strstr(describe_changes(&comparison.runs[0], &comparison.runs[1]).text,
				words) != NULL;
	}
	return count;
}

TEST(a_repeat_of_a_run_does_not_differ)
{
	assert_int_equal(trials_that_say("no difference", 1, 0, 0), TRIALS);
	assert_in_range(trials_that_say("no difference", 1, 400, 400), 95, TRIALS);
}

TEST(a_real_change_is_found_and_worded)
{
	assert_in_range(trials_that_say("% faster", 1.12, 0, 0), 95, TRIALS);
	assert_in_range(trials_that_say("% slower", 0.88, 400, 400), 95, TRIALS);
	assert_in_range(trials_that_say("shader hitches fell from", 1, 300, 0), 95, TRIALS);
}

TEST(short_runs_are_not_judged)
{
	uint64_t seed = 1;

	make_run(0, &seed, 1, 0);
	make_run(1, &seed, 2, 0);
	comparison.runs[1].run.frame_count = 99;
	comparison_judge(&comparison);
	assert_false(comparison.runs[1].changes[MEASURE_FRAME_RATE].is_judged);
	comparison.runs[1].run.frame_count = 400;
	comparison_judge(&comparison);
	assert_true(comparison.runs[1].changes[MEASURE_LOW].is_judged);
	assert_false(comparison.runs[1].changes[MEASURE_TENTH_LOW].is_judged);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_repeat_of_a_run_does_not_differ),
		cmocka_unit_test(a_real_change_is_found_and_worded),
		cmocka_unit_test(short_runs_are_not_judged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
