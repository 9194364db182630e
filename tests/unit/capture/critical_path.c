/* The walk against a simulated scheduler whose true path is known. */
#include "overlay/capture/sched/path_finder.h"
#include "tests/support/random.h"
#include "tests/support/sim_scheduler.h"
#include "tests/support/unit.h"

#include <stdlib.h>

enum { SEEDS = 400, FIRST_TICK = 300, ROOMY = 1 << 16 };

/* Ticks of the frame: those that were explained, and all. */
struct score {
	int64_t known, all;
};

static struct path_reply reply;

/* The simulator knows timed sleeps only one by one. retries.c tests which of them are polling. */
static uint32_t state_of(const struct path_slice *slice)
{
	return slice->state == PATH_POLLING ? PATH_TIMER : slice->state;
}

static uint64_t label_of(const struct path_slice *slice)
{
	uint64_t label = state_of(slice);

	for (int32_t at = (int32_t)slice->step; at != PATH_NO_PARENT; at = reply.steps[at].parent)
		label = sim_wrap(label, reply.steps[at].tid);
	return label;
}

static void ask(struct path_finder *finder, const struct sim *sim, int64_t start, bool is_open)
{
	struct path_query query = { .start_ns = sim_time(start),
				    .end_ns = sim_time(sim->tick),
				    .pid = SIM_GAME_PID,
				    .tid = SIM_GAME_PID,
				    .display_pids = { SIM_DISPLAY_PID },
				    .is_open = is_open };
	int64_t total_ns = 0;

	/* In a freeze the next tick's record is yet to be written. */
	path_finder_answer(finder, &query, is_open ? query.end_ns : query.end_ns + NS_PER_S,
			   &reply);
	for (uint32_t i = 0; i < reply.slice_count; i++) {
		assert_true(reply.slices[i].duration_ns > 0 &&
			    reply.slices[i].step < reply.step_count);
		total_ns += reply.slices[i].duration_ns;
	}
	assert_int_equal(total_ns, query.end_ns - query.start_ns);
}

/*
 * Takes each slice's ticks out of the true path, and fails if they are not there. So nothing is
 * ever wrong, though it may be unknown, or have a CPU's holder left unnamed.
 */
static void check(struct sim *sim, int64_t start, struct score *score)
{
	uint64_t *truth = sim->threads[0].path;

	score->all += sim->tick - start;
	for (uint32_t i = 0; i < reply.slice_count; i++) {
		const struct path_slice *slice = &reply.slices[i];
		int64_t left = slice->duration_ns / SIM_TICK_NS;
		uint64_t label = label_of(slice);

		for (int64_t tick = start; left && tick < sim->tick; tick++) {
			if (truth[tick] == label) {
				truth[tick] = 0;
				left--;
				score->known++;
			}
		}
		if (left && slice->state != PATH_READY && state_of(slice) < PATH_NOT_RECORDED)
			fail_msg("slice %u, of state %u, is wrong by %d ticks", i, slice->state,
				 (int)left);
	}
}

struct trial {
	uint32_t ring_size;
	size_t record_limit;
	int64_t longest;
	bool loses_a_record, is_watched_as_a_freeze;
};

static struct score run_trials(struct trial trial)
{
	struct score score = { 0 };

	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct sim *sim = sim_create(seed, trial.ring_size);
		int64_t end = FIRST_TICK + random_between(&sim->seed, 1, trial.longest);
		struct path_finder finder;

		path_finder_init(&finder, &sim->rings, trial.record_limit);
		if (trial.loses_a_record)
			sim->lost_tick = random_between(&sim->seed, FIRST_TICK, end - 1);
		while (sim->tick < end) {
			sim_run_until(sim, min_i64(sim->tick + 50, end));
			if (trial.is_watched_as_a_freeze && sim->tick > FIRST_TICK)
				ask(&finder, sim, FIRST_TICK, true);
		}
		if (sim_run_until_present(sim)) {
			ask(&finder, sim, FIRST_TICK, false);
			check(sim, FIRST_TICK, &score);
		}
		path_finder_finish(&finder);
		free(sim);
	}
	assert_true(score.all > SEEDS * trial.longest / 4);
	return score;
}

TEST(every_tick_of_a_frame_goes_to_its_true_chain_and_state)
{
	struct score score = run_trials((struct trial){
		.ring_size = SIM_RING_SIZE, .record_limit = ROOMY, .longest = 300 });

	assert_int_equal(score.known, score.all);
}

TEST(a_path_too_long_for_a_reply_keeps_its_totals)
{
	struct score score = run_trials((struct trial){
		.ring_size = SIM_RING_SIZE, .record_limit = ROOMY, .longest = 2400 });

	assert_in_range(score.known * 100 / score.all, 90, 100);
}

TEST(a_lost_record_makes_time_unknown_and_never_wrong)
{
	struct score score = run_trials((struct trial){ .ring_size = SIM_RING_SIZE,
							.record_limit = ROOMY,
							.longest = 300,
							.loses_a_record = true });

	assert_in_range(score.known * 1000 / score.all, 900, 999);
}

TEST(what_the_rings_have_overwritten_is_unknown)
{
	struct score score = run_trials(
		(struct trial){ .ring_size = 128, .record_limit = ROOMY, .longest = 600 });

	assert_in_range(score.known * 100 / score.all, 30, 95);
}

TEST(a_freeze_that_outlasts_the_rings_is_explained_whole)
{
	struct score score = run_trials((struct trial){ .ring_size = 256,
							.record_limit = ROOMY,
							.longest = 600,
							.is_watched_as_a_freeze = true });

	assert_in_range(score.known * 100 / score.all, 99, 100);
}

TEST(past_the_record_limit_less_is_known_and_nothing_is_wrong)
{
	struct score score = run_trials((struct trial){ .ring_size = SIM_RING_SIZE,
							.record_limit = 256,
							.longest = 600,
							.is_watched_as_a_freeze = true });

	assert_in_range(score.known * 100 / score.all, 20, 95);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_tick_of_a_frame_goes_to_its_true_chain_and_state),
		cmocka_unit_test(a_path_too_long_for_a_reply_keeps_its_totals),
		cmocka_unit_test(a_lost_record_makes_time_unknown_and_never_wrong),
		cmocka_unit_test(what_the_rings_have_overwritten_is_unknown),
		cmocka_unit_test(a_freeze_that_outlasts_the_rings_is_explained_whole),
		cmocka_unit_test(past_the_record_limit_less_is_known_and_nothing_is_wrong),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
