/* The rules for waits, as docs/figures.md states them. */
#include "tests/support/story.h"
#include "tests/support/unit.h"

#include <errno.h>

static const struct task game = { 10, 10 };
static const struct task worker = { 10, 11 };
static const struct task nobody = { 0, 0 };

static struct account *begin_live(void)
{
	return story_begin((struct account_options){ .keeps_intervals = true });
}

static void lose_events(struct account *account, int64_t at_us, int64_t count)
{
	story_put(account, at_us, nobody, (struct event){ .kind = EVENT_LOSS, .lost = count });
}

static void show_frame(struct account *account, int64_t at_us, int64_t length_us)
{
	story_put(account, at_us, game,
		  (struct event){ .kind = EVENT_FRAME, .frame.duration_ns = US(length_us) });
}

TEST(one_long_wait_among_many_short)
{
	struct account *account = begin_live();

	for (int64_t i = 0; i < 99; i++)
		story_wait(account, i * 2000, game, 1000);
	story_wait(account, 200000, game, 100000);

	const struct snapshot *total = story_total(account);
	const struct client_figures *client = total->clients;

	assert_int_equal(client->waits, 100);
	assert_int_equal(client->wait_total_ns, MS(199));
	assert_int_equal(client->wait_mean_ns, US(1990));
	assert_int_equal(client->wait_min_ns, MS(1));
	assert_int_equal(client->wait_max_ns, MS(100));
	assert_in_range(client->wait_p50_ns, US(990), US(1010));
	assert_in_range(client->wait_p99_ns, US(990), US(1010));
	assert_int_equal(client->wait_buckets[2], 99);
	assert_int_equal(client->wait_buckets[8], 1);
	assert_int_equal(total->stall_count, 1);
	assert_int_equal(total->stalls[0].duration_ns, MS(100));
	story_end(account);
}

TEST(nested_waits_count_once_as_the_outermost)
{
	struct account *account = begin_live();

	story_wait_begin(account, 0, game, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
	for (int64_t i = 1; i <= 2; i++) {
		story_wait_begin(account, i * 1000, game, WAIT_LAYER_FENCE, (uint64_t)i);
		story_wait_begin(account, i * 1000 + 10, game, WAIT_LAYER_DRIVER, (uint64_t)i);
		story_wait_end(account, i * 1000 + 500, game, WAIT_LAYER_DRIVER, (uint64_t)i);
		story_wait_end(account, i * 1000 + 510, game, WAIT_LAYER_FENCE, (uint64_t)i);
	}
	story_wait_end(account, 3000, game, WAIT_LAYER_CALL, REQUEST_KEY_NONE);

	const struct client_figures *client = story_total(account)->clients;

	assert_int_equal(client->waits, 1);
	assert_int_equal(client->wait_total_ns, MS(3));
	assert_int_equal(client->waits_discarded, 0);
	story_end(account);
}

TEST(halves_of_waits_enter_no_statistic)
{
	struct account *account = begin_live();

	story_wait_end(account, 100, game, WAIT_LAYER_DRIVER, 1);
	story_wait_begin(account, 200, game, WAIT_LAYER_DRIVER, 2);
	story_wait_begin(account, 900, game, WAIT_LAYER_DRIVER, 3);
	story_put(account, 950, game, (struct event){ .kind = EVENT_EXIT });

	const struct client_figures *client = story_total(account)->clients;

	assert_int_equal(client->waits_discarded, 3);
	assert_int_equal(client->waits, 0);
	assert_int_equal(client->blocked_ns, 0);
	assert_int_equal(client->wait_min_ns, NOT_MEASURED);
	assert_int_equal(client->wait_mean_ns, NOT_MEASURED);
	story_end(account);
}

TEST(only_a_key_proves_a_pair_across_lost_events)
{
	struct account *account = begin_live();

	story_wait_begin(account, 0, game, WAIT_LAYER_DRIVER, 7);
	story_wait_begin(account, 0, worker, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
	lose_events(account, 1000, 12);
	story_wait_end(account, 2000, game, WAIT_LAYER_DRIVER, 7);
	story_wait_end(account, 9000, worker, WAIT_LAYER_CALL, REQUEST_KEY_NONE);

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->clients->waits, 1);
	assert_int_equal(total->clients->blocked_ns, MS(2));
	assert_int_equal(total->clients->waits_discarded, 1);
	assert_int_equal(total->lost_events, 12);
	assert_true(total->notes[0].is_warning);
	assert_string_equal(total->notes[0].brief, "12 events lost");
	story_end(account);
}

TEST(a_hung_gpu_reads_as_fully_blocked)
{
	struct account *account = begin_live();

	story_wait_begin(account, 100000, game, WAIT_LAYER_DRIVER, 1);
	assert_int_equal(story_interval(account, 500000)->clients->blocked_ns, MS(400));

	const struct client_figures *client = story_interval(account, 1000000)->clients;

	assert_int_equal(client->blocked_ns, MS(500));
	assert_int_equal(client->history[HISTORY_BINS - 1].blocked_ns, MS(HISTORY_BIN_MS));
	assert_int_equal(client->waits, 0);
	assert_int_equal(client->waits_open, 1);

	story_wait_end(account, 1100000, game, WAIT_LAYER_DRIVER, 1);
	client = story_interval(account, 1500000)->clients;
	assert_int_equal(client->blocked_ns, MS(100));
	assert_int_equal(client->wait_total_ns, MS(1000));
	assert_int_equal(story_total(account)->clients->blocked_ns, MS(1000));
	story_end(account);
}

TEST(a_lost_end_does_not_look_like_a_hang)
{
	struct account *account = begin_live();

	story_wait_begin(account, 0, game, WAIT_LAYER_DRIVER, 1);
	lose_events(account, 1000, 1);
	story_interval(account, 500000);
	assert_int_equal(story_interval(account, 1000000)->clients->blocked_ns, 0);

	story_request(account, 1100000, game, EVENT_SUBMIT, 2);

	const struct snapshot *interval = story_interval(account, 1500000);

	assert_int_equal(interval->clients->waits_open, 0);
	assert_int_equal(interval->clients->waits_discarded, 1);
	assert_int_equal(interval->lost_events, 0);
	assert_non_null(story_note(interval, "lost"));
	story_end(account);
}

TEST(polls_and_failed_calls_are_no_waits)
{
	static const int32_t results[] = { 0, -ETIME, -EINTR, -512, -EINVAL, -ENOENT };
	struct account *account = begin_live();

	story_wait(account, 0, game, 10);
	story_wait(account, 100, game, 11);
	for (int64_t i = 0; i < (int64_t)ARRAY_LENGTH(results); i++) {
		story_wait_begin(account, 1000 + i * 1000, game, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
		story_put(account, 1500 + i * 1000, game,
			  (struct event){
				  .kind = EVENT_WAIT_END,
				  .wait = { .key = REQUEST_KEY_NONE, .result = results[i] } });
	}

	const struct client_figures *client = story_total(account)->clients;

	assert_int_equal(client->polls, 1);
	assert_int_equal(client->waits, 5);
	assert_int_equal(client->wait_total_ns, US(2011));
	assert_int_equal(client->waits_discarded, 0);
	story_end(account);
}

TEST(blocked_time_is_a_union_and_direct_time_leaves_helpers_out)
{
	struct account *account = begin_live();

	story_name(account, 0, worker, "dxvk-queue");
	story_wait_begin(account, 0, worker, WAIT_LAYER_DRIVER, 1);
	story_wait_begin(account, 2000, game, WAIT_LAYER_DRIVER, 1);
	story_wait_end(account, 5000, worker, WAIT_LAYER_DRIVER, 1);
	story_wait_end(account, 8000, game, WAIT_LAYER_DRIVER, 1);

	const struct client_figures *client = story_total(account)->clients;

	assert_int_equal(client->wait_total_ns, MS(11));
	assert_int_equal(client->blocked_ns, MS(8));
	assert_int_equal(client->direct_blocked_ns, MS(6));
	assert_false(client->only_helpers_wait);
	assert_int_equal(client->thread_count, 2);
	assert_true(client->threads[1].is_helper);
	story_end(account);
}

TEST(a_helper_alone_shows_outstanding_work)
{
	static const int64_t percents[] = { 97, 30 };
	struct account *account = begin_live();
	int64_t now_us = 0;

	story_name(account, 0, worker, "dxvk-queue");
	for (size_t scene = 0; scene < ARRAY_LENGTH(percents); scene++) {
		for (int frame = 0; frame < 50; frame++, now_us += 10000)
			story_wait(account, now_us, worker, percents[scene] * 100);

		const struct snapshot *interval = story_interval(account, now_us);

		assert_true(interval->headline->only_helpers_wait);
		assert_int_equal(interval->headline->blocked_ns, MS(5) * percents[scene]);
		assert_int_equal(interval->headline->direct_blocked_ns, 0);
		assert_int_equal(interval->stall_count, 0);
	}
	story_end(account);
}

TEST(a_steady_gpu_bound_game_has_no_stalls)
{
	struct account *account = begin_live();

	for (int64_t frame = 0; frame < 100; frame++)
		story_wait(account, frame * 40000, game, 14000 + frame % 3 * 1000);
	story_wait(account, 4000000, game, 29000);
	assert_int_equal(story_total(account)->stall_count, 0);
	story_wait(account, 4100000, game, 31000);
	assert_int_equal(story_total(account)->stall_count, 1);
	story_end(account);
}

TEST(a_long_wait_in_every_frame_is_no_stall)
{
	for (int64_t frame_us = 12000; frame_us < 400000; frame_us += frame_us / 8) {
		for (int64_t short_waits = 2; short_waits <= 64; short_waits *= 5) {
			struct account *account = begin_live();

			for (int64_t frame = 0; frame < 100; frame++) {
				for (int64_t i = 0; i < short_waits; i++)
					story_wait(account, frame * frame_us + i * 15, game, 12);
				story_wait(account, (frame + 1) * frame_us - 11000, game, 11000);
				show_frame(account, (frame + 1) * frame_us, frame_us);
			}
			assert_int_equal(story_total(account)->stall_count, 0);
			story_wait(account, 100 * frame_us, game, 45000);
			assert_int_equal(story_total(account)->stall_count, 1);
			story_end(account);
		}
	}
}

TEST(equal_frames_with_three_unequal_waits_have_no_stalls)
{
	struct account *account = begin_live();

	for (int64_t frame = 0; frame < 1200; frame++) {
		story_wait(account, frame * 16667, game, 200);
		story_wait(account, frame * 16667 + 1000, game, 300);
		story_wait(account, frame * 16667 + 2000, game, 11000);
	}
	assert_int_equal(story_total(account)->clients->stalls, 0);
	story_end(account);
}

TEST(a_rare_wait_is_a_stall_among_polls_or_frames_with_no_call)
{
	for (int polls = 0; polls <= 1; polls++) {
		struct account *account = begin_live();

		for (int64_t frame = 1; frame <= 1200; frame++) {
			if (frame % 60 == 0 || polls)
				story_wait(account, frame * 16667, game, frame % 60 ? 3 : 15000);
			if (!polls)
				show_frame(account, frame * 16667 + 16000, 16667);
		}
		assert_int_equal(story_total(account)->clients->stalls, 20);
		story_end(account);
	}
}

enum {
	NO_FLAGS = 0,
	BUFFER = WAIT_FLAG_AVAILABLE,
	FENCE = WAIT_FLAG_ALL | WAIT_FLAG_FOR_SUBMIT,
	VSYNC_US = 16000,
};

static void begin_timeline_wait(struct account *account, int64_t at_us, uint32_t flags)
{
	story_put(account, at_us, game,
		  (struct event){ .kind = EVENT_WAIT_BEGIN,
				  .wait = { .key = REQUEST_KEY_NONE,
					    .call = WAIT_CALL_SYNCOBJ_TIMELINE,
					    .flags = flags } });
}

static void count_display_wait(void *context, const struct wait_span *wait)
{
	*(int *)context += wait->is_for_display;
}

/* Frames that each submit `work_us` of GPU work, or none that shows, and wait from `wait_at_us`. */
static int64_t play_frames(struct account *account, int64_t now_us, uint32_t flags, int64_t work_us,
			   int64_t wait_at_us)
{
	for (int frame = 0; frame < 50; frame++, now_us += VSYNC_US) {
		if (work_us)
			story_request(account, now_us, game, EVENT_SUBMIT, (uint64_t)now_us);
		if (work_us && work_us <= wait_at_us)
			story_request(account, now_us + work_us, game, EVENT_FINISH,
				      (uint64_t)now_us);
		begin_timeline_wait(account, now_us + wait_at_us, flags);
		if (work_us > wait_at_us)
			story_request(account, now_us + work_us, game, EVENT_FINISH,
				      (uint64_t)now_us);
		story_wait_end(account, now_us + VSYNC_US, game, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
	}
	return now_us;
}

TEST(a_wait_for_a_buffer_is_behind_whoever_delayed_the_games_work_in_it)
{
	const struct task rival = { 20, 20 };
	struct account *account = story_begin((struct account_options){ 0 });

	story_name(account, 0, rival, "obs");
	story_request(account, 100, game, EVENT_SUBMIT, request_key(1, 0));
	story_request(account, 100, game, EVENT_START, request_key(1, 0));
	story_request(account, 200, game, EVENT_FINISH, request_key(1, 0));
	story_request(account, 1000, rival, EVENT_SUBMIT, request_key(2, 1));
	story_request(account, 1000, rival, EVENT_START, request_key(2, 1));
	for (uint32_t job = 1; job <= 2; job++) {
		story_request(account, 1000, game, EVENT_SUBMIT, request_key(1, job));
		story_request(account, 1000, game, EVENT_START, request_key(1, job));
	}
	begin_timeline_wait(account, 1000, BUFFER);
	story_request(account, 30000, rival, EVENT_FINISH, request_key(2, 1));
	story_request(account, 34000, game, EVENT_FINISH, request_key(1, 1));
	story_wait_end(account, 49000, game, WAIT_LAYER_CALL, REQUEST_KEY_NONE);

	const struct client_figures *row = story_client(story_total(account), game.pid);

	assert_int_equal(row->behind.count, 1);
	assert_string_equal(row->behind.items[0].client.name, "obs");
	story_end(account);
}

TEST(a_timeline_wait_is_for_the_display_once_the_games_work_has_run_out)
{
	static const struct {
		uint32_t flags;
		int64_t work_us, wait_at_us, blocked_us, display_us; /* in each frame */
	} cases[] = {
		{ BUFFER, 3000, 3000, 0, 13000 },
		{ BUFFER, 3000, 1000, 0, 15000 },
		{ BUFFER, 0, 3000, 0, 13000 },
		{ BUFFER, 15900, 3000, 13000, 0 },
		{ NO_FLAGS, 3000, 3000, 0, 13000 },
		{ NO_FLAGS, 15900, 3000, 13000, 0 },
		{ NO_FLAGS, 0, 3000, 13000, 0 },
		{ FENCE, 3000, 3000, 13000, 0 },
		{ FENCE | WAIT_FLAG_AVAILABLE, 3000, 1000, 0, 0 },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		int observed = 0;
		struct account *account = story_begin((struct account_options){
			.keeps_intervals = true,
			.observer = { .context = &observed, .wait = count_display_wait } });
		int64_t now_us = 0;
		const struct client_figures *client = NULL;

		for (int pass = 0; pass < 2; pass++) {
			observed = 0;
			now_us = play_frames(account, now_us, cases[i].flags, cases[i].work_us,
					     cases[i].wait_at_us);
			client = story_interval(account, now_us)->clients;
		}
		assert_int_equal(client->blocked_ns, 50 * US(cases[i].blocked_us));
		assert_int_equal(client->waits, cases[i].blocked_us ? 50 : 0);
		assert_int_equal(client->history[HISTORY_BINS - 1].blocked_ns > MS(75),
				 cases[i].blocked_us > 0);
		assert_int_equal(client->display_wait_ns, 50 * US(cases[i].display_us));
		assert_int_equal(observed, cases[i].display_us ? 50 : 0);
		story_end(account);
	}
}

TEST(a_long_wait_for_a_buffer_is_a_hang_only_with_unfinished_work)
{
	for (int is_hung = 0; is_hung <= 1; is_hung++) {
		struct account *account = begin_live();
		int64_t now_us = play_frames(account, 0, BUFFER, 3000, 3000);

		story_interval(account, now_us);
		story_request(account, now_us, game, EVENT_SUBMIT, 1);
		begin_timeline_wait(account, now_us, BUFFER);
		if (!is_hung)
			story_request(account, now_us + 3000, game, EVENT_FINISH, 1);

		const struct snapshot *interval = story_interval(account, now_us + 500000);

		assert_int_equal(interval->ongoing_wait_count, is_hung);
		assert_int_equal(interval->clients->blocked_ns, is_hung ? MS(500) : 0);
		assert_int_equal(interval->clients->display_wait_ns, is_hung ? 0 : MS(500));
		story_wait_end(account, now_us + 600000, game, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
		assert_int_equal(story_total(account)->clients->stalls, is_hung);
		story_end(account);
	}
}

TEST(mesas_swapchain_thread_is_a_helper)
{
	struct account *account = begin_live();

	story_name(account, 0, worker, "WSI swapchain q");
	story_wait(account, 0, worker, 15000);

	const struct client_figures *client = story_total(account)->clients;

	assert_true(client->only_helpers_wait);
	assert_int_equal(client->direct_blocked_ns, 0);
	story_end(account);
}

TEST(the_longest_hundred_stalls_are_kept)
{
	struct account *account = begin_live();
	int64_t now_us = 0;

	for (int64_t stall = 0; stall < 300; stall++, now_us += 300000) {
		for (int64_t i = 0; i < 17; i++)
			story_wait(account, now_us + i * 16000, game, 500);
		story_wait(account, now_us + 280000, game, 10000 + stall * 7 % 300);
	}

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->clients->stalls, 300);
	assert_int_equal(total->stall_count, STALL_LIMIT);
	for (int64_t i = 0; i < STALL_LIMIT; i++)
		assert_int_equal(total->stalls[i].duration_ns, US(10299 - i));
	story_end(account);
}

TEST(what_was_not_enabled_is_not_measured)
{
	struct account *account = account_create(&(struct account_options){ 0 });

	story_request(account, 0, game, EVENT_SUBMIT, 1);

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->clients->requests, 1);
	assert_int_equal(total->clients->waits, NOT_MEASURED);
	assert_int_equal(total->clients->blocked_ns, NOT_MEASURED);
	assert_true(story_note(total, "no-waits")->is_warning);
	story_end(account);
}

TEST(a_range_takes_the_waits_that_end_in_it)
{
	struct account *account =
		story_begin((struct account_options){ .from_ns = MS(10), .to_ns = MS(20) });

	story_wait(account, 1000, game, 2000);
	story_wait(account, 8000, game, 4000);
	story_wait(account, 19000, game, 4000);
	story_wait(account, 30000, game, 2000);

	const struct snapshot *total = story_total(account);

	assert_int_equal(total->duration_ns, MS(10));
	assert_int_equal(total->clients->waits, 1);
	assert_int_equal(total->clients->wait_total_ns, MS(4));
	assert_int_equal(total->clients->blocked_ns, MS(3));
	assert_int_equal(total->clients->waits_open, 1);
	story_end(account);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_wait_for_a_buffer_is_behind_whoever_delayed_the_games_work_in_it),
		cmocka_unit_test(one_long_wait_among_many_short),
		cmocka_unit_test(nested_waits_count_once_as_the_outermost),
		cmocka_unit_test(halves_of_waits_enter_no_statistic),
		cmocka_unit_test(only_a_key_proves_a_pair_across_lost_events),
		cmocka_unit_test(a_hung_gpu_reads_as_fully_blocked),
		cmocka_unit_test(a_lost_end_does_not_look_like_a_hang),
		cmocka_unit_test(polls_and_failed_calls_are_no_waits),
		cmocka_unit_test(blocked_time_is_a_union_and_direct_time_leaves_helpers_out),
		cmocka_unit_test(a_helper_alone_shows_outstanding_work),
		cmocka_unit_test(a_steady_gpu_bound_game_has_no_stalls),
		cmocka_unit_test(a_long_wait_in_every_frame_is_no_stall),
		cmocka_unit_test(equal_frames_with_three_unequal_waits_have_no_stalls),
		cmocka_unit_test(a_rare_wait_is_a_stall_among_polls_or_frames_with_no_call),
		cmocka_unit_test(
			a_timeline_wait_is_for_the_display_once_the_games_work_has_run_out),
		cmocka_unit_test(a_long_wait_for_a_buffer_is_a_hang_only_with_unfinished_work),
		cmocka_unit_test(mesas_swapchain_thread_is_a_helper),
		cmocka_unit_test(the_longest_hundred_stalls_are_kept),
		cmocka_unit_test(what_was_not_enabled_is_not_measured),
		cmocka_unit_test(a_range_takes_the_waits_that_end_in_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
