/* The demo scene, through the real decoders and accounting. */
#include "tests/support/demo_run.h"
#include "tests/support/rig.h"
#include "tests/support/unit.h"

#include <string.h>

enum { SECONDS = 30, SHOWN_BY_SECOND = 3 };

/* Hands `check` each second, and returns the totals. */
static struct snapshot *play(void (*check)(const struct snapshot *interval))
{
	struct demo_run run = demo_run_start((struct account_observer){ 0 });

	for (int second = 1; second <= SECONDS; second++) {
		struct snapshot *interval = demo_run_interval(&run, NS_PER_S);

		if (check && second >= SHOWN_BY_SECOND)
			check(interval);
		snapshot_destroy(interval);
	}

	struct snapshot *total = account_take_total(run.account);

	demo_run_finish(&run);
	return total;
}

static void check_panel(const struct snapshot *interval)
{
	const struct client_figures *game = interval->headline;
	const struct gpu_figures *gpu = &interval->gpus[0];

	assert_true(interval->is_demo);
	assert_no_warning(interval);
	assert_string_equal(game->label.name, "Racer.exe");
	assert_int_equal(game->thread_count, 2);
	assert_in_range(game->blocked_ns, 200 * NS_PER_MS, 700 * NS_PER_MS);
	assert_in_range(game->frames, 80, 130);
	assert_in_range(game->busy_share, SHARE_WHOLE / 2, SHARE_WHOLE - 1);
	assert_true(game->memory_bytes > 0);
	assert_int_equal(interval->client_count, 5);
	assert_int_equal(interval->verdict.kind, VERDICT_GPU_BOUND);
	assert_string_equal(interval->latest_stall.behind.items[0].client.name, "obs");
	assert_int_equal(interval->display_count, 1);
	assert_int_equal(NS_PER_S / interval->displays[0].period_ns, 144);
	assert_int_equal(interval->gpu_count, 1);
	assert_non_null(snapshot_gauge(gpu->gauges, gpu->gauge_count, GAUGE_BUSY, ""));
	assert_non_null(snapshot_gauge(gpu->gauges, gpu->gauge_count, GAUGE_POWER, ""));
}

TEST(every_part_of_the_panel_is_filled_within_three_seconds)
{
	snapshot_destroy(play(check_panel));
}

TEST(the_encoder_is_behind_each_of_the_games_stalls)
{
	struct snapshot *total = play(NULL);
	int count = 0;

	for (const struct stall *stall = total->stalls; stall < total->stalls + total->stall_count;
	     stall++) {
		if (strcmp(stall->client.name, "Racer.exe") != 0)
			continue;
		count++;
		assert_int_equal(stall->behind.count, 1);
		assert_string_equal(stall->behind.items[0].client.name, "obs");
		assert_in_range(stall->behind.items[0].ns, stall->duration_ns / 4,
				stall->duration_ns);
	}
	assert_in_range(count, SECONDS / 5, SECONDS);
	assert_int_equal(total->late_events, 0);
	for (size_t i = 0; i < total->client_count; i++)
		assert_int_equal(total->clients[i].waits_discarded, 0);
	snapshot_destroy(total);
}

TEST(it_plays_the_same_every_time)
{
	struct snapshot *first = play(NULL), *second = play(NULL);

	assert_int_equal(first->events, second->events);
	assert_int_equal(first->clients[0].wait_total_ns, second->clients[0].wait_total_ns);
	snapshot_destroy(first);
	snapshot_destroy(second);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_part_of_the_panel_is_filled_within_three_seconds),
		cmocka_unit_test(the_encoder_is_behind_each_of_the_games_stalls),
		cmocka_unit_test(it_plays_the_same_every_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
