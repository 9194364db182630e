/* Who is named, and who is not, in scenes small enough to work out by hand. */
#include "tests/support/job_events.h"
#include "tests/support/unit.h"

#define MS NS_PER_MS
#define WAKE_NS (30 * NS_PER_US)
#define GAME ((struct rig_task){ 100, 101 })
#define ENCODER ((struct rig_task){ 200, 200 })
#define DESKTOP ((struct rig_task){ 300, 300 })
#define GFX "gfx_0.0.0"

static struct rig *amdgpu(bool is_new)
{
	return is_new ? rig_create("6.17", AMDGPU_EVENTS " " SCHEDULER_EVENTS, RIG_BINARY, NULL)
		      : rig_create("6.12", AMDGPU_EVENTS " " OLD_SCHEDULER_EVENTS, RIG_BINARY,
				   NULL);
}

static void play(struct rig *rig, const struct test_job *job, int64_t submit_ns, int64_t run_ns,
		 int64_t finish_ns)
{
	job_submit(rig, submit_ns, job);
	job_run(rig, run_ns, job);
	job_signal(rig, finish_ns, job);
}

static struct blame_list blame_of_game(struct rig *rig)
{
	struct blame_list behind = client_with_pid(rig_total(rig), GAME.pid)->behind;

	rig_destroy(rig);
	return behind;
}

static void assert_only(struct blame_list behind, struct rig_task task, int64_t ns)
{
	assert_int_equal(behind.count, 1);
	assert_int_equal(behind.items[0].client.pid, task.pid);
	assert_int_equal(behind.items[0].ns, ns);
}

TEST(steady_contention_is_named_though_no_frame_is_a_stall)
{
	struct rig *rig = amdgpu(false);

	for (uint32_t frame = 0; frame < 50; frame++) {
		int64_t start_ns = 15 * MS * frame;

		play(rig, &(struct test_job){ ENCODER, 21, frame, GFX, .id = 2ULL * frame },
		     start_ns, start_ns, start_ns + 10 * MS);
		play(rig, &(struct test_job){ GAME, 11, frame, GFX, .id = 2ULL * frame + 1 },
		     start_ns, start_ns, start_ns + 14 * MS);
		syncobj_wait(rig, GAME, start_ns, start_ns + 14 * MS);
	}

	const struct snapshot *total = rig_total(rig);

	assert_int_equal(total->stall_count, 0);
	assert_int_equal(client_with_pid(total, GAME.pid)->wait_mean_ns, 14 * MS);
	assert_int_equal(client_with_pid(total, GAME.pid)->running_mean_ns, 4 * MS);
	assert_only(blame_of_game(rig), ENCODER, 500 * MS);
}

static struct blame_list blame_after_hold(const char *ring, int64_t held_ns)
{
	struct rig *rig = amdgpu(true);

	play(rig, &(struct test_job){ ENCODER, 21, 1, ring, .id = 1 }, 0, 0, held_ns);
	play(rig, &(struct test_job){ GAME, 11, 1, GFX, .id = 2 }, 0, 0, 12 * MS);
	syncobj_wait(rig, GAME, 0, 12 * MS);
	return blame_of_game(rig);
}

TEST(only_more_than_a_quarter_of_the_wait_on_the_same_engine_is_named)
{
	assert_int_equal(blame_after_hold(GFX, 3 * MS).count, 0);
	assert_only(blame_after_hold(GFX, 3 * MS + 1), ENCODER, 3 * MS + 1);
	assert_int_equal(blame_after_hold("vcn_enc_0.0", 11 * MS).count, 0);
}

/* The encoder holds the ring until 10 ms, but the game's job needs an upload that ends at 6. */
TEST(time_spent_on_a_dependency_is_nobodys_fault)
{
	for (int is_new = 0; is_new < 2; is_new++) {
		struct rig *rig = amdgpu(is_new);
		struct test_job upload = { GAME, 31, 1, "sdma0", .id = 1 };
		struct test_job job = { GAME, 11, 1, GFX, .id = 2 };

		play(rig, &(struct test_job){ ENCODER, 21, 1, GFX, .id = 1 }, 0, 0, 10 * MS);
		play(rig, &upload, 0, 0, 6 * MS);
		play(rig, &job, 0, 7 * MS, 12 * MS);
		job_depend(rig, 0, &job, &upload, true);
		syncobj_wait(rig, GAME, 0, 12 * MS + WAKE_NS);
		assert_only(blame_of_game(rig), ENCODER, 4 * MS);
	}
}

static struct blame_list blame_after_unknown_fence(int64_t named_ns)
{
	struct rig *rig = amdgpu(false);
	struct test_job job = { GAME, 11, 1, GFX, .id = 2 };

	play(rig, &(struct test_job){ ENCODER, 21, 1, GFX, .id = 1 }, 0, 0, 10 * MS);
	job_depend(rig, named_ns, &job, &(struct test_job){ .context = 999 }, true);
	play(rig, &job, 0, 9 * MS, 12 * MS);
	syncobj_wait(rig, GAME, 0, 12 * MS + WAKE_NS);
	return blame_of_game(rig);
}

TEST(an_unknown_fence_counts_only_if_the_job_stopped_for_it)
{
	assert_int_equal(blame_after_unknown_fence(1 * MS).count, 0);
	assert_only(blame_after_unknown_fence(9 * MS - 5 * NS_PER_US), ENCODER, 10 * MS);
}

TEST(a_wait_that_no_finish_ended_names_nobody)
{
	struct rig *rig = amdgpu(true);

	play(rig, &(struct test_job){ ENCODER, 21, 1, GFX, .id = 1 }, 0, 0, 10 * MS);
	play(rig, &(struct test_job){ GAME, 11, 1, GFX, .id = 2 }, 0, 0, 12 * MS);
	syncobj_wait(rig, GAME, 0, 30 * MS);
	assert_int_equal(blame_of_game(rig).count, 0);
}

TEST(on_xe_a_job_that_is_waiting_for_the_game_is_not_in_its_way)
{
	struct rig *rig = rig_create("6.17", XE_EVENTS " " SCHEDULER_EVENTS, RIG_BINARY, NULL);

	play(rig, &(struct test_job){ ENCODER, 21, 1, "rcs1", .id = 1 }, 0, 0, 10 * MS);
	play(rig, &(struct test_job){ GAME, 11, 1, "rcs2", .id = 1 }, 0, 0, 12 * MS);
	play(rig, &(struct test_job){ DESKTOP, 41, 1, "rcs3", .id = 1 }, 1, 13 * MS, 14 * MS);
	syncobj_wait(rig, GAME, 0, 12 * MS + WAKE_NS);
	assert_only(blame_of_game(rig), ENCODER, NOT_MEASURED);
}

static void put_usage(struct rig *rig, int64_t time_ns, int32_t pid, int64_t busy_ns)
{
	rig_put_own(rig, time_ns,
		    (struct event){ .kind = EVENT_USAGE,
				    .pid = pid,
				    .usage = { busy_ns, 250 * MS, 1, "card0", "render" } });
}

/* Six programs have a request that i915 has yet to retire, and fdinfo tells them apart. */
TEST(on_i915_measured_use_orders_the_names_and_clears_the_idle)
{
	for (int64_t others_busy_ns = 0; others_busy_ns <= MS; others_busy_ns += MS) {
		struct rig *rig =
			rig_create("6.12", I915_EVENTS " " FENCE_EVENTS, RIG_BINARY, NULL);

		for (int32_t pid = 300; pid < 306; pid++) {
			job_submit(rig, 0,
				   &(struct test_job){ { pid, pid }, 2U * pid + 1, .ring = "" });
			put_usage(rig, 500 * MS, pid, others_busy_ns);
		}
		put_usage(rig, 500 * MS, ENCODER.pid, 100 * MS);
		play(rig, &(struct test_job){ ENCODER, 21, 1, .ring = "" }, 600 * MS, 0, 610 * MS);
		play(rig, &(struct test_job){ GAME, 11, 1, .ring = "" }, 600 * MS, 0, 612 * MS);
		syncobj_wait(rig, GAME, 600 * MS, 612 * MS + WAKE_NS);

		struct blame_list behind = blame_of_game(rig);

		assert_int_equal(behind.count, others_busy_ns ? BLAME_LIMIT : 1);
		assert_int_equal(behind.items[0].client.pid, ENCODER.pid);
		assert_int_equal(behind.items[0].ns, NOT_MEASURED);
		assert_int_equal(behind.items[0].busy_share, SHARE_WHOLE * 4 / 10);
	}
}

/* Under GuC, the low-level events show a request going in, and never coming out. */
static void submit_to_firmware(struct rig *rig, int64_t time_ns, const struct test_job *job)
{
	job_submit(rig, time_ns, job);
	job_fire_i915(rig, time_ns, job->submitter, "submit", job, false);
	job_fire_i915(rig, time_ns, job->submitter, "in", job, false);
}

static struct blame_list blame_beside_unretired(bool is_low_level, int64_t age_ns, int64_t busy_ns)
{
	const struct test_job frame = { GAME, 11, 1, .ring = "" };
	struct rig *rig =
		rig_create("6.12-low-level",
			   is_low_level ? I915_EVENTS " " FENCE_EVENTS " " I915_LOW_LEVEL_EVENTS
					: I915_EVENTS " " FENCE_EVENTS,
			   RIG_BINARY, NULL);

	submit_to_firmware(rig, 600 * MS - age_ns,
			   &(struct test_job){ DESKTOP, 41, 1, .ring = "" });
	if (busy_ns)
		put_usage(rig, 500 * MS, DESKTOP.pid, busy_ns);
	submit_to_firmware(rig, 600 * MS, &frame);
	job_signal(rig, 612 * MS, &frame);
	syncobj_wait(rig, GAME, 600 * MS, 612 * MS + WAKE_NS);
	return blame_of_game(rig);
}

TEST(on_i915_an_old_request_is_taken_as_done_unless_its_client_is_busy)
{
	for (int is_low_level = 0; is_low_level < 2; is_low_level++) {
		assert_only(blame_beside_unretired(is_low_level, 20 * MS, 0), DESKTOP,
			    NOT_MEASURED);
		assert_int_equal(blame_beside_unretired(is_low_level, 400 * MS, 0).count, 0);
		assert_only(blame_beside_unretired(is_low_level, 400 * MS, 200 * MS), DESKTOP,
			    NOT_MEASURED);
	}
}

TEST(on_i915_a_balanced_request_competes_with_its_class)
{
	struct rig *rig = rig_create("6.12", I915_EVENTS " " FENCE_EVENTS, RIG_BINARY, NULL);

	play(rig, &(struct test_job){ ENCODER, 21, 1, "", .class = 2, .instance = 1 }, 0, 0,
	     9 * MS);
	play(rig, &(struct test_job){ DESKTOP, 41, 1, "", .class = 0 }, 0, 0, 9 * MS);
	play(rig, &(struct test_job){ GAME, 11, 1, "", .class = 2, .instance = 65534 }, 0, 0,
	     12 * MS);
	syncobj_wait(rig, GAME, 0, 12 * MS + WAKE_NS);
	assert_only(blame_of_game(rig), ENCODER, NOT_MEASURED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steady_contention_is_named_though_no_frame_is_a_stall),
		cmocka_unit_test(only_more_than_a_quarter_of_the_wait_on_the_same_engine_is_named),
		cmocka_unit_test(time_spent_on_a_dependency_is_nobodys_fault),
		cmocka_unit_test(an_unknown_fence_counts_only_if_the_job_stopped_for_it),
		cmocka_unit_test(a_wait_that_no_finish_ended_names_nobody),
		cmocka_unit_test(on_xe_a_job_that_is_waiting_for_the_game_is_not_in_its_way),
		cmocka_unit_test(on_i915_measured_use_orders_the_names_and_clears_the_idle),
		cmocka_unit_test(on_i915_an_old_request_is_taken_as_done_unless_its_client_is_busy),
		cmocka_unit_test(on_i915_a_balanced_request_competes_with_its_class),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
