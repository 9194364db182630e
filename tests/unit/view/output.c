/* Snapshots as tables, Markdown, CSV and the summary of `run`. */
#include "tests/support/unit.h"

#include "common/wrap.h"
#include "tests/support/demo_run.h"
#include "view/output.h"

#include <stdlib.h>
#include <string.h>

enum form { TABLE, MARKDOWN, CSV, SUMMARY, FORM_COUNT };

static char *text;

static FILE *open_text(void)
{
	static size_t size;

	free(text);
	return open_memstream(&text, &size);
}

static void write_as(enum form form, const struct snapshot *snapshot)
{
	FILE *out = open_text();

	if (form == TABLE)
		output_table(out, snapshot, SORT_HEAVIEST);
	else if (form == MARKDOWN)
		output_markdown(out, snapshot, (const char *[]){ "shot\n.png" }, 1);
	else if (form == CSV)
		output_csv(out, snapshot, SORT_HEAVIEST);
	else
		output_summary(out, snapshot);
	assert_int_equal(fclose(out), 0);
}

/* A space in `wanted` stands for any number of them. */
static bool has(const char *wanted)
{
	for (const char *start = text; *start; start++) {
		const char *at = start, *rest = wanted;

		for (; *rest && *rest == *at; rest++)
			at += *at == ' ' ? strspn(at, " ") : 1;
		if (!*rest)
			return true;
	}
	return false;
}

static void assert_has(const char *wanted)
{
	if (!has(wanted))
		fail_msg("no '%s' in:\n%s", wanted, text);
}

static struct client_figures game;
static struct snapshot scene;

static void set_scene(void)
{
	game = (struct client_figures){
		.label = { .id = 1, .pid = 42, .name = "Racer.exe" },
		.requests = 1200,
		.waits = 100,
		.wait_total_ns = 199 * NS_PER_MS,
		.blocked_ns = 970 * NS_PER_MS,
		.direct_blocked_ns = 970 * NS_PER_MS,
		.wait_min_ns = NS_PER_MS,
		.wait_mean_ns = 1990 * NS_PER_US,
		.wait_p50_ns = 1001000,
		.wait_p99_ns = 1010000,
		.wait_max_ns = 100 * NS_PER_MS,
		.wait_buckets = { [2] = 99, [8] = 1 },
		.for_rates = { 600, 100, 970 * NS_PER_MS },
		.frames = NOT_MEASURED,
		.busy_share = NOT_MEASURED,
		.memory_bytes = NOT_MEASURED,
	};
	scene = (struct snapshot){
		.start_ns = 50 * NS_PER_S,
		.run_start_ns = 50 * NS_PER_S,
		.duration_ns = NS_PER_S,
		.rate_duration_ns = NS_PER_S,
		.requests_measured = true,
		.waits_measured = true,
		.clients = &game,
		.client_count = 1,
		.headline = &game,
	};
}

TEST(a_row_has_each_figure_under_its_heading)
{
	set_scene();
	write_as(TABLE, &scene);
	assert_non_null(strstr(text, "  PID  Client     Requests  Req/s  Waits   Total  Blocked    "
				     "  Min     Mean      p50      p99     Max\n"
				     "   42  Racer.exe     1,200    600    100  199 ms      97%  "
				     "1.00 ms  1.99 ms  1.00 ms  1.01 ms  100 ms\n"));
	assert_has("Client <2 ms <4 ms <8 ms <16 ms <32 ms <100 ms <1 s\n 42 Racer.exe 99 · · · · "
		   "· 1\n");
}

TEST(wide_names_keep_the_columns_straight)
{
	set_scene();
	strcpy(game.label.name, "原神原神");
	write_as(TABLE, &scene);
	assert_non_null(strstr(text, "  PID  Client    Requests"));
	assert_non_null(strstr(text, "   42  原神原神     1,200"));
}

TEST(helper_waits_are_never_worded_as_blocked)
{
	set_scene();
	game.direct_blocked_ns = 0;
	game.only_helpers_wait = true;
	write_as(TABLE, &scene);
	assert_has("*97%");
	assert_has("* GPU work outstanding");
	write_as(SUMMARY, &scene);
	assert_has("GPU work outstanding 97%");
	assert_false(has("blocked"));

	game.direct_blocked_ns = 600 * NS_PER_MS;
	game.only_helpers_wait = false;
	write_as(TABLE, &scene);
	assert_has("Blocked Without helpers Min");
	assert_has("97% 60% 1.00 ms");
	write_as(SUMMARY, &scene);
	assert_has("blocked on GPU 60%");
}

TEST(no_visible_wait_is_not_zero_percent)
{
	set_scene();
	game.blocked_ns = game.direct_blocked_ns = game.for_rates.blocked_ns = 0;
	write_as(TABLE, &scene);
	assert_false(has("0%"));
	write_as(SUMMARY, &scene);
	assert_has("no GPU waits seen");
	game.waits = NOT_MEASURED;
	write_as(SUMMARY, &scene);
	assert_has("waits not measured");
}

TEST(no_share_covers_time_that_some_cpus_missed)
{
	struct thread_figures thread = { .tid = 43,
					 .name = "main",
					 .requests = 5,
					 .waits = 6,
					 .wait_total_ns = 7,
					 .blocked_ns = 600 * NS_PER_MS };

	set_scene();
	game.direct_blocked_ns = thread.blocked_ns;
	game.threads = &thread;
	game.thread_count = 1;
	write_as(TABLE, &scene);
	assert_has("main 5 6 7 ns 60%");
	assert_false(has("Rates"));

	scene.duration_ns = 20 * NS_PER_S;
	write_as(TABLE, &scene);
	assert_has("Rates over the last 1.00 s");
	assert_has("199 ms 97% 600 ms");
	assert_has("main 5 6 7 ns 600 ms");
	game.for_rates.blocked_ns = 0;
	write_as(TABLE, &scene);
	assert_has("199 ms - 600 ms");
}

TEST(means_over_several_engines_stand_beside_none_of_them)
{
	struct client_engine_figures engines[] = {
		{ .name = "render", .requests = 1200, .busy_share = NOT_MEASURED },
		{ .name = "copy", .requests = 0, .busy_share = NOT_MEASURED },
	};

	set_scene();
	game.engines = engines;
	game.engine_count = ARRAY_LENGTH(engines);
	game.queued_mean_ns = 2 * NS_PER_MS;
	game.running_mean_ns = 3 * NS_PER_MS;
	write_as(TABLE, &scene);
	assert_has("render 1,200 2.00 ms 3.00 ms\n");
	assert_false(has("all engines"));

	engines[0].requests = 1000;
	engines[1].requests = 200;
	write_as(TABLE, &scene);
	assert_has("render 1,000\n 42 Racer.exe copy 200\n");
	assert_has("all engines 1,200 2.00 ms 3.00 ms\n");
}

TEST(blame_claims_no_more_than_is_known)
{
	struct stall stall = {
		.client = { .id = 1, .pid = 42, .name = "Racer.exe" },
		.start_ns = 50250 * NS_PER_MS,
		.duration_ns = 18200 * NS_PER_US,
		.behind = { { { { .name = "obs" }, 11 * NS_PER_MS, NOT_MEASURED },
			      { { .pid = 7 }, NOT_MEASURED, SHARE_WHOLE / 4 } },
			    2 },
	};

	set_scene();
	game.stalls = 1;
	scene.stalls = &stall;
	scene.stall_count = 1;
	write_as(TABLE, &scene);
	assert_has("0.250 s 18.2 ms 42 Racer.exe");
	assert_has("behind obs (est. 11.0 ms); pid 7 (25% busy) also had work queued\n");

	stall.behind.items[0].ns = NOT_MEASURED;
	stall.behind.count = 1;
	write_as(SUMMARY, &scene);
	assert_has("stalls: 1, the worst 18.2 ms at 0.250 s, obs also had work queued\n");
}

TEST(gauges_and_oa_have_their_units)
{
	struct gauge_figures clock = { .kind = GAUGE_FREQUENCY,
				       .readings = 3,
				       .value = 467,
				       .max = 1050,
				       .points = { { 0, 1050 }, { 15, 0 }, { 31, 350 } },
				       .point_count = 3 };
	struct gpu_figures gpu = {
		.name = "Arc", .driver = "i915", .gauges = &clock, .gauge_count = 1
	};
	struct oa_context_figures contexts[] = { { 0xa, 120 * NS_PER_MS },
						 { 0xb, 50 * NS_PER_MS } };

	set_scene();
	scene.gpus = &gpu;
	scene.gpu_count = 1;
	scene.oa = (struct oa_figures){ .is_measured = true,
					.reports = 4,
					.gaps = 1,
					.duration_ns = 200 * NS_PER_MS,
					.clocks = 60000000,
					.busy_ns = 170 * NS_PER_MS,
					.eu_active_ns = 100 * NS_PER_MS,
					.eu_stalled_ns = NOT_MEASURED,
					.contexts = contexts,
					.context_count = 2 };
	write_as(TABLE, &scene);
	assert_has("GPU Arc, i915\n");
	assert_has("clock 0 MHz 467 MHz 1050 MHz ███████████████▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▃\n");
	assert_has("4 1 200 ms 85% 300 MHz 50% n/a\n");
	assert_has("0xa 120 ms 60%\n 0xb 50.0 ms 25%\n");
}

TEST(lost_events_show_in_every_form)
{
	struct note note = { .is_warning = true, .text = "1,234 events lost: totals are too low." };

	set_scene();
	scene.lost_events = 1234;
	scene.notes = &note;
	scene.note_count = 1;
	for (enum form form = 0; form < FORM_COUNT; form++) {
		write_as(form, &scene);
		assert_has(form == CSV ? ",1234," : note.text);
	}
}

TEST(the_demo_is_marked_in_every_form)
{
	struct demo_run run = demo_run_start((struct account_observer){ 0 });

	snapshot_destroy(demo_run_interval(&run, 5 * NS_PER_S));

	struct snapshot *total = account_take_total(run.account);

	for (enum form form = 0; form < FORM_COUNT; form++) {
		write_as(form, total);
		assert_has("DEMO");
		assert_has(total->headline->label.name);
	}
	write_as(MARKDOWN, total);
	assert_has("### Worst hitches");
	assert_has(total->gpus[0].driver);
	assert_has("shot\uFFFD.png");
	snapshot_destroy(total);
	demo_run_finish(&run);
}

/* By CommonMark: at most three spaces, at least as many backticks as opened it, and no more text.
 */
static bool closes_fence(const char *line, size_t fence)
{
	size_t indent = strspn(line, " "), ticks = strspn(line + indent, "`");
	const char *rest = line + indent + ticks;

	return indent < 4 && ticks >= fence && !rest[strspn(rest, " ")];
}

static void assert_only_headings_outside_code(void)
{
	size_t fence = 0;
	char *rest = text;

	for (char *line; (line = strtok_r(rest, "\n", &rest));) {
		if (fence) {
			fence = closes_fence(line, fence) ? 0 : fence;
		} else if (*line == '`') {
			fence = strspn(line, "`");
			assert_string_equal(line + fence, "text");
		} else {
			assert_memory_equal(line, "##", 2);
			assert_null(strpbrk(line, "`<[@*|"));
		}
	}
	assert_int_equal(fence, 0);
}

static void fill_with_markup(char *name, size_t size, uint64_t *seed)
{
	static const char marks[] = "````````  <[@*|#";
	size_t length = (size_t)random_between(seed, 1, (int64_t)size - 1);

	for (size_t i = 0; i < length; i++)
		name[i] = marks[random_next(seed) % (length % 4 ? sizeof(marks) - 1 : 1)];
	name[length] = '\0';
}

TEST(no_name_leaves_its_code_block_in_markdown)
{
	struct note note = { 0 };
	uint64_t seed = 1;

	set_scene();
	scene.notes = &note;
	scene.note_count = 1;
	for (int round = 0; round < 500; round++) {
		fill_with_markup(game.label.name, sizeof(game.label.name), &seed);
		fill_with_markup(scene.kernel, sizeof(scene.kernel), &seed);
		fill_with_markup(note.text, sizeof(note.text), &seed);
		write_as(MARKDOWN, &scene);
		assert_non_null(strstr(text, game.label.name));
		assert_only_headings_outside_code();
	}
}

TEST(names_stay_text_in_a_spreadsheet)
{
	static const char *const cases[][2] = {
		{ "Racer.exe", "\"Racer.exe\"" },
		{ "=1+1", "\"'=1+1\"" },
		{ "+x", "\"'+x\"" },
		{ "-bash", "\"'-bash\"" },
		{ "@SUM(A1)", "\"'@SUM(A1)\"" },
		{ " =A1", "\"' =A1\"" },
		{ "a,\"b\"", "\"a,\"\"b\"\"\"" },
		{ "x;=A1", "\"x;'=A1\"" },
		{ "007", "\"'007\"" },
		{ "1e5", "\"'1e5\"" },
		{ "1-2", "\"'1-2\"" },
		{ "($5)", "\"'($5)\"" },
		{ "＝1+1", "\"'＝1+1\"" },
		{ "'x", "\"''x\"" },
		{ "7z", "\"7z\"" },
		{ "", "\"\"" },
	};
	char row[64];

	set_scene();
	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		snprintf(game.label.name, sizeof(game.label.name), "%s", cases[i][0]);
		snprintf(row, sizeof(row), "\n42,,%s,1200,100,", cases[i][1]);
		write_as(CSV, &scene);
		assert_has(row);
	}
}

TEST(wrapping_counts_cells_and_keeps_long_words_whole)
{
	FILE *out = open_text();

	write_wrapped(out, "µs µs ab /a/very/long/path z", 2, "> ", 7);
	fclose(out);
	assert_string_equal(text, "µs µs\n> ab\n> /a/very/long/path\n> z\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_row_has_each_figure_under_its_heading),
		cmocka_unit_test(wide_names_keep_the_columns_straight),
		cmocka_unit_test(helper_waits_are_never_worded_as_blocked),
		cmocka_unit_test(no_visible_wait_is_not_zero_percent),
		cmocka_unit_test(no_share_covers_time_that_some_cpus_missed),
		cmocka_unit_test(means_over_several_engines_stand_beside_none_of_them),
		cmocka_unit_test(blame_claims_no_more_than_is_known),
		cmocka_unit_test(gauges_and_oa_have_their_units),
		cmocka_unit_test(lost_events_show_in_every_form),
		cmocka_unit_test(the_demo_is_marked_in_every_form),
		cmocka_unit_test(no_name_leaves_its_code_block_in_markdown),
		cmocka_unit_test(names_stay_text_in_a_spreadsheet),
		cmocka_unit_test(wrapping_counts_cells_and_keeps_long_words_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
