#include "common/oa.h"
#include "stream/decode.h"
#include "tests/support/oa_gpu.h"
#include "tests/support/story.h"
#include "tests/support/unit.h"

#include <i915_drm.h>
#include <stdio.h>
#include <string.h>

enum { SKYLAKE = 0x1912, TICKS_A_MS = 12000 };

static struct oa_gpu gpu;
static struct oa_reader *reader;
static struct account *account;
static struct decoder *decoder;

static void put_event(void *context, const struct event *event)
{
	account_put(context, event);
}

static void put_record(void *context, const struct record *record)
{
	decoder_put(context, record);
}

static void begin(uint32_t pci_id, const char *set)
{
	struct error error;

	gpu = oa_gpu_make(pci_id);

	struct oa_device device = { gpu.hz, pci_id, gpu.format, OA_GPU_EUS, "" };

	snprintf(device.set_name, sizeof(device.set_name), "%s", set);
	reader = oa_reader_create(&device, &error);
	account = story_begin((struct account_options){ .keeps_intervals = true });
	decoder = decoder_create((struct event_sink){ put_event, account });
}

static void end(void)
{
	story_end(account);
	decoder_destroy(decoder);
	oa_reader_destroy(reader);
}

static void take(const char *bytes, size_t size)
{
	struct oa_record record;

	assert_int_equal(oa_record_parse(bytes, size, &record), OA_RECORD_WHOLE);
	assert_true(oa_reader_take(reader, &record));
}

static void report(const struct oa_gpu *moment)
{
	char bytes[OA_GPU_RECORD_SIZE];

	take(bytes, oa_gpu_report(moment, bytes));
}

static void status(uint32_t type)
{
	char bytes[OA_RECORD_HEADER_SIZE];

	take(bytes, oa_gpu_status(type, bytes));
}

/* At 1000 MHz, and the report then names `next_context`. */
static void run_ms(uint64_t ms, uint64_t busy_ms, uint32_t next_context)
{
	oa_gpu_run(&gpu, ms * gpu.hz / 1000, ms * NS_PER_MS, busy_ms * NS_PER_MS);
	gpu.context = next_context;
	report(&gpu);
}

static const struct snapshot *close_window(void)
{
	oa_reader_close_window(reader, 0, &(struct record_sink){ put_record, decoder });
	return story_interval(account, 0);
}

TEST(a_step_belongs_to_the_context_that_began_it)
{
	begin(SKYLAKE, "RenderBasic");
	report(&gpu);
	run_ms(100, 100, OA_ENCODER);
	run_ms(50, 50, OA_GAME);
	run_ms(20, 20, OA_GAME);

	const struct oa_figures *oa = &close_window()->oa;

	assert_int_equal(oa->context_count, 2);
	assert_int_equal(oa->contexts[0].id, OA_GAME);
	assert_int_equal(oa->contexts[0].busy_ns, 120 * NS_PER_MS);
	assert_int_equal(oa->contexts[1].id, OA_ENCODER);
	assert_int_equal(oa->contexts[1].busy_ns, 50 * NS_PER_MS);
	end();
}

TEST(an_id_that_is_not_valid_is_nobody)
{
	static const uint32_t models[] = { 0x1616, SKYLAKE, 0x8a52, 0x9a49, 0x56a5 };

	for (size_t i = 0; i < ARRAY_LENGTH(models); i++) {
		begin(models[i], "RenderBasic");
		report(&gpu);
		run_ms(10, 10, OA_GPU_IDLE);
		run_ms(10, 5, OA_GAME);

		const struct oa_figures *oa = &close_window()->oa;

		assert_int_equal(oa->busy_ns, 15 * NS_PER_MS);
		assert_int_equal(oa->context_count, 1);
		assert_int_equal(oa->contexts[0].busy_ns, 10 * NS_PER_MS);
		end();
	}
}

TEST(busy_is_a_share_of_time_at_any_frequency)
{
	begin(SKYLAKE, "RenderBasic");
	report(&gpu);
	run_ms(10, 10, OA_GAME);
	oa_gpu_run(&gpu, UINT64_C(10) * TICKS_A_MS, 3000000, 0);
	report(&gpu);

	const struct oa_figures *oa = &close_window()->oa;

	assert_int_equal(oa->duration_ns, 20 * NS_PER_MS);
	assert_int_equal(oa->busy_ns, 10 * NS_PER_MS);
	assert_int_equal(oa->clocks, 13000000);
	end();
}

TEST(what_a_set_lacks_is_not_measured)
{
	static const struct {
		uint32_t pci_id;
		int64_t busy_ns;
	} cases[] = { { SKYLAKE, 10 * NS_PER_MS }, { 0x0412, NOT_MEASURED } };

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		begin(cases[i].pci_id, "ComputeExtended");
		report(&gpu);
		run_ms(10, 10, OA_GAME);

		const struct oa_figures *oa = &close_window()->oa;

		assert_int_equal(oa->duration_ns, 10 * NS_PER_MS);
		assert_int_equal(oa->busy_ns, cases[i].busy_ns);
		assert_int_equal(oa->eu_active_ns, NOT_MEASURED);
		assert_int_equal(oa->eu_stalled_ns, NOT_MEASURED);
		end();
	}
}

TEST(a_lost_buffer_restarts_the_deltas_however_long_it_lasted)
{
	static const uint64_t gaps_ms[] = { 1, 1000, 200000, 400000 };

	for (size_t i = 0; i < ARRAY_LENGTH(gaps_ms); i++) {
		begin(SKYLAKE, "RenderBasic");

		struct oa_gpu stale = gpu;

		report(&gpu);
		run_ms(10, 5, OA_GAME);
		status(DRM_I915_PERF_RECORD_OA_BUFFER_LOST);
		report(&stale);
		run_ms(gaps_ms[i], gaps_ms[i], OA_GAME);
		run_ms(10, 5, OA_GAME);

		const struct snapshot *snapshot = close_window();

		assert_int_equal(snapshot->oa.gaps, 1);
		assert_int_equal(snapshot->oa.duration_ns, 20 * NS_PER_MS);
		assert_int_equal(snapshot->oa.busy_ns, 10 * NS_PER_MS);
		assert_non_null(story_note(snapshot, "oa-gaps"));
		end();
	}
}

TEST(lost_reports_leave_the_totals_whole)
{
	begin(SKYLAKE, "RenderBasic");
	report(&gpu);
	status(DRM_I915_PERF_RECORD_OA_REPORT_LOST);
	run_ms(30, 15, OA_GAME);

	const struct snapshot *snapshot = close_window();

	assert_int_equal(snapshot->oa.gaps, 0);
	assert_int_equal(snapshot->oa.busy_ns, 15 * NS_PER_MS);
	assert_non_null(story_note(snapshot, "oa-lost"));
	end();
}

TEST(counters_that_were_reset_are_a_gap_and_sparse_reports_a_note)
{
	begin(SKYLAKE, "RenderBasic");
	report(&gpu);
	run_ms(10, 5, OA_GAME);
	gpu.busy = 0;
	run_ms(10, 0, OA_GAME);

	const struct snapshot *snapshot = close_window();

	assert_int_equal(snapshot->oa.gaps, 1);
	assert_int_equal(snapshot->oa.duration_ns, 10 * NS_PER_MS);
	assert_null(story_note(snapshot, "oa-sparse"));
	run_ms(2000, 0, OA_GAME);
	assert_non_null(story_note(close_window(), "oa-sparse"));
	end();
}

TEST(half_a_period_divides_new_from_old)
{
	begin(SKYLAKE, "RenderBasic");
	gpu.ticks = UINT32_MAX - 5;
	report(&gpu);
	gpu.ticks += INT32_MAX;
	report(&gpu);
	assert_int_equal(oa_reader_progress(reader).old_reports, 1);
	assert_int_equal(oa_reader_progress(reader).window_ns, 0);
	gpu.ticks--;
	report(&gpu);
	assert_int_equal(oa_reader_progress(reader).reports, 2);
	end();
}

/* From any time up to half a period ago, with counters that would spoil every sum. */
static void report_stale(uint64_t *seed, uint64_t window_start)
{
	struct oa_gpu stale = gpu;
	struct oa_progress before = oa_reader_progress(reader);

	if (random_next(seed) % 2)
		stale.ticks = window_start - (uint64_t)random_between(seed, 1, INT32_MAX);
	else
		stale.ticks -= (uint64_t)random_between(seed, 1, 100000);
	stale.clocks = random_next(seed);
	stale.busy = random_next(seed);
	report(&stale);
	assert_int_equal(oa_reader_progress(reader).window_ns, before.window_ns);
	assert_int_equal(oa_reader_progress(reader).reports, before.reports);
}

static void check_window(uint64_t *seed)
{
	uint64_t start = gpu.ticks;
	int64_t reports = random_between(seed, 1, 8), ms = 0, busy_ms = 0, game_ms = 0;

	for (int64_t i = 0; i < reports; i++) {
		int64_t step_ms = random_between(seed, 1, 200);
		int64_t busy_step_ms = random_between(seed, 0, step_ms);

		while (random_next(seed) % 3 == 0)
			report_stale(seed, start);
		ms += step_ms;
		busy_ms += busy_step_ms;
		game_ms += gpu.context == OA_GAME ? busy_step_ms : 0;
		run_ms((uint64_t)step_ms, (uint64_t)busy_step_ms,
		       random_next(seed) % 2 ? OA_GAME : OA_ENCODER);
	}
	assert_int_equal(oa_reader_progress(reader).window_ns, ms * NS_PER_MS);

	const struct oa_figures *oa = &close_window()->oa;

	assert_int_equal(oa->reports, reports);
	assert_int_equal(oa->gaps, 0);
	assert_int_equal(oa->duration_ns, ms * NS_PER_MS);
	assert_int_equal(oa->clocks, ms * NS_PER_MS);
	assert_int_equal(oa->busy_ns, busy_ms * NS_PER_MS);
	assert_int_equal(oa->eu_active_ns, busy_ms * NS_PER_MS / 2);
	assert_int_equal(oa->eu_stalled_ns, busy_ms * NS_PER_MS / 4);
	for (size_t i = 0; i < oa->context_count; i++)
		assert_int_equal(oa->contexts[i].busy_ns,
				 (oa->contexts[i].id == OA_GAME ? game_ms : busy_ms - game_ms) *
					 NS_PER_MS);
}

TEST(windows_on_both_sides_of_the_wrap_are_exact_among_stale_reports)
{
	static const uint32_t models[] = { 0x0412, 0x1616, SKYLAKE, 0x8a52, 0x9a49, 0x56a5 };
	const uint64_t wrap = UINT64_C(1) << 32, wide_wrap = UINT64_C(1) << 40;

	for (uint64_t round = 0; round < 300; round++) {
		uint64_t seed = round;

		begin(models[round % ARRAY_LENGTH(models)], "RenderBasic");
		gpu.ticks = wrap - (uint64_t)random_between(&seed, 0, 2 * (int64_t)gpu.hz);
		gpu.clocks = random_next(&seed) >> 8;
		gpu.busy = wide_wrap - (uint64_t)random_between(&seed, 0, NS_PER_S);
		gpu.eu_active = 4 * wide_wrap - (uint64_t)random_between(&seed, 0, 10 * NS_PER_S);
		report(&gpu);
		close_window();
		while (gpu.ticks < wrap + UINT64_C(2) * gpu.hz)
			check_window(&seed);
		/* With nothing but stale reports there is no window yet. */
		report_stale(&seed, gpu.ticks);
		assert_false(close_window()->oa.is_measured);
		end();
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_step_belongs_to_the_context_that_began_it),
		cmocka_unit_test(an_id_that_is_not_valid_is_nobody),
		cmocka_unit_test(busy_is_a_share_of_time_at_any_frequency),
		cmocka_unit_test(what_a_set_lacks_is_not_measured),
		cmocka_unit_test(a_lost_buffer_restarts_the_deltas_however_long_it_lasted),
		cmocka_unit_test(lost_reports_leave_the_totals_whole),
		cmocka_unit_test(counters_that_were_reset_are_a_gap_and_sparse_reports_a_note),
		cmocka_unit_test(half_a_period_divides_new_from_old),
		cmocka_unit_test(windows_on_both_sides_of_the_wrap_are_exact_among_stale_reports),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
