/* Frames, refresh rates and the verdict. */
#include "common/path_state.h"
#include "tests/support/story.h"
#include "tests/support/unit.h"
#include "view/verdict_text.h"

enum { INTERVAL_US = 500000, NO_GAUGE = -1 };

static const struct task game = { 10, 10 };
static const struct task encoder = { 20, 20 };

#define PERCENT(n) ((int64_t)(n) * (SHARE_WHOLE / 100))

/* What the sensors say of one client on one engine. */
struct use {
	const struct task *task;
	const char *device, *engine;
	int64_t percent;
};

struct scene {
	int64_t frame_us, wait_us;
	int64_t rival_us; /* how much of each wait the encoder holds the engine */
	int64_t load_percent;
	int64_t run_us; /* of one traced job in each frame */
	bool submits;   /* a request whose progress does not show */
	bool has_vblanks;
	struct use uses[3];
	/* Each frame's path, in a thread that the presenting one waits for on a futex. */
	struct {
		enum path_state state;
		int64_t percent;
	} path[2];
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

static void put_path(const struct player *player, const struct scene *scene)
{
	static const char *const threads[] = { "dxvk-submit", "RenderThread" };
	int64_t start_ns = 100 * NS_PER_S + US(player->now_us - scene->frame_us);

	for (int32_t i = 0; i < 2; i++)
		story_put(player->account, player->now_us, game,
			  (struct event){ .kind = EVENT_PATH_STEP,
					  .path_step = { (uint32_t)i, i - 1, game.pid, 11 + i,
							 "Racer.exe", threads[i] } });
	for (size_t i = 0; i < ARRAY_LENGTH(scene->path) && scene->path[i].percent; i++) {
		int64_t ns = US(scene->frame_us) * scene->path[i].percent / 100;

		story_put(
			player->account, player->now_us, game,
			(struct event){ .kind = EVENT_PATH_SLICE,
					.path_slice = { start_ns, ns, 1, scene->path[i].state } });
		start_ns += ns;
	}
}

static void play_frame(struct player *player, const struct scene *scene)
{
	player->frames++;
	if (scene->submits || scene->run_us)
		story_request(player->account, player->now_us, game, EVENT_SUBMIT, player->frames);
	if (scene->run_us) {
		story_request(player->account, player->now_us, game, EVENT_START, player->frames);
		story_request(player->account, player->now_us + scene->run_us, game, EVENT_FINISH,
			      player->frames);
	}
	if (scene->rival_us)
		play_contention(player, scene);
	else if (scene->wait_us)
		story_wait(player->account, player->now_us, game, scene->wait_us);
	player->now_us += scene->frame_us;
	if (scene->path[0].percent)
		put_path(player, scene);
	story_put(player->account, player->now_us, game,
		  (struct event){ .kind = EVENT_FRAME, .frame_ns = US(scene->frame_us) });
	if (scene->has_vblanks)
		story_put(
			player->account, player->now_us, game,
			(struct event){ .kind = EVENT_VBLANK, .vblank.sequence = player->frames });
}

static void put_uses(const struct player *player, const struct scene *scene)
{
	for (size_t i = 0; i < ARRAY_LENGTH(scene->uses) && scene->uses[i].task; i++) {
		const struct use *use = &scene->uses[i];

		story_put(player->account, player->now_us, *use->task,
			  (struct event){ .kind = EVENT_USAGE,
					  .usage = { US(INTERVAL_US) * use->percent / 100,
						     US(INTERVAL_US), 1, use->device,
						     use->engine } });
		story_put(player->account, player->now_us, *use->task,
			  (struct event){ .kind = EVENT_GAUGE,
					  .gauge = { GAUGE_BUSY, PERCENT(use->percent), use->device,
						     use->engine } });
	}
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
		put_uses(player, &scene);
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

static void describe_gpu(const struct player *player, const char *device, const char *driver)
{
	story_put(player->account, player->now_us, game,
		  (struct event){ .kind = EVENT_GPU, .gpu = { 9, false, device, driver, driver } });
}

static void put_output(const struct player *player, uint32_t index, uint32_t count, uint32_t hz,
		       bool has_focus)
{
	story_put(player->account, player->now_us, game,
		  (struct event){
			  .kind = EVENT_OUTPUT,
			  .output = { index, count, 2560, 1440, hz * 1000, has_focus, "DP-1" } });
}

static void assert_no_verdict(const struct snapshot *interval, enum verdict_gap gap)
{
	assert_int_equal(interval->verdict.kind, VERDICT_NONE);
	assert_int_equal(interval->verdict.gap, gap);
}

static int64_t shown_load(const struct snapshot *snapshot)
{
	const struct gpu_figures *gpu = snapshot->gpus;
	const struct gauge_figures *gauge =
		snapshot_gauge(gpu->gauges, gpu->gauge_count, GAUGE_BUSY, "");

	assert_int_equal(gauge ? gauge->value : NOT_MEASURED, gpu->load);
	return gpu->load;
}

/* Plays 2.5 s on a GPU of this driver, and leaves the player to the next call. */
static const struct snapshot *play_on(const char *driver, struct scene scene)
{
	static struct player player;

	if (player.account)
		story_end(player.account);
	player = driver ? begin() : (struct player){ 0 };
	if (!driver)
		return NULL;
	describe_gpu(&player, "card0", driver);
	scene.frame_us = 10000;
	return play(&player, scene, 5);
}

TEST(amdgpus_fdinfo_counts_queued_jobs_and_so_proves_nothing)
{
	struct scene scene = { .load_percent = 48, .uses = { { &game, "card0", "gfx", 95 } } };
	const struct snapshot *interval = play_on("amdgpu", scene);

	assert_int_equal(interval->verdict.kind, VERDICT_NOT_GPU_BOUND);
	assert_int_equal(shown_load(interval), PERCENT(48));
	assert_int_equal(interval->headline->busy_share, PERCENT(48));

	scene.run_us = 4500;
	assert_int_equal(play_on("amdgpu", scene)->headline->busy_share, PERCENT(45));

	scene.load_percent = NO_GAUGE;
	interval = play_on("amdgpu", scene);
	assert_int_equal(shown_load(interval), PERCENT(45));
	assert_int_equal(interval->verdict.kind, VERDICT_NOT_GPU_BOUND);

	scene.run_us = 0;
	assert_no_verdict(play_on("amdgpu", scene), GAP_LOAD_COUNTS_QUEUES);

	scene.load_percent = 97;
	assert_int_equal(play_on("amdgpu", scene)->verdict.kind, VERDICT_GPU_BOUND);
	play_on(NULL, scene);
}

TEST(a_full_load_that_is_not_the_games_shows_but_gives_no_verdict)
{
	struct scene scene = { .load_percent = 100, .uses = { { &game, "card0", "gfx", 20 } } };
	const struct snapshot *interval = play_on("amdgpu", scene);

	assert_no_verdict(interval, GAP_LOAD_UNEXPLAINED);
	assert_int_equal(shown_load(interval), PERCENT(100));
	assert_int_equal(interval->headline->busy_share, PERCENT(20));
	scene.uses[1] = (struct use){ &encoder, "card0", "compute", 80 };
	assert_no_verdict(play_on("amdgpu", scene), GAP_LOAD_OF_OTHERS);
	play_on(NULL, scene);
}

TEST(a_video_engine_is_no_load)
{
	static const char *const names[][3] = { { "i915", "render", "video" },
						{ "xe", "rcs", "vcs" },
						{ "amdgpu", "gfx", "enc" },
						{ "nvidia", "graphics", "enc" } };

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		/* Earlier releases recorded the busiest engine as the whole GPU's load. */
		const struct snapshot *interval =
			play_on(names[i][0],
				(struct scene){ .load_percent = i < 2 ? 92 : NO_GAUGE,
						.uses = { { &game, "card0", names[i][1], 40 },
							  { &game, "card0", names[i][2], 92 } } });

		assert_int_equal(interval->verdict.kind, VERDICT_NOT_GPU_BOUND);
		assert_int_equal(shown_load(interval), PERCENT(40));
		assert_int_equal(interval->headline->busy_share, PERCENT(40));
	}
	play_on(NULL, (struct scene){ 0 });
}

TEST(the_gpu_that_the_game_renders_on_leads_and_alone_is_judged)
{
	struct player player = begin();
	struct scene scene = { .frame_us = 10000,
			       .load_percent = NO_GAUGE,
			       .uses = { { &game, "igpu", "render", 0 },
					 { &encoder, "igpu", "render", 95 } } };

	describe_gpu(&player, "igpu", "i915");
	assert_no_verdict(play(&player, scene, 4), GAP_GPU_UNKNOWN);
	describe_gpu(&player, "dgpu", "nvidia");

	const struct snapshot *interval = play(&player, scene, 4);

	assert_string_equal(interval->gpus[0].driver, "nvidia");
	assert_int_equal(interval->headline->busy_share, NOT_MEASURED);
	assert_no_verdict(interval, GAP_NO_LOAD);

	scene.uses[2] = (struct use){ &game, "dgpu", "graphics", 30 };
	interval = play(&player, scene, 4);
	assert_ptr_equal(interval->headline_gpu, interval->gpus);
	assert_int_equal(shown_load(interval), PERCENT(30));
	assert_int_equal(interval->verdict.kind, VERDICT_NOT_GPU_BOUND);
	story_end(player.account);
}

TEST(waits_give_a_verdict_only_beside_the_games_own_requests)
{
	struct player player = begin();
	struct scene scene = { .frame_us = 16667, .load_percent = NO_GAUGE };

	assert_no_verdict(play(&player, scene, 4), GAP_NO_LOAD);
	scene.wait_us = 13300;
	assert_no_verdict(play(&player, scene, 4), GAP_NO_LOAD);
	scene.submits = true;
	assert_int_equal(play(&player, scene, 4)->verdict.kind, VERDICT_GPU_BOUND);
	story_end(player.account);
}

TEST(the_refresh_rate_is_the_mode_of_the_games_own_output)
{
	struct player player = begin();
	struct scene scene = { .frame_us = 14286, .load_percent = 50, .has_vblanks = true };
	const struct snapshot *interval = play(&player, scene, 4);

	/* Under variable refresh, vblanks follow the game's 70 fps. */
	assert_int_equal(interval->displays[0].period_ns, US(14286));
	assert_int_equal(interval->verdict.kind, VERDICT_NOT_GPU_BOUND);
	put_output(&player, 0, 2, 70, false);
	put_output(&player, 1, 2, 144, true);
	assert_int_equal(play(&player, scene, 4)->verdict.kind, VERDICT_NOT_GPU_BOUND);
	scene.frame_us = 6944;
	assert_int_equal(play(&player, scene, 4)->verdict.kind, VERDICT_AT_REFRESH_RATE);

	/* Where it is not known which output has the game, they must agree, or it must wait. */
	put_output(&player, 1, 2, 144, false);
	assert_int_equal(play(&player, scene, 4)->verdict.kind, VERDICT_NOT_GPU_BOUND);
	scene.path[0].state = PATH_DISPLAY;
	scene.path[0].percent = 100;
	assert_int_equal(play(&player, scene, 4)->verdict.kind, VERDICT_AT_REFRESH_RATE);
	scene.path[0].percent = 0;
	assert_int_equal(play(&player, scene, 12)->verdict.kind, VERDICT_NOT_GPU_BOUND);
	put_output(&player, 0, 2, 144, false);
	assert_int_equal(play(&player, scene, 4)->verdict.kind, VERDICT_AT_REFRESH_RATE);
	story_end(player.account);
}

TEST(the_frame_budget_names_the_limit_unless_the_load_speaks_against_it)
{
	static const struct {
		const char *driver;
		int64_t load_percent, running_percent;
		enum path_state rest;
		const char *expected; /* the verdict, or why there is none */
	} cases[] = {
		{ "i915", 40, 100, PATH_RUNNING, "CPU-bound" },
		{ "i915", 40, 80, PATH_FENCE, "CPU-bound" },
		{ "i915", NO_GAUGE, 100, PATH_RUNNING, "CPU-bound" },
		{ "i915", 40, 30, PATH_READY, "Short of CPU time" },
		{ "i915", 40, 85, PATH_TIMER, "Held by a frame limiter" },
		{ "i915", 40, 85, PATH_POLLING, "Held by a frame limiter" },
		{ "i915", 40, 20, PATH_DISPLAY, "Held by the display" },
		{ "i915", 40, 60, PATH_IO_WAIT, "Not GPU-bound" },
		{ "i915", 40, 70, PATH_NOT_RECORDED, "Not GPU-bound" },
		{ "i915", 99, 20, PATH_DISPLAY, "GPU-bound" },
		{ "i915", 70, 30, PATH_FENCE, "GPU-bound" },
		{ "i915", 10, 30, PATH_FENCE, "conflict" },
		{ "i915", 99, 30, PATH_TIMER, "conflict" },
		{ "i915", NO_GAUGE, 20, PATH_DISPLAY, "no_load" },
		{ "i915", NO_GAUGE, 20, PATH_FENCE, "no_load" },
		{ "nvidia", 40, 100, PATH_RUNNING, "CPU-bound" },
		{ "nvidia", 99, 100, PATH_RUNNING, "GPU-bound" },
		{ "nvidia", NO_GAUGE, 100, PATH_RUNNING, "no_load" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		struct scene scene = { .load_percent = cases[i].load_percent,
				       .path = { { PATH_RUNNING, cases[i].running_percent },
						 { cases[i].rest,
						   100 - cases[i].running_percent } } };
		const struct verdict *verdict = &play_on(cases[i].driver, scene)->verdict;

		assert_string_equal(verdict->kind == VERDICT_NONE ? verdict_gap_name(verdict->gap)
								  : verdict_words(verdict),
				    cases[i].expected);
		assert_string_equal(verdict->thread,
				    verdict->limit == LIMIT_CPU ? "RenderThread" : "");
	}
	play_on(NULL, (struct scene){ 0 });
}

TEST(a_game_that_gets_about_half_of_a_cpu_has_a_verdict_that_stays)
{
	struct player player = begin();
	struct scene scene = { .frame_us = 16667, .load_percent = 40 };

	for (int i = 0; i < 40; i++) {
		int64_t running_percent = i % 2 ? 57 : 40;

		scene.path[0].state = PATH_RUNNING;
		scene.path[0].percent = running_percent;
		scene.path[1].state = PATH_READY;
		scene.path[1].percent = 100 - running_percent;

		const struct snapshot *interval = play(&player, scene, 1);

		if (i >= 10)
			assert_int_equal(interval->verdict.limit, LIMIT_PREEMPTED);
	}
	scene.path[0].percent = 65;
	scene.path[1].percent = 35;
	assert_int_equal(play(&player, scene, 20)->verdict.limit, LIMIT_CPU);
	story_end(player.account);
}

TEST(a_game_that_waits_for_the_gpu_only_through_futexes_is_gpu_bound)
{
	struct scene scene = { .load_percent = NO_GAUGE,
			       .submits = true,
			       .path = { { PATH_RUNNING, 30 }, { PATH_FENCE, 70 } } };
	const struct snapshot *interval = play_on("i915", scene);

	assert_int_equal(interval->headline->blocked_ns, 0);
	assert_int_equal(interval->verdict.kind, VERDICT_GPU_BOUND);
	play_on(NULL, scene);
}

TEST(sleeps_at_an_uneven_rate_are_no_frame_limiter)
{
	struct player player = begin();
	struct scene scene = { .load_percent = 40,
			       .path = { { PATH_RUNNING, 50 }, { PATH_TIMER, 50 } } };

	for (int i = 0; i < 10; i++) {
		scene.frame_us = 10000 + i % 2 * 1000;
		assert_int_equal(play(&player, scene, 1)->verdict.limit, LIMIT_UNKNOWN);
	}
	assert_int_equal(play(&player, scene, 4)->verdict.limit, LIMIT_FRAME_LIMITER);
	story_end(player.account);
}

TEST(a_verdict_that_no_longer_holds_goes_though_no_other_settles)
{
	struct player player = begin();

	assert_int_equal(verdict_after(&player, 99, 4), VERDICT_GPU_BOUND);
	for (int i = 0; i < 3; i++) {
		verdict_after(&player, 40, 1);
		story_put(player.account, player.now_us, game,
			  (struct event){ .kind = EVENT_LOSS, .lost = 1 });
		verdict_after(&player, 40, 1);
	}
	assert_int_equal(verdict_after(&player, 40, 1), VERDICT_NONE);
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
		cmocka_unit_test(amdgpus_fdinfo_counts_queued_jobs_and_so_proves_nothing),
		cmocka_unit_test(a_full_load_that_is_not_the_games_shows_but_gives_no_verdict),
		cmocka_unit_test(a_video_engine_is_no_load),
		cmocka_unit_test(the_gpu_that_the_game_renders_on_leads_and_alone_is_judged),
		cmocka_unit_test(waits_give_a_verdict_only_beside_the_games_own_requests),
		cmocka_unit_test(the_refresh_rate_is_the_mode_of_the_games_own_output),
		cmocka_unit_test(
			the_frame_budget_names_the_limit_unless_the_load_speaks_against_it),
		cmocka_unit_test(a_game_that_gets_about_half_of_a_cpu_has_a_verdict_that_stays),
		cmocka_unit_test(a_game_that_waits_for_the_gpu_only_through_futexes_is_gpu_bound),
		cmocka_unit_test(sleeps_at_an_uneven_rate_are_no_frame_limiter),
		cmocka_unit_test(a_verdict_that_no_longer_holds_goes_though_no_other_settles),
		cmocka_unit_test(steady_contention_is_named_though_no_frame_stalls),
		cmocka_unit_test(slow_frames_make_the_one_percent_low),
		cmocka_unit_test(a_pause_in_vblanks_and_a_wrapping_count_leave_the_rate_right),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
