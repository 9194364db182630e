/* Frames, refresh rates and the verdict. */
#include "tests/support/story.h"
#include "tests/support/unit.h"

enum { INTERVAL_US = 500000, NO_GAUGE = -1 };

static const struct task game = { 10, 10 };
static const struct task encoder = { 20, 20 };

struct scene {
	int64_t frame_us, wait_us;
	int64_t rival_us; /* how much of each wait the encoder holds the engine */
	int64_t load_percent;
	bool has_vblanks;
};

struct player {
	struct account *account;
	int64_t now_us;
	uint32_t frames;
};

static struct player begin(void)
{
	struct account *account = story_begin((struct account_options){ .keeps_intervals = true });

	story_name(account, 0, encoder, "obs");
	story_put(account, 0, game, (struct event){ .kind = EVENT_FOCUS });
	return (struct player){ .account = account };
}

static void play_contention(const struct player *player, const struct scene *scene)
{
	uint64_t theirs = request_key(2, player->frames);
	uint64_t ours = request_key(1, player->frames);
	struct account *account = player->account;
	int64_t now_us = player->now_us;

	story_request(account, now_us, encoder, EVENT_SUBMIT, theirs);
	story_request(account, now_us, encoder, EVENT_START, theirs);
	story_request(account, now_us, game, EVENT_SUBMIT, ours);
	story_request(account, now_us, game, EVENT_START, ours);
	story_wait_begin(account, now_us, game, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
	story_request(account, now_us + scene->rival_us, encoder, EVENT_FINISH, theirs);
	story_request(account, now_us + scene->wait_us, encoder, EVENT_FINISH, ours);
	story_wait_end(account, now_us + scene->wait_us, game, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
}

static void play_frame(struct player *player, const struct scene *scene)
{
	player->frames++;
	if (scene->rival_us)
		play_contention(player, scene);
	else if (scene->wait_us)
		story_wait(player->account, player->now_us, game, scene->wait_us);
	player->now_us += scene->frame_us;
	story_put(player->account, player->now_us, game,
		  (struct event){ .kind = EVENT_FRAME, .frame_ns = US(scene->frame_us) });
	if (scene->has_vblanks)
		story_put(
			player->account, player->now_us, game,
			(struct event){ .kind = EVENT_VBLANK, .vblank.sequence = player->frames });
}

static const struct snapshot *play(struct player *player, struct scene scene, int intervals)
{
	const struct snapshot *interval = NULL;

	for (int i = 0; i < intervals; i++) {
		for (int64_t end_us = player->now_us + INTERVAL_US; player->now_us < end_us;)
			play_frame(player, &scene);
		if (scene.load_percent != NO_GAUGE)
			story_put(player->account, player->now_us, game,
				  (struct event){ .kind = EVENT_GAUGE,
						  .gauge = { GAUGE_BUSY, scene.load_percent * 10000,
							     "card0", "" } });
		interval = story_interval(player->account, player->now_us);
	}
	return interval;
}

static enum verdict_kind verdict_after(struct player *player, int64_t load_percent, int intervals)
{
	return play(player, (struct scene){ .frame_us = 10000, .load_percent = load_percent },
		    intervals)
		->verdict.kind;
}

TEST(the_verdict_settles_and_then_holds)
{
	struct player player = begin();

	assert_int_equal(verdict_after(&player, 99, 2), VERDICT_NONE);
	assert_int_equal(verdict_after(&player, 99, 1), VERDICT_GPU_BOUND);
	assert_int_equal(verdict_after(&player, 85, 10), VERDICT_GPU_BOUND);
	assert_int_equal(verdict_after(&player, 40, 2), VERDICT_GPU_BOUND);
	assert_int_equal(verdict_after(&player, 40, 1), VERDICT_NOT_GPU_BOUND);
	assert_int_equal(verdict_after(&player, 85, 10), VERDICT_NOT_GPU_BOUND);
	story_end(player.account);
}

TEST(no_visible_waits_never_mean_not_gpu_bound)
{
	struct player player = begin();
	struct scene waiting = { .frame_us = 10000, .wait_us = 7000, .load_percent = NO_GAUGE };

	assert_int_equal(verdict_after(&player, NO_GAUGE, 10), VERDICT_NONE);
	assert_int_equal(play(&player, waiting, 3)->verdict.kind, VERDICT_GPU_BOUND);
	story_end(player.account);
}

TEST(frames_that_match_the_display_are_at_the_refresh_rate)
{
	struct player player = begin();
	const struct snapshot *interval = play(
		&player,
		(struct scene){ .frame_us = 6944, .load_percent = 60, .has_vblanks = true }, 4);

	assert_int_equal(interval->display_count, 1);
	assert_int_equal(interval->displays[0].period_ns, US(6944));
	assert_int_equal(interval->verdict.kind, VERDICT_AT_REFRESH_RATE);
	story_end(player.account);
}

TEST(steady_contention_is_named_though_no_frame_stalls)
{
	struct player player = begin();
	struct scene shared = {
		.frame_us = 14000, .wait_us = 14000, .rival_us = 10000, .load_percent = 100
	};
	const struct snapshot *interval = play(&player, shared, 4);
	const struct client_figures *client = interval->headline;

	assert_int_equal(interval->stall_count, 0);
	assert_int_equal(client->behind.count, 1);
	assert_int_equal(client->behind.items[0].ns, client->waits * MS(10));
	assert_int_equal(client->running_mean_ns, MS(4));
	assert_int_equal(interval->verdict.kind, VERDICT_HELD_UP);
	assert_string_equal(interval->verdict.held_up_by.name, "obs");
	story_end(player.account);
}

TEST(slow_frames_make_the_one_percent_low)
{
	struct player player = begin();

	for (int i = 1; i <= 1000; i++)
		play_frame(&player, &(struct scene){ .frame_us = i % 50 ? 11000 : 40000 });

	const struct client_figures *client =
		story_interval(player.account, player.now_us)->clients;

	assert_in_range(client->frame_low_ns, US(39600), US(40400));
	client = story_total(player.account)->clients;
	assert_int_equal(client->frames, 1000);
	assert_int_equal(client->frame_mean_ns, US(11580));
	assert_in_range(client->frame_low_ns, US(39600), US(40400));
	story_end(player.account);
}

TEST(a_pause_in_vblanks_and_a_wrapping_count_leave_the_rate_right)
{
	struct account *account = story_begin((struct account_options){ 0 });

	for (uint32_t i = 0; i < 400; i++) {
		if (i < 100 || i >= 300)
			story_put(account, (int64_t)i * 16667, game,
				  (struct event){ .kind = EVENT_VBLANK,
						  .vblank = { 1, UINT32_MAX - 50 + i } });
	}

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->display_count, 1);
	assert_int_equal(total->displays[0].vblanks, 200);
	assert_int_equal(total->displays[0].period_ns, US(16667));
	story_end(account);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_verdict_settles_and_then_holds),
		cmocka_unit_test(no_visible_waits_never_mean_not_gpu_bound),
		cmocka_unit_test(frames_that_match_the_display_are_at_the_refresh_rate),
		cmocka_unit_test(steady_contention_is_named_though_no_frame_stalls),
		cmocka_unit_test(slow_frames_make_the_one_percent_low),
		cmocka_unit_test(a_pause_in_vblanks_and_a_wrapping_count_leave_the_rate_right),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
