/* The terminal and the pixels share every word and figure, so this checks both. */
#include "tests/support/unit.h"

#include "overlay/cli/options/panel_values.h"
#include "tests/support/demo_run.h"
#include "tests/support/odd_snapshot.h"
#include "tests/support/story.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static const struct task game = { 10, 10 }, helper = { 10, 11 }, encoder = { 20, 20 };
static const struct panel_view full = { true, SECTIONS_DEFAULT, .hints = "F6 hide" };
static const struct panel_view compact = { false, SECTIONS_DEFAULT, .hints = "F6 hide" };
static const struct panel_view everything = { true, UINT32_MAX, .hints = NULL };
static const struct account_options live = { .keeps_intervals = true };

static char shown[1 << 15];

static void write_text(const struct snapshot *snapshot, const struct panel_view *view, int columns,
		       int rows, bool uses_colour)
{
	FILE *out = fmemopen(shown, sizeof(shown), "w");

	panel_write_text(out, snapshot, view, columns, rows, uses_colour);
	assert_int_equal(fputc('\0', out), '\0');
	assert_int_equal(fclose(out), 0);
}

/* Runs of spaces become one, so that a test need not know the columns' widths. */
static void show(const struct snapshot *snapshot, const struct panel_view *view)
{
	size_t used = 0;

	write_text(snapshot, view, 100, 0, false);
	for (const char *from = shown; *from; from++)
		if (from[0] != ' ' || from[1] != ' ')
			shown[used++] = *from;
	shown[used] = '\0';
}

static void assert_shows(const char *text)
{
	if (!strstr(shown, text))
		fail_msg("no '%s' in:\n%s", text, shown);
}

static void assert_omits(const char *text)
{
	if (strstr(shown, text))
		fail_msg("'%s' in:\n%s", text, shown);
}

static struct account *begin_game(void)
{
	struct account *account = story_begin(live);

	story_name(account, 0, game, "Racer.exe");
	story_name(account, 0, helper, "dxvk-queue");
	story_name(account, 0, encoder, "obs");
	return account;
}

static void put_gauge(struct account *account, enum gauge_kind kind, int64_t value,
		      const char *engine)
{
	story_put(account, 0, game,
		  (struct event){ .kind = EVENT_GAUGE, .gauge = { kind, value, "pci0", engine } });
}

static void put_gpu(struct account *account, int32_t card, const char *device, const char *name)
{
	story_put(account, 0, game,
		  (struct event){ .kind = EVENT_GPU,
				  .gpu = { card, card == 0, device, "i915", name } });
}

TEST(the_headline_and_the_row_give_the_interval_figures)
{
	struct account *account = begin_game();

	for (int64_t frame = 0; frame < 50; frame++) {
		story_request(account, frame * 10000, game, EVENT_SUBMIT, (uint64_t)frame);
		story_put(
			account, frame * 10000, game,
			(struct event){ .kind = EVENT_VBLANK, .vblank.sequence = (uint32_t)frame });
		story_wait(account, frame * 10000 + 1000, game, 4100);
		story_put(account, frame * 10000 + 9000, game,
			  (struct event){ .kind = EVENT_FRAME, .frame_ns = MS(10) });
	}

	const struct snapshot *snapshot = story_interval(account, 500000);

	show(snapshot, &full);
	assert_shows("\n100 fps 10.0 ms 1% low 100 fps\n41% blocked on GPU");
	assert_shows("No verdict: GPU load n/a");
	assert_shows("Racer.exe 100 100 410 ms 4.10 ms");
	assert_shows("\n gfx 100\n");
	assert_shows("display 100 Hz F6 hide");
	assert_shows("No hitches");
	assert_omits("DEMO");
	assert_omits("MEMORY");
	show(snapshot, &compact);
	assert_shows("41% blocked on GPU");
	assert_omits("410 ms");
	story_end(account);
}

TEST(waits_of_helpers_alone_are_work_outstanding)
{
	struct account *account = begin_game();

	story_wait(account, 0, helper, 970000);
	show(story_interval(account, 1000000), &full);
	assert_shows("97% GPU work outstanding");
	assert_shows("dxvk-queue helper");
	assert_omits("blocked on GPU");
	story_wait(account, 1000000, helper, 300000);
	show(story_interval(account, 2000000), &full);
	assert_shows("30% GPU work outstanding");
	assert_omits("blocked on GPU");
	story_end(account);
}

TEST(what_was_not_seen_never_reads_as_zero)
{
	struct account *account = begin_game();

	story_request(account, 0, game, EVENT_SUBMIT, 1);
	show(story_interval(account, 500000), &full);
	assert_shows("2 requests/s · no GPU waits seen\n");
	assert_omits("blocked on GPU");
	story_end(account);

	account = account_create(&live);
	story_put(account, 0, game, (struct event){ .kind = EVENT_TICK });
	show(story_interval(account, 500000), &everything);
	assert_omits("fps");
	assert_shows("power n/a");
	assert_omits("0");
	story_end(account);
}

TEST(a_run_shorter_than_a_step_of_the_graph_gives_it_no_scale)
{
	struct account *account = begin_game();

	story_request(account, 0, game, EVENT_SUBMIT, 1);
	show(story_interval(account, 10000), &full);
	assert_shows("100 requests/s");
	assert_shows("No history to draw");
	story_end(account);
}

TEST(with_frames_alone_there_is_no_table)
{
	struct account *account = account_create(&live);

	story_name(account, 0, game, "Racer.exe");
	story_put(account, 0, game, (struct event){ .kind = EVENT_FRAME, .frame_ns = MS(10) });
	show(story_interval(account, 500000), &full);
	assert_shows("Racer.exe");
	assert_shows("100 fps");
	assert_omits("CLIENT");
	story_end(account);
}

TEST(without_privilege_fdinfo_leads_and_one_line_says_why)
{
	struct account *account = account_create(&live);

	story_put(account, 0, game, (struct event){ .kind = EVENT_TICK });
	story_name(account, 0, game, "Racer.exe");
	story_put(account, 0, game,
		  (struct event){ .kind = EVENT_NOTE,
				  .note = { true, "capture", "use sudo for waits", "at length" } });
	story_put(account, 1000000, game,
		  (struct event){ .kind = EVENT_USAGE,
				  .usage = { MS(600), MS(1000), 1, "pci0", "render" } });
	story_put(account, 1000000, game,
		  (struct event){ .kind = EVENT_MEMORY, .memory_bytes = 512 << 20 });
	show(story_interval(account, 1000000), &full);
	assert_shows("Racer.exe\n60% GPU busy\n");
	assert_shows("CLIENT GPU MEMORY\nRacer.exe 60% 512 MiB\n render 60%\n");
	assert_shows("\n\nuse sudo for waits\n F6 hide");
	assert_omits("n/a");
	story_interval(account, 20000000);
	show(story_interval(account, 21000000), &full);
	assert_omits("sudo");
	story_end(account);
}

TEST(blame_claims_no_more_than_is_known)
{
	struct snapshot snapshot = { .start_ns = MS(2000),
				     .duration_ns = MS(500),
				     .waits_measured = true,
				     .latest_stall.duration_ns = US(18200) };
	struct blame_list *behind = &snapshot.latest_stall.behind;

	show(&snapshot, &compact);
	assert_shows("\n18.2 ms stall 2 s ago\n");
	*behind = (struct blame_list){ { { { .name = "obs" }, MS(11), NOT_MEASURED } }, 1 };
	show(&snapshot, &compact);
	assert_shows("\n18.2 ms stall, behind obs (est. 11.0 ms) 2 s ago\n");
	behind->items[0].ns = NOT_MEASURED;
	show(&snapshot, &compact);
	assert_shows("\n18.2 ms stall; obs also had work queued 2 s ago\n");
	behind->items[0].busy_share = SHARE_WHOLE / 4;
	behind->items[behind->count++].client.pid = 77;
	show(&snapshot, &compact);
	assert_shows("stall; obs (25% busy) and pid 77 also had work queued");
}

TEST(hitches_lead_with_their_causes_and_stalls_are_no_second_list)
{
	struct snapshot *snapshot = demo_snapshot_at(7000);

	snapshot->latest_hitch.duration_ns = MS(81);
	show(snapshot, &compact);
	assert_shows("\n81 ms hitch: 68 ms reading from disk, in Loader just now\n");
	assert_shows(" hitches so far: disk 72 ms · ");
	assert_shows(" · shaders 42 ms");
	assert_shows("\nusual frame CPU 4.2 ms GPU ");
	assert_omits("stall");
	assert_omits("▲");
	write_text(snapshot, &compact, 36, 0, false);
	assert_shows(" hitches so far: disk 72 ms\n");
	snapshot->latest_hitch.is_open = true;
	snapshot->latest_hitch.duration_ns = MS(2500);
	show(snapshot, &compact);
	assert_shows("\nFrozen for 2.50 s: 68 ms reading from disk, in Loader\n");
	snapshot_destroy(snapshot);
}

static int64_t put_frames(struct account *account, int64_t at_us, int count, int64_t length_us)
{
	for (int i = 0; i < count; i++)
		story_put(
			account, at_us += length_us, game,
			(struct event){ .kind = EVENT_FRAME, .frame.duration_ns = US(length_us) });
	return at_us;
}

TEST(an_untraced_hitch_gets_no_cause_and_only_its_own_stall)
{
	struct account *account = begin_game();
	int64_t at_us = put_frames(account, 0, 50, 10000);

	story_wait(account, at_us + 1000, game, 25000);
	at_us = put_frames(account, at_us, 1, 33000);
	show(story_interval(account, at_us + 1), &compact);
	assert_shows("\n33 ms hitch: 25.0 ms stall just now\n1 hitch so far, 33 ms in all\n");
	at_us = put_frames(account, put_frames(account, at_us, 50, 10000), 1, 50000);
	show(story_interval(account, at_us + 1), &compact);
	assert_shows("\n50 ms hitch: cause not traced just now\n2 hitches so far, 83 ms in all\n");
	story_end(account);
}

TEST(the_small_layouts_speak_of_a_hitch_for_a_few_seconds)
{
	struct snapshot *snapshot = demo_snapshot_at(7000);
	struct panel_view minimal = full, bar = full;

	minimal.settings.layout = LAYOUT_MINIMAL;
	bar.settings.layout = LAYOUT_BAR;
	bar.is_recording = true;
	show(snapshot, &minimal);
	assert_shows(" ms\n72 ms hitch\n68 ms reading from disk, in Loader\n");
	write_text(snapshot, &bar, 0, 0, false);
	assert_shows("● REC");
	assert_shows("72 ms hitch: 68 ms");
	assert_ptr_equal(strchr(shown, '\n'), shown + strlen(shown) - 1);
	snapshot->start_ns += MS(5000);
	show(snapshot, &minimal);
	assert_omits("hitch");
	show(snapshot, &bar);
	assert_shows("GPU-bound\n");
	snapshot_destroy(snapshot);
}

TEST(fields_come_in_the_order_asked_and_what_is_missing_takes_no_room)
{
	struct snapshot *snapshot = demo_snapshot_at(1000);
	struct panel_view view = { .settings.layout = LAYOUT_MINIMAL };
	struct error error;

	assert_true(read_fields(&view.settings.fields,
				"RAM, battery cpu_temp,cpu-clock,hitches,ram", &error));
	show(snapshot, &view);
	assert_string_equal(shown, "DEMO RAM 11.4 GiB CPU 61 °C 4650 MHz hitches 0\n");
	assert_false(read_fields(&view.settings.fields, "fps,fsp", &error));
	assert_non_null(strstr(error.text, "and battery"));
	snapshot_destroy(snapshot);
}

TEST(steady_contention_shows_in_the_row_and_the_verdict)
{
	struct client_label obs = { .name = "obs" };
	struct client_figures client = { .behind = { { { obs, MS(250), NOT_MEASURED } }, 1 } };
	struct snapshot snapshot = { .duration_ns = MS(500),
				     .clients = &client,
				     .client_count = 1,
				     .headline = &client,
				     .verdict = { VERDICT_HELD_UP, .held_up_by = obs } };

	show(&snapshot, &full);
	assert_shows("Held up by obs");
	assert_shows("behind obs (est. 500 ms/s)");
}

TEST(rows_that_do_not_fit_are_summed_and_the_headline_stays)
{
	struct account *account = story_begin(
		(struct account_options){ .keeps_intervals = true, .headline_pid = 101 });

	for (int32_t i = 1; i <= 30; i++)
		story_wait(account, INT64_C(1000) * i, (struct task){ 100 + i, 100 + i },
			   INT64_C(20) * i);
	show(story_interval(account, 1000000), &full);
	assert_shows("pid 130 0 1 600 µs 600 µs");
	assert_shows("pid 101 0 1 20.0 µs 20.0 µs");
	/* Clients 2 to 27. */
	assert_shows("26 others 0 26 7.54 ms 540 µs");
	story_end(account);
}

TEST(clients_of_one_name_are_told_apart_by_pid)
{
	struct account *account = begin_game();

	story_wait(account, 0, game, 1000);
	story_wait(account, 2000, encoder, 2000);
	show(story_interval(account, 1000000), &full);
	assert_shows("\nobs 0 1 2.00 ms");
	story_name(account, 1000000, (struct task){ 30, 30 }, "obs");
	story_wait(account, 1000000, (struct task){ 30, 30 }, 3000);
	show(story_interval(account, 2000000), &full);
	assert_shows("\nobs 20 0 0 0 ms");
	assert_shows("\nobs 30 0 1 3.00 ms");
	story_end(account);
}

TEST(warnings_show_with_and_without_the_breakdown)
{
	struct account *account = begin_game();
	struct panel_view view = compact;

	story_put(account, 1, game, (struct event){ .kind = EVENT_LOSS, .lost = 1212 });
	story_put(account, 1, game,
		  (struct event){ .kind = EVENT_SESSION,
				  .session = { .is_demo = true, .version = "", .kernel = "" } });

	const struct snapshot *snapshot = story_interval(account, 500000);

	show(snapshot, &full);
	assert_shows("⚠ 1,212 events lost");
	view.message = "Saved a\nb.png";
	show(snapshot, &view);
	assert_shows("DEMO");
	assert_shows("⚠ 1,212 events lost\nSaved a\uFFFDb.png\n");
	story_end(account);
}

TEST(gauges_and_oa_show_in_their_sections)
{
	struct account *account = begin_game();

	put_gpu(account, 0, "pci0", "Arc A750");
	put_gpu(account, 1, "pci1", "UHD 770");
	story_put(account, 0, game,
		  (struct event){ .kind = EVENT_GAUGE, .gauge = { GAUGE_ASLEEP, 1, "pci1", "" } });
	put_gauge(account, GAUGE_BUSY, 960000, "");
	put_gauge(account, GAUGE_BUSY, 900000, "rcs0");
	put_gauge(account, GAUGE_WAIT, 20000, "rcs0");
	put_gauge(account, GAUGE_SEMAPHORE, 50000, "rcs0");
	put_gauge(account, GAUGE_FREQUENCY, 2400, "");
	put_gauge(account, GAUGE_REQUESTED_FREQUENCY, 2450, "");
	put_gauge(account, GAUGE_POWER, 171960000, "");
	put_gauge(account, GAUGE_TEMPERATURE, -5000, "");
	put_gauge(account, GAUGE_INTERRUPTS, 1234, "");
	story_put(
		account, 0, game,
		(struct event){ .kind = EVENT_OA,
				.oa = { 9, 2, MS(100), 120000000, MS(80), MS(50), NOT_MEASURED } });
	story_put(account, 0, game,
		  (struct event){ .kind = EVENT_OA_CONTEXT, .oa_context = { 0x20, MS(70) } });

	const struct snapshot *snapshot = story_interval(account, 500000);

	show(snapshot, &everything);
	assert_shows("Arc A750 · i915\nGPU 96% 2400 MHz -5 °C\n");
	assert_shows("UHD 770 · i915 · asleep\n");
	assert_shows("rcs0 90% wait 2% sema 5%");
	assert_shows("clock 2400 MHz asked 2450 MHz");
	assert_shows("power 172.0 W");
	assert_shows("temperature -5 °C");
	assert_shows("interrupts 1,234/s");
	assert_shows("VRAM used n/a");
	assert_shows("OA: busy 80% · 1200 MHz · EU active 50%, stalled n/a · 2 gaps");
	assert_shows("OA contexts: 0x20 70%");
	show(snapshot, &full);
	assert_omits("172.0 W");
	story_end(account);
}

/* Takes our own colour sequences out of a line. Whatever else it holds must be clean. */
static void assert_is_text_within(char *line, int columns)
{
	char clean[2048];

	for (char *escape; (escape = strstr(line, "\033["));) {
		char *end = escape + 2 + strspn(escape + 2, "0123456789;");

		assert_int_equal(*end, 'm');
		memmove(escape, end + 1, strlen(end + 1) + 1);
	}
	text_clean(clean, sizeof(clean), line);
	assert_string_equal(clean, line);
	assert_in_range(text_width(line), 0, columns);
}

TEST(anything_stays_text_and_within_the_terminal)
{
	struct demo_run run = demo_run_start((struct account_observer){ 0 });
	struct snapshot *demo = demo_run_interval(&run, MS(13000));
	struct odd_snapshot *odd = allocate(1, sizeof(*odd));
	uint64_t seed = 2;

	for (int step = 0; step < 2000; step++) {
		struct panel_view view = odd_view(&seed);
		int columns = (int)random_between(&seed, 1, 120);
		int rows = (int)random_between(&seed, 1, 50), lines = 0;

		odd_snapshot_fill(odd, demo, random_next(&seed));
		write_text(&odd->snapshot, &view, columns, rows, step % 2);
		assert_true(step % 2 || !strchr(shown, '\033'));
		for (char *line = shown, *end; (end = strchr(line, '\n')); line = end + 1) {
			*end = '\0';
			assert_is_text_within(line, columns);
			lines++;
		}
		assert_in_range(lines, 1, rows);
	}
	free(odd);
	snapshot_destroy(demo);
	demo_run_finish(&run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_headline_and_the_row_give_the_interval_figures),
		cmocka_unit_test(waits_of_helpers_alone_are_work_outstanding),
		cmocka_unit_test(what_was_not_seen_never_reads_as_zero),
		cmocka_unit_test(a_run_shorter_than_a_step_of_the_graph_gives_it_no_scale),
		cmocka_unit_test(with_frames_alone_there_is_no_table),
		cmocka_unit_test(without_privilege_fdinfo_leads_and_one_line_says_why),
		cmocka_unit_test(blame_claims_no_more_than_is_known),
		cmocka_unit_test(hitches_lead_with_their_causes_and_stalls_are_no_second_list),
		cmocka_unit_test(an_untraced_hitch_gets_no_cause_and_only_its_own_stall),
		cmocka_unit_test(the_small_layouts_speak_of_a_hitch_for_a_few_seconds),
		cmocka_unit_test(fields_come_in_the_order_asked_and_what_is_missing_takes_no_room),
		cmocka_unit_test(steady_contention_shows_in_the_row_and_the_verdict),
		cmocka_unit_test(rows_that_do_not_fit_are_summed_and_the_headline_stays),
		cmocka_unit_test(clients_of_one_name_are_told_apart_by_pid),
		cmocka_unit_test(warnings_show_with_and_without_the_breakdown),
		cmocka_unit_test(gauges_and_oa_show_in_their_sections),
		cmocka_unit_test(anything_stays_text_and_within_the_terminal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
