/* Every spelling of a wait, and the other events that need no job, in binary and as text. */
#include "tests/support/job_events.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <string.h>

#define US NS_PER_US
#define MS NS_PER_MS
#define GAME ((struct rig_task){ 100, 101 })
#define SYSCALL_EVENTS "sys_enter_ioctl sys_exit_ioctl"
#define RAW_SYSCALL_EVENTS "sys_enter sys_exit"

static enum rig_form form;

static void assert_waits(struct rig *rig, int64_t count, int64_t total_ns)
{
	const struct snapshot *total = rig_total(rig);
	const struct client_figures *game = client_with_pid(total, GAME.pid);

	assert_no_warning(total);
	assert_int_equal(total->client_count, 1);
	assert_int_equal(game->waits, count);
	assert_int_equal(game->wait_total_ns, total_ns);
	assert_int_equal(game->waits_discarded, 0);
	assert_int_equal(game->waits_open, 0);
	rig_destroy(rig);
}

TEST(a_drivers_pair_is_one_wait_in_every_era)
{
	static const char *const pairs[][2] = {
		{ "4.9", "i915_gem_request_wait_begin i915_gem_request_wait_end" },
		{ "4.14", "i915_gem_request_wait_begin i915_gem_request_wait_end" },
		{ "4.18", I915_EVENTS },
		{ "4.19", I915_EVENTS },
		{ "6.1", I915_EVENTS },
		{ "6.12", I915_EVENTS },
		{ "6.12", "radeon_fence_wait_begin radeon_fence_wait_end" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++) {
		struct rig *rig = rig_create(pairs[i][0], pairs[i][1], form, NULL);
		struct test_job job = { GAME, 11, UINT32_MAX, "", .instance = 65534 };

		job_fire_i915(rig, 0, GAME, "wait_begin", &job, false);
		job.instance = 1;
		job_fire_i915(rig, 700 * US, GAME, "wait_end", &job, false);
		rig_fire(rig, 0, GAME, "radeon_fence_wait_begin", "dev=1 ring=3 seqno=9");
		rig_fire(rig, 700 * US, GAME, "radeon_fence_wait_end", "dev=1 ring=3 seqno=9");
		assert_waits(rig, 1, 700 * US);
	}
}

static void radeon_wait(struct rig *rig, struct rig_task task, int64_t begin_ns, int64_t end_ns,
			unsigned rings)
{
	for (int ring = 0; rings >> ring; ring++) {
		if (!(rings >> ring & 1))
			continue;
		rig_fire(rig, begin_ns + ring, task, "radeon_fence_wait_begin",
			 "dev=0 ring=%d seqno=9", ring);
		rig_fire(rig, end_ns + ring, task, "radeon_fence_wait_end", "dev=0 ring=%d seqno=9",
			 ring);
	}
}

TEST(radeons_wait_for_any_of_several_rings_is_one_wait)
{
	enum { GFX = 1 << 0, DMA = 1 << 3, UVD = 1 << 5 };
	struct rig *rig =
		rig_create("6.1", "radeon_fence_wait_begin radeon_fence_wait_end", form, NULL);

	radeon_wait(rig, GAME, 0, 4 * MS, GFX | DMA | UVD);
	radeon_wait(rig, (struct rig_task){ GAME.pid, 102 }, MS, 3 * MS, UVD);
	radeon_wait(rig, GAME, 5 * MS, 6 * MS, GFX);
	radeon_wait(rig, GAME, 7 * MS, 8 * MS, DMA);
	assert_waits(rig, 4, 8 * MS);
}

TEST(a_fence_wait_pairs_whatever_its_driver_and_timeline_become)
{
	static const char *const spellings[][4] = {
		{ "6.12", FENCE_EVENTS, "dma_fence_wait_start", "dma_fence_wait_end" },
		{ "4.9", "fence_wait_start fence_wait_end", "fence_wait_start", "fence_wait_end" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
		struct rig *rig = rig_create(spellings[i][0], spellings[i][1], form, NULL);

		rig_fire(rig, 0, GAME, spellings[i][2],
			 "driver=0000:00:02.0 timeline=a+seqno=9+(b)[100] context=5 seqno=2");
		rig_fire(rig, 2116 * US, GAME, spellings[i][3],
			 "driver=detached-driver timeline=signaled-timeline context=5 seqno=2");
		assert_waits(rig, 1, 2116 * US);
	}
}

static void call(struct rig *rig, int64_t begin_ns, int64_t length_ns, int number, uint32_t command,
		 int result)
{
	rig_fire(rig, begin_ns, GAME, "sys_enter_ioctl", "fd=5 cmd=%u arg=0x7ffd0000", command);
	rig_fire(rig, begin_ns + length_ns, GAME, "sys_exit_ioctl", "ret=%d", result);
	rig_fire(rig, begin_ns, GAME, "sys_enter", "id=%d args=5,%u,0xffd00000", number, command);
	rig_fire(rig, begin_ns + length_ns, GAME, "sys_exit", "id=%d ret=%d", number, result);
}

TEST(only_the_waiting_ioctls_are_waits)
{
	static const uint32_t waiting[] = { 0xc02064c3, 0xc02864c3, 0xc02864ca, 0xc03064ca,
					    0xc048644a };
	/* SYNCOBJ_EVENTFD, XE_EXEC, and amdgpu's call with the user-fence wait's low byte. */
	static const uint32_t others[] = { 0xc01864cf, 0x40386449, 0xc020644a };

	for (int is_raw = 0; is_raw < 2; is_raw++) {
		struct rig *rig = rig_create("6.12", is_raw ? RAW_SYSCALL_EVENTS : SYSCALL_EVENTS,
					     form, NULL);
		int64_t now = 0;

		for (size_t i = 0; i < ARRAY_LENGTH(waiting); i++)
			call(rig, now += 10 * MS, MS, i % 2 ? 54 : 16, waiting[i], 0);
		for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
			call(rig, now += 10 * MS, MS, 16, others[i], 0);
		call(rig, now += 10 * MS, MS, 16, waiting[0], -ETIME);
		call(rig, now += 10 * MS, MS, 16, waiting[0], -512);
		call(rig, now += 10 * MS, MS, 16, waiting[0], -EINVAL);
		call(rig, now += 10 * MS, 3 * US, 16, waiting[0], -ETIME);
		if (is_raw)
			call(rig, now + 10 * MS, MS, 1, waiting[0], 0);
		assert_int_equal(client_with_pid(rig_total(rig), GAME.pid)->polls, 1);
		assert_waits(rig, 7, 7 * MS);
	}
}

TEST(three_nested_layers_are_one_wait)
{
	struct rig *rig =
		rig_create("6.12", SYSCALL_EVENTS " " FENCE_EVENTS " " I915_EVENTS, form, NULL);
	struct test_job job = { GAME, 11, 7, .ring = "" };

	call(rig, 0, 9 * MS, 16, 0xc02064c3, 0);
	rig_fire(rig, 1 * MS, GAME, "dma_fence_wait_start",
		 "driver=a timeline=b context=11 seqno=7");
	job_fire_i915(rig, 2 * MS, GAME, "wait_begin", &job, false);
	job_fire_i915(rig, 7 * MS, GAME, "wait_end", &job, false);
	rig_fire(rig, 8 * MS, GAME, "dma_fence_wait_end", "driver=a timeline=b context=11 seqno=7");
	assert_waits(rig, 1, 9 * MS);
}

TEST(a_probed_call_is_a_wait_unless_it_failed)
{
	struct rig *rig = rig_create("6.12", "", form, NULL);
	struct event event = { .kind = EVENT_WAIT_BEGIN, .pid = GAME.pid, .tid = GAME.tid };

	syncobj_wait(rig, GAME, 0, 3 * MS);
	rig_put_own(rig, 4 * MS, event);
	event.kind = EVENT_WAIT_END;
	event.wait.result = -ENOENT;
	rig_put_own(rig, 5 * MS, event);
	assert_waits(rig, 1, 3 * MS);
}

TEST(a_begin_whose_ends_are_not_recorded_measures_nothing)
{
	struct rig *rig =
		rig_create("6.12", "i915_request_add i915_request_wait_begin", form, NULL);
	struct test_job job = { GAME, 11, 7, .ring = "" };

	job_submit(rig, 0, &job);
	job_fire_i915(rig, MS, GAME, "wait_begin", &job, false);
	assert_int_equal(client_with_pid(rig_total(rig), GAME.pid)->blocked_ns, NOT_MEASURED);
	rig_destroy(rig);
}

TEST(each_display_has_its_own_refresh_rate)
{
	struct rig *rig = rig_create("6.12", "drm_vblank_event", form, NULL);

	for (int i = 0; i < 20; i++) {
		rig_fire(rig, 5 * MS * i, BYSTANDER, "drm_vblank_event", "crtc=0 seq=%u", i - 5U);
		rig_fire(rig, 10 * MS * i, BYSTANDER, "drm_vblank_event", "crtc=1 seq=%d", i);
	}

	const struct snapshot *total = rig_total(rig);

	assert_int_equal(total->client_count, 0);
	assert_int_equal(total->display_count, 2);
	assert_int_equal(total->displays[0].period_ns, 5 * MS);
	assert_int_equal(total->displays[1].period_ns, 10 * MS);
	rig_destroy(rig);
}

TEST(task_tracepoints_name_and_separate_clients)
{
	static const struct rig_task shell = { 50, 50 }, child = { 60, 60 };
	struct rig *rig = rig_create(
		"6.12", "i915_request_add sched_process_fork sched_process_exit task_rename", form,
		NULL);

	for (uint32_t life = 0; life < 2; life++) {
		int64_t start_ns = life * (10 * MS);

		rig_fire(rig, start_ns, shell, "sched_process_fork",
			 "parent_comm=my+sh parent_pid=50 child_comm=my+sh child_pid=60");
		if (life == 0)
			rig_fire(rig, start_ns + MS, child, "task_rename",
				 "pid=60 oldcomm=my+sh newcomm=a,+pid=7");
		for (uint32_t i = life; i < 2; i++)
			job_submit(rig, start_ns + 2 * MS,
				   &(struct test_job){ child, 11 + 2 * life, i, .ring = "" });
		rig_fire(rig, start_ns + 3 * MS, child, "sched_process_exit", "comm=x pid=60");
	}

	const struct snapshot *total = rig_total(rig);

	assert_int_equal(total->client_count, 2);
	assert_string_equal(total->clients[0].label.name, "a, pid=7");
	assert_int_equal(total->clients[0].requests, 2);
	assert_string_equal(total->clients[1].label.name, "my sh");
	assert_true(total->clients[1].has_exited);
	rig_destroy(rig);
}

TEST(our_own_events_keep_their_numbers_and_text)
{
	struct rig *rig = rig_create("6.12", "", form, NULL);

	rig_put_own(rig, 0,
		    (struct event){ .kind = EVENT_GPU,
				    .gpu = { 1, false, "0000:03:00.0", "amdgpu", "RX (A, b=2)" } });
	rig_put_own(rig, 0,
		    (struct event){ .kind = EVENT_GAUGE,
				    .gauge = { GAUGE_TEMPERATURE, -5000, "0000:03:00.0", "" } });
	rig_put_own(rig, 0,
		    (struct event){ .kind = EVENT_CLIENT_NAME,
				    .pid = 100,
				    .client_name.name = "x, pid=1 flags=1" });
	rig_put_own(rig, 0,
		    (struct event){ .kind = EVENT_MEMORY, .pid = 100, .memory_bytes = 1LL << 40 });

	const struct snapshot *total = rig_total(rig);

	assert_false(total->waits_measured);
	assert_string_equal(total->gpus[0].name, "RX (A, b=2)");
	assert_int_equal(total->gpus[0].gauges[0].value, -5000);
	assert_string_equal(client_with_pid(total, 100)->label.name, "x, pid=1 flags=1");
	assert_int_equal(client_with_pid(total, 100)->memory_bytes, 1LL << 40);
	rig_destroy(rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_drivers_pair_is_one_wait_in_every_era),
		cmocka_unit_test(radeons_wait_for_any_of_several_rings_is_one_wait),
		cmocka_unit_test(a_fence_wait_pairs_whatever_its_driver_and_timeline_become),
		cmocka_unit_test(only_the_waiting_ioctls_are_waits),
		cmocka_unit_test(three_nested_layers_are_one_wait),
		cmocka_unit_test(a_probed_call_is_a_wait_unless_it_failed),
		cmocka_unit_test(a_begin_whose_ends_are_not_recorded_measures_nothing),
		cmocka_unit_test(each_display_has_its_own_refresh_rate),
		cmocka_unit_test(task_tracepoints_name_and_separate_clients),
		cmocka_unit_test(our_own_events_keep_their_numbers_and_text),
	};
	int failures = cmocka_run_group_tests_name("binary", tests, NULL, NULL);

	form = RIG_TEXT;
	return failures + cmocka_run_group_tests_name("text", tests, NULL, NULL);
}
