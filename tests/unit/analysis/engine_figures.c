/* Engine figures from i915's low-level events, where entries and exits do not pair one to one. */
#include "tests/support/job_events.h"
#include "tests/support/unit.h"

#define US NS_PER_US
#define GAME ((struct rig_task){ 100, 101 })
#define DESKTOP ((struct rig_task){ 300, 300 })

static const struct test_job first = { { 100, 101 }, 11, 2, .ring = "" };
static const struct test_job second = { { 100, 101 }, 11, 4, .ring = "" };
static const struct test_job urgent = { { 300, 300 }, 21, 2, .ring = "" };

static int set_up(void **state)
{
	*state = rig_create("6.12-low-level",
			    I915_EVENTS " " I915_LOW_LEVEL_EVENTS " " FENCE_EVENTS, RIG_TEXT, NULL);
	return 0;
}

static int tear_down(void **state)
{
	rig_destroy(*state);
	return 0;
}

static void at(struct rig *rig, int64_t us, const char *stage, const struct test_job *job)
{
	job_fire_i915(rig, us * US, BYSTANDER, stage, job, true);
}

static void preempt(struct rig *rig, int64_t us, const struct test_job *job)
{
	job_fire_i915(rig, us * US, BYSTANDER, "out", job, false);
}

static void begin(struct rig *rig, int64_t us, const struct test_job *job)
{
	job_submit(rig, us * US, job);
	at(rig, us, "submit", job);
	at(rig, us, "in", job);
}

static const struct engine_figures *render_of(struct rig *rig)
{
	return engine_called(rig_total(rig), "card0", "render");
}

TEST(each_delay_follows_its_definition)
{
	job_submit(*state, 0, &first);
	at(*state, 10, "submit", &first);
	at(*state, 30, "in", &first);
	job_signal(*state, 500 * US, &first);
	at(*state, 540, "out", &first);
	at(*state, 900, "retire", &first);

	const struct snapshot *total = rig_total(*state);
	const struct engine_figures *render = engine_called(total, "card0", "render");

	assert_int_equal(render->submit_delay_mean_ns, 10 * US);
	assert_int_equal(render->execute_delay_mean_ns, 20 * US);
	assert_int_equal(render->complete_delay_mean_ns, 40 * US);
	assert_int_equal(render->run_mean_ns, 510 * US);
	assert_int_equal(render->busy_ns, 510 * US);
	assert_int_equal(total->gpus[0].busy_ns, 510 * US);
}

TEST(a_coalesced_request_leaves_with_the_next)
{
	begin(*state, 0, &first);
	begin(*state, 100, &second);
	at(*state, 400, "out", &second);
	at(*state, 5000, "retire", &first);
	assert_int_equal(render_of(*state)->busy_ns, 400 * US);
	assert_int_equal(render_of(*state)->run_mean_ns, 200 * US);
}

TEST(a_preempted_request_does_not_run_until_it_enters_again)
{
	begin(*state, 0, &first);
	begin(*state, 0, &second);
	preempt(*state, 100, &second);
	begin(*state, 150, &urgent);
	at(*state, 450, "out", &urgent);
	at(*state, 500, "in", &first);
	at(*state, 500, "in", &second);
	at(*state, 700, "out", &second);
	job_fire_i915(*state, 50 * US, GAME, "wait_begin", &second, false);
	job_fire_i915(*state, 710 * US, GAME, "wait_end", &second, false);

	const struct snapshot *total = rig_total(*state);
	const struct client_figures *game = client_with_pid(total, GAME.pid);

	assert_int_equal(total->engines[0].busy_ns, 600 * US);
	assert_int_equal(total->engines[0].requests, 3);
	assert_int_equal(game->running_mean_ns, 150 * US);
	assert_int_equal(game->behind.count, 1);
	assert_int_equal(game->behind.items[0].client.pid, DESKTOP.pid);
	assert_int_equal(game->behind.items[0].ns, 300 * US);
}

/* From Linux 5.4, filling the second port enters the running request again, and then takes it out.
 */
TEST(a_request_that_enters_again_before_its_exit_keeps_running)
{
	begin(*state, 0, &first);
	at(*state, 100, "in", &first);
	begin(*state, 100, &urgent);
	preempt(*state, 110, &first);
	at(*state, 800, "out", &first);
	at(*state, 900, "out", &urgent);

	const struct snapshot *total = rig_total(*state);

	assert_int_equal(client_with_pid(total, GAME.pid)->running_mean_ns, 800 * US);
	assert_int_equal(client_with_pid(total, DESKTOP.pid)->running_mean_ns, 100 * US);
}

static void enter(struct rig *rig, int64_t us, int port, const struct test_job *job)
{
	rig_fire(rig, us * US, BYSTANDER, "i915_request_in",
		 "dev=0 class=0 instance=%u ctx=%u seqno=%u port=%d", job->instance, job->context,
		 job->seqno, port);
}

static void assert_game_ran_after_desktop(struct rig *rig)
{
	preempt(rig, 110, &urgent);
	at(rig, 800, "out", &urgent);
	at(rig, 900, "out", &first);
	job_fire_i915(rig, 100 * US, GAME, "wait_begin", &first, false);
	job_fire_i915(rig, 910 * US, GAME, "wait_end", &first, false);

	const struct snapshot *total = rig_total(rig);
	const struct client_figures *game = client_with_pid(total, GAME.pid);

	assert_int_equal(engine_called(total, "card0", "render")->busy_ns, 900 * US);
	assert_int_equal(client_with_pid(total, DESKTOP.pid)->running_mean_ns, 800 * US);
	assert_int_equal(game->running_mean_ns, 100 * US);
	assert_int_equal(game->behind.count, 1);
	assert_int_equal(game->behind.items[0].client.pid, DESKTOP.pid);
	assert_int_equal(game->behind.items[0].ns, 700 * US);
}

TEST(the_second_port_runs_second_though_it_is_traced_first)
{
	static const struct test_job elsewhere = { { 400, 400 }, 31, 2, "", .instance = 1 };

	for (enum rig_form form = 0; form < RIG_FORM_COUNT; form++) {
		struct rig *rig = rig_create("6.12-low-level",
					     I915_EVENTS " " I915_LOW_LEVEL_EVENTS, form, NULL);

		begin(rig, 0, &urgent);
		job_submit(rig, 100 * US, &first);
		at(rig, 100, "submit", &first);
		enter(rig, 100, 1, &first);
		enter(rig, 100, 0, &elsewhere);
		enter(rig, 100, 0, &urgent);
		assert_game_ran_after_desktop(rig);
		rig_destroy(rig);
	}
}

/* Only `add`, `submit` and `retire` have the `tail` that marks a kernel of the other order. */
TEST(older_kernels_trace_the_ports_in_their_order)
{
	struct rig *rig = rig_create("6.12-low-level",
				     "i915_request_queue i915_request_in i915_request_out "
				     "i915_request_wait_begin i915_request_wait_end",
				     RIG_BINARY, NULL);

	begin(rig, 0, &urgent);
	job_submit(rig, 100 * US, &first);
	enter(rig, 100, 0, &urgent);
	enter(rig, 100, 1, &first);
	assert_game_ran_after_desktop(rig);
	rig_destroy(rig);
}

/* Linux 5.12 to 5.14 have the new order, and no `tail`. */
TEST(the_times_of_the_entries_tell_their_order)
{
	struct rig *rig = rig_create("6.12-low-level",
				     "i915_request_queue i915_request_in i915_request_out "
				     "i915_request_wait_begin i915_request_wait_end",
				     RIG_BINARY, NULL);

	begin(rig, 0, &urgent);
	job_submit(rig, 100 * US, &first);
	enter(rig, 100, 1, &first);
	enter(rig, 102, 0, &urgent);
	assert_game_ran_after_desktop(rig);
	rig_destroy(rig);
}

TEST(a_trace_may_start_in_the_middle_of_a_request)
{
	at(*state, 0, "out", &urgent);
	at(*state, 100, "in", &first);
	at(*state, 300, "out", &first);
	begin(*state, 1000, &second);
	at(*state, 1100, "out", &second);
	assert_int_equal(render_of(*state)->requests, 1);
	assert_int_equal(render_of(*state)->busy_ns, 300 * US);
	assert_int_equal(rig_total(*state)->client_count, 1);
}

TEST(a_reused_context_and_seqno_is_a_new_request)
{
	struct test_job reused = first;

	reused.submitter = DESKTOP;
	begin(*state, 0, &first);
	at(*state, 100, "out", &first);
	begin(*state, 1000, &reused);
	at(*state, 1300, "out", &reused);
	assert_int_equal(render_of(*state)->requests, 2);
	assert_int_equal(client_with_pid(rig_total(*state), GAME.pid)->running_mean_ns, 100 * US);
	assert_int_equal(client_with_pid(rig_total(*state), DESKTOP.pid)->running_mean_ns,
			 300 * US);
}

TEST(the_gpus_busy_time_is_the_union_of_its_engines)
{
	struct test_job balanced = { GAME, 31, 1, "", .class = 2, .instance = 65534 };

	begin(*state, 0, &first);
	at(*state, 300, "out", &first);
	job_submit(*state, 200 * US, &balanced);
	balanced.instance = 1;
	at(*state, 200, "in", &balanced);
	at(*state, 600, "out", &balanced);

	const struct snapshot *total = rig_total(*state);

	assert_int_equal(engine_called(total, "card0", "video1")->busy_ns, 400 * US);
	assert_int_equal(engine_called(total, "card0", "video-balanced")->requests, 1);
	assert_int_equal(total->gpus[0].busy_ns, 600 * US);
}

TEST(entries_without_exits_give_no_busy_time)
{
	begin(*state, 0, &first);
	job_signal(*state, 500 * US, &first);
	assert_int_equal(render_of(*state)->busy_ns, NOT_MEASURED);
	assert_int_equal(render_of(*state)->run_mean_ns, NOT_MEASURED);
	assert_int_equal(render_of(*state)->complete_delay_mean_ns, NOT_MEASURED);
}

static void add_seqno(void *sum, const struct request_span *request)
{
	*(uint32_t *)sum += (uint32_t)request->key;
}

TEST(a_timeline_gets_the_requests_that_reach_into_its_range)
{
	uint32_t seqnos = 0;
	struct rig *rig = rig_create(
		"6.12", I915_EVENTS, RIG_BINARY,
		&(struct account_options){ .from_ns = 500 * US,
					   .observer = { &seqnos, .request = add_seqno } });

	job_submit(rig, 0, &first);
	at(rig, 100, "retire", &first);
	job_submit(rig, 200 * US, &second);
	at(rig, 700, "retire", &second);
	assert_int_equal(rig_total(rig)->client_count, 0);
	rig_destroy(rig);
	assert_int_equal(seqnos, second.seqno);
}

#define WITH_RIG(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_RIG(each_delay_follows_its_definition),
		WITH_RIG(a_coalesced_request_leaves_with_the_next),
		WITH_RIG(a_preempted_request_does_not_run_until_it_enters_again),
		WITH_RIG(a_request_that_enters_again_before_its_exit_keeps_running),
		cmocka_unit_test(the_second_port_runs_second_though_it_is_traced_first),
		cmocka_unit_test(older_kernels_trace_the_ports_in_their_order),
		cmocka_unit_test(the_times_of_the_entries_tell_their_order),
		WITH_RIG(a_trace_may_start_in_the_middle_of_a_request),
		WITH_RIG(a_reused_context_and_seqno_is_a_new_request),
		WITH_RIG(the_gpus_busy_time_is_the_union_of_its_engines),
		WITH_RIG(entries_without_exits_give_no_busy_time),
		cmocka_unit_test(a_timeline_gets_the_requests_that_reach_into_its_range),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
