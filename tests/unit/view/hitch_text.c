/* Hitches in a report, in the summary of `run` and as JSON. */
#include "tests/support/unit.h"

#include "view/output.h"

#include <stdlib.h>
#include <string.h>

#define MS(count) ((int64_t)(count)*NS_PER_MS)

enum form { TABLE, MARKDOWN, SUMMARY, JSON };
enum { ROOM = 20 };

static const struct client_label racer = { .id = 1, .pid = 42, .name = "Racer.exe" };
static const struct client_label browser = { .id = 2, .pid = 43, .name = "browser" };
static struct client_figures clients[2];
static struct hitch hitches[ROOM];
static struct snapshot scene;
static char *text;

static void set_scene(void)
{
	clients[0] = (struct client_figures){
		.label = racer,
		.frames = 600,
		.frame_max_ns = MS(81),
		.hitches = 4,
		.hitch_causes = { [CAUSE_SHADER] = { 1, MS(74) }, [CAUSE_DISK] = { 3, MS(150) } },
	};
	clients[1] = (struct client_figures){ .label = browser,
					      .frames = NOT_MEASURED,
					      .hitches = NOT_MEASURED };
	hitches[0] = (struct hitch){
		.client = racer,
		.start_ns = MS(51500),
		.duration_ns = MS(81),
		.usual_ns = MS(16),
		.cause = CAUSE_DISK,
		.summary = "68 ms reading from disk, in Loader",
		.parts = { { CAUSE_DISK,
			     MS(68),
			     42,
			     44,
			     "Racer.exe",
			     "Loader",
			     "",
			     { "main", "Job" },
			     2 },
			   { CAUSE_PREEMPTED, MS(13), 9, 10, "baloo", "indexer", "", { "" }, 0 } },
		.part_count = 2,
	};
	scene = (struct snapshot){ .start_ns = MS(50000),
				   .run_start_ns = MS(50000),
				   .duration_ns = MS(10000),
				   .stall_threshold_ns = MS(12),
				   .paths_measured = true,
				   .clients = clients,
				   .client_count = 2,
				   .headline = clients,
				   .hitches = hitches,
				   .hitch_count = 1 };
}

/* With every run of spaces as one. */
static void write_as(enum form form)
{
	size_t size, length = 0;

	free(text);

	FILE *out = open_memstream(&text, &size);

	if (form == TABLE)
		output_table(out, &scene, SORT_HEAVIEST);
	else if (form == MARKDOWN)
		output_markdown(out, &scene, NULL, 0);
	else if (form == SUMMARY)
		output_summary(out, &scene);
	else
		output_json(out, &scene, SORT_HEAVIEST);
	assert_int_equal(fclose(out), 0);
	for (size_t i = 0; i <= size; i++) {
		if (text[i] != ' ' || text[i + 1] != ' ')
			text[length++] = text[i];
	}
}

static const char *place_of(const char *wanted)
{
	const char *place = strstr(text, wanted);

	if (!place)
		fail_msg("no '%s' in:\n%s", wanted, text);
	return place;
}

TEST(every_form_leads_with_the_costliest_cause_and_then_the_worst_hitch)
{
	set_scene();
	for (enum form form = 0; form < JSON; form++) {
		write_as(form);

		const char *order[] = {
			place_of(": 4, lasting 224 ms; the longest frame took 81.0 ms\n"),
			place_of(" disk 3 150 ms Use an SSD"),
			place_of(" shaders 1 74.0 ms Keep the shader cache on"),
			place_of("81.0 ms at 1.500 s"),
			place_of(": 68 ms reading from disk, in Loader\n"),
			place_of(form == SUMMARY ? "frames: 600" : "Length"),
		};

		for (size_t i = 1; i < ARRAY_LENGTH(order); i++)
			assert_true(order[i - 1] < order[i]);
	}
	write_as(MARKDOWN);
	place_of(" 68.0 ms disk Loader holding up main > Job\n 13.0 ms no CPU indexer of baloo\n");
	place_of("1.75 times as long as the recent median, and 12.0 ms longer");
	place_of("Frames 600\n GPU events not traced\n");
}

TEST(every_cause_says_whom_to_tell)
{
	set_scene();
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		memset(clients[0].hitch_causes, 0, sizeof(clients[0].hitch_causes));
		clients[0].hitch_causes[cause] = (struct cause_total){ 4, MS(100) };
		write_as(SUMMARY);
		assert_true(place_of(cause_label(cause)) < place_of("ell "));
	}
}

TEST(without_the_scheduler_hitches_are_listed_with_no_cause)
{
	set_scene();
	scene.paths_measured = false;
	write_as(TABLE);
	place_of("No causes, as the scheduler was not traced");
	place_of(" 81.0 ms at 1.500 s in Racer.exe\n\n");
	assert_null(strstr(text, "disk"));
}

TEST(no_other_program_pushes_out_the_games_worst_frame)
{
	set_scene();
	hitches[ROOM - 1] = hitches[0];
	for (size_t i = 0; i < ROOM - 1; i++)
		hitches[i] = (struct hitch){ .client = browser, .duration_ns = MS(500) };
	scene.hitch_count = ROOM;
	write_as(MARKDOWN);
	assert_true(place_of("81.0 ms at 1.500 s in Racer.exe") < place_of("in browser"));
	scene.has_chosen = true;
	write_as(MARKDOWN);
	assert_null(strstr(text, "in browser"));

	scene.hitch_count = 0;
	clients[0].hitches = 0;
	write_as(MARKDOWN);
	place_of("Racer.exe: none; the longest frame took 81.0 ms");
}

TEST(a_freeze_is_told_though_no_frame_has_ended)
{
	set_scene();
	clients[0].frames = clients[0].hitches = NOT_MEASURED;
	hitches[0].is_open = true;
	hitches[0].start_ns = MS(1000);
	for (enum form form = 0; form < JSON; form++) {
		write_as(form);
		place_of("81.0 ms freeze, with no frame since, from before the recording");
	}
}

TEST(a_stall_is_told_once_and_under_its_hitch)
{
	struct stall stalls[] = {
		{ racer,
		  44,
		  "render",
		  MS(51510),
		  MS(30),
		  "",
		  "gfx",
		  { { { browser, MS(11), 0 } }, 1 } },
		{ .client = racer, .start_ns = MS(51581), .duration_ns = MS(29) },
	};

	set_scene();
	scene.stalls = stalls;
	scene.stall_count = ARRAY_LENGTH(stalls);
	write_as(TABLE);
	assert_true(
		place_of("GPU stall of 30.0 ms in render, on gfx, behind browser (est. 11.0 ms)") <
		place_of("Worst stalls"));
	assert_true(place_of("Worst stalls") < place_of("29.0 ms"));
	assert_null(strstr(place_of("Worst stalls"), "30.0 ms"));
}

TEST(json_has_the_documented_keys)
{
	set_scene();
	clients[0].frame_budget =
		(struct frame_budget){ 8, MS(16), { MS(4), [CAUSE_GPU] = MS(12) }, "main" };
	write_as(JSON);
	place_of(
		"\"hitches\":[{\"pid\":42,\"name\":\"Racer.exe\",\"start_ns\":51500000000,"
		"\"duration_ns\":81000000,\"usual_ns\":16000000,\"open\":false,\"cause\":\"disk\","
		"\"summary\":\"68 ms reading from disk, in Loader\",\"parts\":[{\"cause\":\"disk\","
		"\"ns\":68000000,\"pid\":42,\"tid\":44,\"process\":\"Racer.exe\",\"thread\":"
		"\"Loader\","
		"\"detail\":\"\",\"through\":[\"main\",\"Job\"]},{\"cause\":\"preempted\"");
	place_of("\"hitches\":4,\"hitch_causes\":{\"cpu\":{\"count\":0,\"ns\":0},\"shader\":{"
		 "\"count\":1,"
		 "\"ns\":74000000}");
	place_of("\"frame_budget\":{\"frames\":8,\"frame_ns\":16000000,\"busiest_thread\":\"main\","
		 "\"cpu_ns\":4000000,\"shader_ns\":0,\"gpu_ns\":12000000,");
	place_of("\"hitches\":null,\"hitch_causes\":null,\"frame_budget\":null");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			every_form_leads_with_the_costliest_cause_and_then_the_worst_hitch),
		cmocka_unit_test(every_cause_says_whom_to_tell),
		cmocka_unit_test(without_the_scheduler_hitches_are_listed_with_no_cause),
		cmocka_unit_test(no_other_program_pushes_out_the_games_worst_frame),
		cmocka_unit_test(a_freeze_is_told_though_no_frame_has_ended),
		cmocka_unit_test(a_stall_is_told_once_and_under_its_hitch),
		cmocka_unit_test(json_has_the_documented_keys),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
