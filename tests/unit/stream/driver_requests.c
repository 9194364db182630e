/* Each job is counted once, for its submitter, on its device and engine, in every spelling. */
#include "tests/support/job_events.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

#define GAME ((struct rig_task){ 100, 101 })
#define ENCODER ((struct rig_task){ 200, 200 })
#define MS NS_PER_MS
#define PCI "0000:03:00.0"
#define OLD_I915_EVENTS "i915_gem_request_add i915_gem_request_retire"

static const struct spelling {
	const char *kernel, *events, *ring;
	const char *device, *engine;
	bool shows_holder;
} spellings[] = {
	{ "4.9", OLD_I915_EVENTS " fence_signaled", "", "card0", "ring0", false },
	{ "4.14", OLD_I915_EVENTS, "", "card0", "ring0", false },
	{ "4.18", I915_EVENTS, "", "card0", "ring0", false },
	{ "4.19", I915_EVENTS, "", "card0", "render", false },
	{ "6.1", I915_EVENTS " " FENCE_EVENTS, "", "card0", "render", false },
	{ "6.12", I915_EVENTS " i915_request_queue " FENCE_EVENTS, "", "card0", "render", false },
	{ "6.12", "i915_request_queue", "", "card0", "render", false },
	{ "6.12", "radeon_fence_emit " FENCE_EVENTS, "", "card0", "gfx", false },

	{ "6.1", AMDGPU_EVENTS " " OLD_SCHEDULER_EVENTS " " FENCE_EVENTS, "gfx", "", "gfx", true },
	{ "6.12", AMDGPU_EVENTS " " OLD_SCHEDULER_EVENTS " " FENCE_EVENTS, "gfx_0.0.0", "",
	  "gfx_0.0.0", true },
	{ "6.12", AMDGPU_EVENTS " dma_fence_signaled", "sdma0", "", "sdma0", true },
	{ "6.12", "amdgpu_cs_ioctl dma_fence_signaled", "sdma0", "", "sdma0", true },
	{ "6.12", "amdgpu_cs_ioctl", "sdma0", "", "sdma0", false },
	{ "6.17", AMDGPU_EVENTS " " SCHEDULER_EVENTS " " FENCE_EVENTS, "comp_1.0.0", PCI,
	  "comp_1.0.0", true },
	{ "6.17", AMDGPU_EVENTS " dma_fence_signaled", "gfx_0.0.0", "", "gfx_0.0.0", true },

	{ "6.12", XE_EVENTS " " OLD_SCHEDULER_EVENTS " " FENCE_EVENTS, "rcs5", PCI, "rcs", false },
	{ "6.12",
	  XE_EVENTS " xe_sched_job_run xe_hw_fence_signal xe_sched_job_free " OLD_SCHEDULER_EVENTS,
	  "vecs12", PCI, "vecs", false },
	{ "6.12", XE_EVENTS " xe_sched_job_run xe_sched_job_free", "rcs5", PCI, "any", false },
	{ "6.17", XE_EVENTS " " SCHEDULER_EVENTS " " FENCE_EVENTS, "ccs2", PCI, "ccs", false },

	{ "6.12", OLD_SCHEDULER_EVENTS " " FENCE_EVENTS, "v3d_render", "", "v3d_render", true },
	{ "6.12", OLD_SCHEDULER_EVENTS, "nouveau_sched", "", "nouveau", false },
	{ "6.17", SCHEDULER_EVENTS " " FENCE_EVENTS, "ring0", PCI, "ring0", true },
	{ "6.17", SCHEDULER_EVENTS, "panthor-queue-7-1-0", PCI, "panthor", false },
	{ "6.17", SCHEDULER_EVENTS, "pan_js", PCI, "panfrost", false },
	{ "6.17", SCHEDULER_EVENTS, "vertex-tiler", PCI, "vertex-tiler", true },
};

static void play(struct rig *rig, const struct test_job *job, int64_t submit_ns, int64_t run_ns,
		 int64_t finish_ns)
{
	job_submit(rig, submit_ns, job);
	job_run(rig, run_ns, job);
	job_signal(rig, finish_ns, job);
	job_retire(rig, finish_ns + MS / 2, job);
}

static void check_three_jobs(const struct spelling *spelling, enum rig_form form)
{
	struct rig *rig = rig_create(spelling->kernel, spelling->events, form, NULL);
	const char *ring = spelling->ring;

	/* They hold the engine from 1 to 4, from 4 to 6, and from 9 to 10 ms. */
	play(rig, &(struct test_job){ GAME, 11, UINT32_MAX, ring, .id = 50 }, 0, 1 * MS, 4 * MS);
	play(rig, &(struct test_job){ ENCODER, 21, 7, ring, .id = 51 }, 2 * MS, 3 * MS, 6 * MS);
	play(rig, &(struct test_job){ GAME, 11, 0, ring, .id = 52 }, 8 * MS, 9 * MS, 10 * MS);

	const struct snapshot *total = rig_total(rig);
	const struct client_figures *game = client_with_pid(total, GAME.pid);
	const struct engine_figures *engine =
		engine_called(total, spelling->device, spelling->engine);

	assert_no_warning(total);
	assert_int_equal(total->client_count, 2);
	assert_int_equal(game->requests, 2);
	assert_int_equal(client_with_pid(total, ENCODER.pid)->requests, 1);
	assert_int_equal(game->engine_count, 1);
	assert_int_equal(game->engines[0].requests, 2);
	assert_int_equal(total->engine_count, 1);
	assert_int_equal(engine->requests, 3);
	assert_int_equal(engine->busy_ns, spelling->shows_holder ? 6 * MS : NOT_MEASURED);
	assert_int_equal(game->running_mean_ns, spelling->shows_holder ? 2 * MS : NOT_MEASURED);
	assert_int_equal(game->queued_mean_ns, spelling->shows_holder ? 1 * MS : NOT_MEASURED);
	rig_destroy(rig);
}

static void three_jobs_are_three(void **state)
{
	check_three_jobs(*state, RIG_BINARY);
	check_three_jobs(*state, RIG_TEXT);
}

TEST(a_schedulers_requests_and_fdinfos_busy_time_share_a_row)
{
	static const char *const names[][2] = {
		{ "comp_1.0.0", "compute" }, { "ring0", "gpu" },
		{ "fragment", "fragment" },  { "compute-only", "compute-only" },
		{ "v3d_render", "render" },  { "v3d_cache_clean", "cache_clean" }
	};

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		struct rig *rig = rig_create("6.17", SCHEDULER_EVENTS, RIG_BINARY, NULL);

		play(rig, &(struct test_job){ GAME, 11, 1, names[i][0], .id = 50 }, 0, MS, 4 * MS);
		rig_put_own(rig, 10 * MS,
			    (struct event){ .kind = EVENT_USAGE,
					    .pid = GAME.pid,
					    .usage = { 3 * MS, 6 * MS, 1, PCI, names[i][1] } });

		const struct client_figures *game = client_with_pid(rig_total(rig), GAME.pid);

		assert_int_equal(game->engine_count, 1);
		assert_int_equal(game->engines[0].requests, 1);
		/* The traced 3 ms of 10 stand for fdinfo's share. */
		assert_int_equal(game->engines[0].busy_share, SHARE_WHOLE / 10 * 3);
		rig_destroy(rig);
	}
}

TEST(i915_engines_of_any_class_and_instance_on_several_cards)
{
	static const struct {
		unsigned card, class, instance;
		const char *device, *name;
	} engines[] = {
		{ 0, 0, 0, "card0", "render" },
		{ 1, 0, 0, "card1", "render" },
		{ 0, 1, 0, "card0", "copy" },
		{ 0, 2, 1, "card0", "video1" },
		{ 0, 3, 0, "card0", "video-enhance" },
		{ 0, 4, 0, "card0", "compute" },
		{ 0, 0, 65534, "card0", "render-balanced" },
		{ 0, 65535, 0, "card0", "internal" },
		{ 0, 9, 2, "card0", "class9.2" },
	};

	for (enum rig_form form = 0; form < RIG_FORM_COUNT; form++) {
		struct rig *rig = rig_create("6.12", I915_EVENTS, form, NULL);

		for (uint32_t i = 0; i < ARRAY_LENGTH(engines); i++)
			job_submit(rig, i,
				   &(struct test_job){ GAME, 2 * i + 1, 1, "", 0, engines[i].card,
						       engines[i].class, engines[i].instance });

		const struct snapshot *total = rig_total(rig);

		for (size_t i = 0; i < ARRAY_LENGTH(engines); i++)
			assert_int_equal(
				engine_called(total, engines[i].device, engines[i].name)->requests,
				1);
		rig_destroy(rig);
	}
}

/* Runs `check` on amdgpu and xe, before and after 6.17, in both forms. */
static void on_scheduled_drivers(void (*check)(struct rig *rig, const char *ring))
{
	static const char *const setups[][3] = {
		{ "6.12", AMDGPU_EVENTS " " OLD_SCHEDULER_EVENTS " " FENCE_EVENTS, "gfx_0.0.0" },
		{ "6.17", AMDGPU_EVENTS " " SCHEDULER_EVENTS " " FENCE_EVENTS, "gfx_0.0.0" },
		{ "6.12", XE_EVENTS " xe_sched_job_run " OLD_SCHEDULER_EVENTS, "rcs5" },
		{ "6.17", XE_EVENTS " " SCHEDULER_EVENTS, "rcs5" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(setups); i++) {
		for (enum rig_form form = 0; form < RIG_FORM_COUNT; form++) {
			struct rig *rig = rig_create(setups[i][0], setups[i][1], form, NULL);

			check(rig, setups[i][2]);
			rig_destroy(rig);
		}
	}
}

static void check_second_run(struct rig *rig, const char *ring)
{
	struct test_job job = { GAME, 11, 1, ring, .id = 1 };

	job_run(rig, 3 * MS, &job);
	play(rig, &job, 0, 1 * MS, 5 * MS);

	const struct snapshot *total = rig_total(rig);

	assert_int_equal(total->client_count, 1);
	assert_int_equal(total->clients[0].requests, 1);
	assert_int_equal(total->engine_count, 1);
	assert_int_equal(total->engines[0].requests, 1);
}

TEST(a_job_run_again_after_a_resume_is_one_request)
{
	on_scheduled_drivers(check_second_run);
}

static void check_two_gpus(struct rig *rig, const char *ring)
{
	for (uint32_t i = 0; i < 5; i++) {
		int64_t start_ns = 10 * MS * i;

		play(rig, &(struct test_job){ GAME, 11, i, ring, 900000 + i, .card = 0 }, start_ns,
		     start_ns + MS, start_ns + 5 * MS);
		if (i < 3)
			play(rig, &(struct test_job){ ENCODER, 21, i, ring, 300 + i, .card = 1 },
			     start_ns + 1, start_ns + MS, start_ns + 3 * MS);
	}

	const struct snapshot *total = rig_total(rig);

	assert_int_equal(total->engine_count, 2);
	assert_int_equal(total->engines[0].requests, 5);
	assert_int_equal(total->engines[1].requests, 3);
	if (total->engines[0].busy_ns != NOT_MEASURED) {
		assert_int_equal(total->engines[0].busy_ns, 20 * MS);
		assert_int_equal(total->engines[1].busy_ns, 6 * MS);
	}
}

TEST(two_gpus_with_one_ring_name_are_two_engines)
{
	on_scheduled_drivers(check_two_gpus);
}

/* The encoder has the faster count, which overtakes the game's unless it starts ahead. */
static void check_close_job_ids(const char *events, int64_t encoders_lead)
{
	enum { FRAMES = 300, FIRST_ID = 9000 };
	struct rig *rig = rig_create("6.12", events, RIG_BINARY, NULL);
	uint64_t encoders_id = (uint64_t)(FIRST_ID + encoders_lead);

	for (uint32_t i = 0; i < FRAMES; i++) {
		int64_t start_ns = 10 * MS * i;

		play(rig, &(struct test_job){ GAME, 11, i, "gfx", .id = FIRST_ID + i }, start_ns,
		     start_ns + 2 * MS, start_ns + 8 * MS);
		for (uint32_t j = 0; j < 2; j++)
			play(rig,
			     &(struct test_job){ ENCODER, 21, 2 * i + j, "gfx",
						 .id = encoders_id++ },
			     start_ns + 1 + 6 * MS * j, start_ns + MS + 6 * MS * j,
			     start_ns + 5 * MS + 4 * MS * j);
		syncobj_wait(rig, GAME, start_ns + 2, start_ns + 8 * MS);
	}

	const struct snapshot *total = rig_total(rig);
	const struct client_figures *game = client_with_pid(total, GAME.pid);

	assert_int_equal(total->engine_count, 2);
	assert_int_equal(game->requests, FRAMES);
	assert_int_equal(client_with_pid(total, ENCODER.pid)->requests, 2 * FRAMES);
	assert_int_equal(game->behind.count, 0);
	assert_int_equal(game->running_mean_ns, 6 * MS);
	rig_destroy(rig);
}

TEST(two_gpus_with_close_job_ids_are_not_blamed_for_each_other)
{
	static const int64_t leads[] = { -3000, -100, -20, -5, 0, 5, 20, 100, 3000 };

	for (size_t i = 0; i < ARRAY_LENGTH(leads); i++) {
		check_close_job_ids(AMDGPU_EVENTS " " OLD_SCHEDULER_EVENTS, leads[i]);
		check_close_job_ids(OLD_SCHEDULER_EVENTS, leads[i]);
	}
}

/* Threads race between taking an id and tracing it, and events get lost. */
TEST(one_ring_stays_one_through_races_and_losses)
{
	struct rig *rig =
		rig_create("6.12", AMDGPU_EVENTS " " OLD_SCHEDULER_EVENTS, RIG_BINARY, NULL);
	uint64_t seed = 1, id = 100;

	for (uint32_t i = 0; i < 1000; i++, id += 4) {
		uint32_t first = i ? (uint32_t)random_between(&seed, 0, 3) : 0;

		if (i && random_between(&seed, 0, 20) == 0)
			id += (uint64_t)random_between(&seed, 0, 500);
		for (uint32_t j = 0; j < 4; j++)
			job_submit(rig, MS * i + j,
				   &(struct test_job){ { 100, 101 + (int32_t)j },
						       11 + 2 * j,
						       i,
						       "gfx",
						       .id = id + (first + j) % 4 });
	}
	assert_int_equal(rig_total(rig)->engine_count, 1);
	assert_int_equal(engine_called(rig_total(rig), "", "gfx")->requests, 4000);
	rig_destroy(rig);
}

TEST(xes_tlb_invalidations_are_no_requests)
{
	for (enum rig_form form = 0; form < RIG_FORM_COUNT; form++) {
		struct rig *rig = rig_create("6.17", XE_EVENTS " " SCHEDULER_EVENTS, form, NULL);
		struct test_job invalidation = { GAME, 31, 1, "bcs3", .id = 1 };

		play(rig, &(struct test_job){ GAME, 11, 1, "bcs3", .id = 1 }, 0, MS, 2 * MS);
		rig_fire(rig, 1, GAME, "drm_sched_job_queue",
			 "name=bcs3 dev=" PCI " fence_context=31 fence_seqno=1");
		job_run(rig, 2 * MS, &invalidation);
		job_signal(rig, 3 * MS, &invalidation);
		assert_int_equal(client_with_pid(rig_total(rig), GAME.pid)->requests, 1);
		assert_int_equal(engine_called(rig_total(rig), PCI, "bcs")->requests, 1);
		rig_destroy(rig);
	}
}

static void check_late_start(struct rig *rig, const char *ring)
{
	job_signal(rig, 0, &(struct test_job){ ENCODER, 21, 1, ring, .id = 1 });
	job_run(rig, 1 * MS, &(struct test_job){ ENCODER, 21, 2, ring, .id = 2 });
	job_signal(rig, 3 * MS, &(struct test_job){ ENCODER, 21, 2, ring, .id = 2 });
	play(rig, &(struct test_job){ GAME, 11, 1, ring, .id = 3 }, 2 * MS, 2 * MS, 4 * MS);

	const struct snapshot *total = rig_total(rig);

	assert_int_equal(total->client_count, 1);
	assert_int_equal(total->engine_count, 1);
	assert_int_equal(total->engines[0].requests, 1);
	assert_int_equal(total->engines[0].busy_ns, ring[0] == 'g' ? 3 * MS : NOT_MEASURED);
}

TEST(jobs_from_before_the_recording_use_the_engine_but_are_nobodys)
{
	on_scheduled_drivers(check_late_start);
}

/* Page table updates reach the scheduler without passing through amdgpu_cs_ioctl. */
TEST(amdgpus_own_jobs_count_once_beside_the_programs)
{
	struct rig *rig =
		rig_create("6.12", AMDGPU_EVENTS " " OLD_SCHEDULER_EVENTS, RIG_BINARY, NULL);
	struct test_job update = { GAME, 31, 1, "sdma0", .id = 7 };

	rig_fire(rig, 0, GAME, "drm_sched_job", "entity=4096 fence=8192 name=sdma0 id=7");
	job_run(rig, 1 * MS, &update);
	play(rig, &(struct test_job){ GAME, 11, 1, "gfx", .id = 7 }, 1, 2 * MS, 5 * MS);

	const struct snapshot *total = rig_total(rig);

	assert_int_equal(client_with_pid(total, GAME.pid)->requests, 2);
	assert_int_equal(engine_called(total, "", "sdma0")->requests, 1);
	assert_int_equal(engine_called(total, "", "gfx")->requests, 1);
	rig_destroy(rig);
}

TEST(xe_queues_share_their_class_engine)
{
	struct rig *rig = rig_create("6.12", XE_EVENTS " " OLD_SCHEDULER_EVENTS, RIG_BINARY, NULL);

	for (uint32_t queue = 0; queue < 1000; queue++) {
		char ring[16];

		snprintf(ring, sizeof(ring), "rcs%u", queue);
		job_submit(rig, queue, &(struct test_job){ GAME, 2 * queue + 1, 1, ring, .id = 1 });
	}
	assert_int_equal(engine_called(rig_total(rig), PCI, "rcs")->requests, 1000);
	rig_destroy(rig);
}

TEST(engines_past_the_limit_are_counted_together)
{
	struct rig *rig = rig_create("6.12", I915_EVENTS, RIG_BINARY, NULL);

	for (uint32_t i = 0; i < ENGINE_LIMIT + 10; i++)
		job_submit(rig, i, &(struct test_job){ GAME, 1, i, "", .instance = i });

	const struct snapshot *total = rig_total(rig);

	assert_int_equal(total->clients[0].requests, ENGINE_LIMIT + 10);
	assert_int_equal(engine_called(total, "", "other")->requests, 11);
	rig_destroy(rig);
}

TEST(a_driver_without_finishes_beside_one_with_them_overflows_nothing)
{
	enum { COUNT = 70000 };
	struct rig *rig = rig_create("6.12", I915_EVENTS " radeon_fence_emit", RIG_BINARY, NULL);

	play(rig, &(struct test_job){ ENCODER, 21, 1, .ring = "" }, 0, 0, MS);
	for (int i = 0; i < COUNT; i++)
		rig_fire(rig, 2 * MS + i, GAME, "radeon_fence_emit", "dev=1 ring=0 seqno=%d", i);

	const struct snapshot *total = rig_total(rig);

	assert_no_warning(total);
	assert_int_equal(engine_called(total, "card1", "gfx")->requests, COUNT);
	rig_destroy(rig);
}

int main(void)
{
	static const struct CMUnitTest others[] = {
		cmocka_unit_test(a_schedulers_requests_and_fdinfos_busy_time_share_a_row),
		cmocka_unit_test(i915_engines_of_any_class_and_instance_on_several_cards),
		cmocka_unit_test(a_job_run_again_after_a_resume_is_one_request),
		cmocka_unit_test(two_gpus_with_one_ring_name_are_two_engines),
		cmocka_unit_test(two_gpus_with_close_job_ids_are_not_blamed_for_each_other),
		cmocka_unit_test(one_ring_stays_one_through_races_and_losses),
		cmocka_unit_test(xes_tlb_invalidations_are_no_requests),
		cmocka_unit_test(jobs_from_before_the_recording_use_the_engine_but_are_nobodys),
		cmocka_unit_test(amdgpus_own_jobs_count_once_beside_the_programs),
		cmocka_unit_test(xe_queues_share_their_class_engine),
		cmocka_unit_test(a_driver_without_finishes_beside_one_with_them_overflows_nothing),
		cmocka_unit_test(engines_past_the_limit_are_counted_together),
	};
	struct CMUnitTest tests[ARRAY_LENGTH(spellings) + ARRAY_LENGTH(others)];
	static char names[ARRAY_LENGTH(spellings)][256];

	for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
		snprintf(names[i], sizeof(names[i]), "three jobs on %s with %s",
			 spellings[i].kernel, spellings[i].events);
		tests[i] = (struct CMUnitTest){ names[i], three_jobs_are_three,
						.initial_state = (void *)&spellings[i] };
	}
	memcpy(tests + ARRAY_LENGTH(spellings), others, sizeof(others));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
