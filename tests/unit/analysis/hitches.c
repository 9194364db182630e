/* Which frames are hitches, and which cause each gets from its path. */
#include "tests/support/unit.h"

#include "common/path_state.h"
#include "tests/support/story.h"

static const struct task game = { 10, 10 };
static struct account *account;
static int64_t now_us;

/* Each step waited for the one after it. The last is another program's. */
enum { MAIN, LOADER, COMPILER, STRANGER, STEP_COUNT };

struct stretch {
	uint32_t step;
	enum path_state state;
	int64_t us;
};

#define PATH(...) ((const struct stretch[]){ __VA_ARGS__, { 0 } })

static void begin(void)
{
	account = story_begin((struct account_options){ 0 });
	now_us = 1000;
}

static void play(int count, int64_t length_us)
{
	for (int i = 0; i < count; i++)
		story_put(account, now_us += length_us, game,
			  (struct event){ .kind = EVENT_FRAME, .frame_ns = US(length_us) });
}

/* Of the main thread's ten samples, `count` are in this state and the rest in the library. */
struct samples {
	const char *library;
	enum path_state state;
	uint32_t count;
};

#define IN(library) (&(const struct samples){ library, PATH_RUNNING, 0 })

static void play_path(const struct stretch *path, const struct samples *samples)
{
	static const char *const threads[] = { "Main", "Loader", "dxvk-shader-h", "wineserver" };
	int64_t length_us = 0, at_us = now_us;

	for (const struct stretch *each = path; each->us; each++)
		length_us += each->us;
	for (int32_t i = 0; i < STEP_COUNT; i++)
		story_put(account, now_us + length_us, game,
			  (struct event){ .kind = EVENT_PATH_STEP,
					  .path_step = { (uint32_t)i, i - 1,
							 i == STRANGER ? 13 : 10, 10 + i,
							 i == STRANGER ? "wineserver" : "game",
							 threads[i] } });
	for (const struct stretch *each = path; each->us; at_us += each++->us)
		story_put(account, now_us + length_us, game,
			  (struct event){ .kind = EVENT_PATH_SLICE,
					  .path_slice = { STORY_START_NS + US(at_us), US(each->us),
							  each->step, each->state } });
	if (samples) {
		bool is_reclaim = samples->state == PATH_MEMORY_WAIT;

		story_put(account, now_us + length_us, game,
			  (struct event){ .kind = EVENT_PATH_SAMPLES,
					  .path_samples = { MAIN, 10 - samples->count, false, 0,
							    samples->library } });
		story_put(
			account, now_us + length_us, game,
			(struct event){ .kind = EVENT_PATH_SAMPLES,
					.path_samples = { MAIN, samples->count, is_reclaim,
							  is_reclaim ? 0 : samples->state, "" } });
	}
	play(1, length_us);
}

static int64_t count_and_end(void)
{
	int64_t count = story_client(story_total(account), game.pid)->hitches;

	story_end(account);
	return count;
}

/* After usual frames of 6 ms of work and a wait for a 60 Hz display. */
static void assert_explained(const struct stretch *path, const struct samples *samples,
			     const char *summary)
{
	begin();
	for (int i = 0; i < 20; i++)
		play_path(PATH({ MAIN, PATH_RUNNING, 6000 }, { MAIN, PATH_DISPLAY, 10667 }), NULL);
	play_path(path, samples);

	const struct snapshot *total = story_total(account);
	int64_t sum_ns = 0;

	assert_int_equal(total->hitch_count, 1);
	assert_string_equal(total->hitches[0].summary, summary);
	for (size_t i = 0; i < total->hitches[0].part_count; i++)
		sum_ns += total->hitches[0].parts[i].ns;
	assert_int_equal(sum_ns, total->hitches[0].duration_ns);
	assert_int_equal(total->clients[0].frame_budget.ns[CAUSE_CPU], MS(6));
	story_end(account);
}

TEST(a_hitch_is_both_much_longer_and_longer_by_the_stall_threshold)
{
	static const int64_t cases[][3] = {
		{ 16667, 33333, 1 }, { 16667, 29000, 0 }, { 2000, 9900, 0 },
		{ 2000, 10000, 1 },  { 40000, 69000, 0 }, { 40000, 70000, 1 },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		begin();
		play(40, cases[i][0]);
		play(1, cases[i][1]);
		play(40, cases[i][0]);
		assert_int_equal(count_and_end(), cases[i][2]);
	}
}

TEST(a_lasting_change_of_rate_is_a_few_hitches_at_most)
{
	begin();
	play(100, 7000);
	play(100, 33333);
	play(100, 7000);
	assert_in_range(count_and_end(), 1, 4);
}

TEST(each_cause_is_worded_with_its_culprit)
{
	const struct stretch work = { MAIN, PATH_RUNNING, 6000 };

	assert_explained(PATH(work, { LOADER, PATH_IO_WAIT, 68000 }), NULL,
			 "68 ms reading from disk, in Loader");
	assert_explained(PATH(work, { COMPILER, PATH_RUNNING, 63000 }), NULL,
			 "63 ms compiling shaders (dxvk-shader-h)");
	assert_explained(PATH({ MAIN, PATH_RUNNING, 70000 }), IN("libLLVM-15.so.1"),
			 "70 ms compiling shaders (libLLVM-15.so.1)");
	assert_explained(PATH({ MAIN, PATH_RUNNING, 70000 }), IN("physics.dll"),
			 "70 ms on the CPU, in Main (physics.dll)");
	assert_explained(PATH(work, { STRANGER, PATH_PREEMPTED, 30000 }), NULL,
			 "30 ms with no CPU, behind wineserver");
	assert_explained(PATH(work, { STRANGER, PATH_RUNNING, 30000 }), NULL,
			 "30 ms waiting for wineserver");
	assert_explained(PATH(work, { MAIN, PATH_NOT_RECORDED, 30000 }), NULL,
			 "30 ms unexplained: the scheduler's records are missing");
	assert_explained(PATH(work, { MAIN, PATH_TIMER, 30000 }), NULL,
			 "30 ms asleep on a timer, in Main");
	assert_explained(PATH(work, { MAIN, PATH_POLLING, 30000 }), NULL,
			 "30 ms unexplained: polling between sleeps, for something unseen");
}

TEST(the_kernels_work_on_a_wait_counts_with_that_wait)
{
	assert_explained(PATH({ MAIN, PATH_RUNNING, 50000 }, { MAIN, PATH_IO_WAIT, 20000 }),
			 &(struct samples){ "unzip.dll", PATH_IO_WAIT, 8 },
			 "60 ms reading from disk, in Main");
	assert_explained(PATH({ MAIN, PATH_RUNNING, 50000 }, { MAIN, PATH_IO_WAIT, 20000 }),
			 &(struct samples){ "unzip.dll", PATH_IO_WAIT, 1 },
			 "45 ms on the CPU, in Main (unzip.dll)");
	assert_explained(PATH({ MAIN, PATH_RUNNING, 50000 }),
			 &(struct samples){ "", PATH_WRITE_WAIT, 8 },
			 "40 ms writing to disk, in Main");
	assert_explained(PATH({ MAIN, PATH_RUNNING, 50000 }),
			 &(struct samples){ "", PATH_MEMORY_WAIT, 8 },
			 "40 ms short of memory, in Main");
}

TEST(work_that_just_misses_the_refresh_is_the_cause_and_not_the_wait_after_it)
{
	assert_explained(PATH({ MAIN, PATH_RUNNING, 17000 }, { MAIN, PATH_DISPLAY, 16334 }), NULL,
			 "17 ms on the CPU, in Main");
	assert_explained(PATH({ MAIN, PATH_RUNNING, 6000 }, { MAIN, PATH_DISPLAY, 27334 }), NULL,
			 "27 ms waiting for the display");
}

/* The game submits as its 6 ms of work end, and another client has the engine for `held_us`. */
static void assert_vsynced_hitch(int64_t held_us, const char *summary)
{
	const struct task rival = { 20, 20 };

	begin();
	story_name(account, 0, rival, "obs");
	for (int i = 0; i < 20; i++)
		play_path(PATH({ MAIN, PATH_RUNNING, 6000 }, { MAIN, PATH_DISPLAY, 10667 }), NULL);

	int64_t at_us = now_us + 6000;

	story_request(account, at_us, rival, EVENT_SUBMIT, request_key(2, 1));
	story_request(account, at_us, rival, EVENT_START, request_key(2, 1));
	story_request(account, at_us, game, EVENT_SUBMIT, request_key(1, 1));
	story_request(account, at_us, game, EVENT_START, request_key(1, 1));
	story_request(account, at_us + held_us, rival, EVENT_FINISH, request_key(2, 1));
	story_request(account, at_us + held_us + 4000, rival, EVENT_FINISH, request_key(1, 1));
	play_path(PATH({ MAIN, PATH_RUNNING, 6000 }, { MAIN, PATH_DISPLAY, 27334 }), NULL);
	assert_string_equal(story_total(account)->hitches[0].summary, summary);
	story_end(account);
}

TEST(a_refresh_that_late_gpu_work_missed_is_not_the_displays_fault)
{
	assert_vsynced_hitch(14000, "18 ms on the GPU, behind obs");
	assert_vsynced_hitch(3000, "27 ms waiting for the display");
}

TEST(a_game_without_vsync_misses_no_refresh)
{
	begin();
	for (int i = 0; i < 20; i++)
		play_path(PATH({ MAIN, PATH_RUNNING, 13000 }, { MAIN, PATH_DISPLAY, 400 }), NULL);
	play_path(PATH({ MAIN, PATH_RUNNING, 14000 }, { MAIN, PATH_DISPLAY, 13000 }), NULL);
	assert_int_equal(story_total(account)->hitches[0].cause, CAUSE_DISPLAY);
	story_end(account);
}

TEST(a_slow_start_does_not_excuse_later_work)
{
	begin();
	play_path(PATH({ MAIN, PATH_RUNNING, 374000 }), NULL);
	play(10, 16000);
	play_path(PATH({ MAIN, PATH_RUNNING, 79000 }, { STRANGER, PATH_PREEMPTED, 2000 }), NULL);
	assert_string_equal(story_total(account)->hitches[0].summary, "79 ms on the CPU, in Main");
	story_end(account);
}

TEST(without_paths_a_hitch_is_listed_and_its_cause_is_unknown)
{
	begin();
	play(20, 10000);
	play(1, 50000);

	const struct snapshot *total = story_total(account);

	assert_false(total->paths_measured);
	assert_int_equal(total->hitches[0].cause, CAUSE_UNKNOWN);
	assert_int_equal(total->hitches[0].usual_ns, MS(10));
	story_end(account);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hitch_is_both_much_longer_and_longer_by_the_stall_threshold),
		cmocka_unit_test(a_lasting_change_of_rate_is_a_few_hitches_at_most),
		cmocka_unit_test(each_cause_is_worded_with_its_culprit),
		cmocka_unit_test(the_kernels_work_on_a_wait_counts_with_that_wait),
		cmocka_unit_test(
			work_that_just_misses_the_refresh_is_the_cause_and_not_the_wait_after_it),
		cmocka_unit_test(a_refresh_that_late_gpu_work_missed_is_not_the_displays_fault),
		cmocka_unit_test(a_game_without_vsync_misses_no_refresh),
		cmocka_unit_test(a_slow_start_does_not_excuse_later_work),
		cmocka_unit_test(without_paths_a_hitch_is_listed_and_its_cause_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
