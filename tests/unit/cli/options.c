/* The command line, and the table that it is read from. */
#include "tests/support/unit.h"

#include "overlay/cli/options/value.h"

#include <stdlib.h>
#include <string.h>

static struct options options;

static bool parse_words(char **argv, int *status)
{
	int argc = 0;

	while (argv[argc])
		argc++;
	options_finish(&options);
	return options_parse(&options, argc, argv, status);
}

static void assert_parsed(char **argv)
{
	int status;

	assert_true(parse_words(argv, &status));
}

#define PARSE(...) assert_parsed((char *[]){ "gpu-overlay", __VA_ARGS__, NULL })

static bool is_refused(char *flag, char *value)
{
	int status = 0;

	return !parse_words((char *[]){ "gpu-overlay", flag, value, NULL }, &status) &&
	       status == EXIT_USAGE;
}

static void assert_same_keys(const struct hotkey *hotkey, const char *text)
{
	struct hotkey expected = { 0 };
	struct error error;

	assert_true(hotkey_parse(&expected, text, &error));
	assert_int_equal(hotkey->count, expected.count);
	assert_memory_equal(hotkey->keysyms, expected.keysyms, expected.count * sizeof(uint32_t));
}

TEST(defaults_are_those_of_the_manual)
{
	PARSE("--");
	assert_int_equal(options.command, COMMAND_LIVE);
	assert_int_equal(options.interval_ns, 500 * NS_PER_MS);
	assert_int_equal(options.stall_ns, 8 * NS_PER_MS);
	assert_int_equal(options.duration_ns, 0);
	assert_int_equal(options.flight_ns, 30 * NS_PER_S);
	assert_int_equal(options.flight_bytes, 32 << 20);
	assert_int_equal(options.capture_stalls_ns, 0);
	assert_int_equal(options.sections, SECTIONS_DEFAULT);
	assert_int_equal(options.display.kind, DISPLAY_AUTO);
	assert_int_equal(options.display.horizontal, ALIGN_END);
	assert_int_equal(options.display.vertical, ALIGN_START);
	assert_same_keys(&options.display.hotkeys[ACTION_TOGGLE], "Shift_R+F6");
	assert_same_keys(&options.display.hotkeys[ACTION_BREAKDOWN], "Shift_R+F7");
	assert_same_keys(&options.display.hotkeys[ACTION_SCREENSHOT], "Shift_R+F8");
	assert_string_equal(options.procfs, "/proc");
	assert_string_equal(options.sysfs, "/sys");
	assert_true(options.speed == 1);
	assert_false(options.is_compact || options.is_hidden || options.is_demo);
}

TEST(each_flag_reaches_its_member)
{
	PARSE("--demo", "--duration", "1.5", "--speed=4", "--nice", "-3", "--display", "X11",
	      "--monitor", "DP-1", "--scale", "1.25", "--opacity", "0.5", "--compact", "--hidden",
	      "--toggle-key", "F1", "--breakdown-key", "none", "--interval", "250ms", "--stall-ms",
	      "0.3", "--pid", "77", "--wait-method", "raw_syscalls", "--gpu", "card1", "--oa",
	      "--ring-kib", "64", "--tracefs", "t", "--procfs", "p", "--sysfs", "s", "--output-dir",
	      "d", "--flight-seconds", "5", "--flight-mib", "0.5", "--capture-stalls", "20",
	      "--capture-gap", "2", "--capture-limit", "3", "--json", "--summary", "j",
	      "--screenshot", "png", "--by", "name", "--sort", "p99", "--force");
	assert_true(options.is_demo && options.is_compact && options.is_hidden && options.reads_oa);
	assert_true(options.writes_json && options.may_overwrite);
	assert_true(options.speed == 4 && options.display.scale == 1.25);
	assert_true(options.display.opacity == 0.5);
	assert_int_equal(options.duration_ns, 1500 * NS_PER_MS);
	assert_int_equal(options.nice, -3);
	assert_int_equal(options.display.kind, DISPLAY_X11);
	assert_string_equal(options.display.monitor, "DP-1");
	assert_same_keys(&options.display.hotkeys[ACTION_TOGGLE], "F1");
	assert_int_equal(options.display.hotkeys[ACTION_BREAKDOWN].count, 0);
	assert_int_equal(options.interval_ns, 250 * NS_PER_MS);
	assert_int_equal(options.stall_ns, 300 * NS_PER_US);
	assert_int_equal(options.pid, 77);
	assert_int_equal(options.capture.wait_method, WAIT_METHOD_SYSCALLS);
	assert_int_equal(options.capture.ring_kib, 64);
	assert_string_equal(options.capture.tracefs, "t");
	assert_string_equal(options.gpu, "card1");
	assert_string_equal(options.procfs, "p");
	assert_string_equal(options.sysfs, "s");
	assert_string_equal(options.output_dir, "d");
	assert_int_equal(options.flight_ns, 5 * NS_PER_S);
	assert_int_equal(options.flight_bytes, 1 << 19);
	assert_int_equal(options.capture_stalls_ns, 20 * NS_PER_MS);
	assert_int_equal(options.capture_gap_ns, 2 * NS_PER_S);
	assert_int_equal(options.capture_limit, 3);
	assert_string_equal(options.summary_path, "j");
	assert_string_equal(options.screenshot_path, "png");
	assert_int_equal(options.grouping, GROUP_BY_NAME);
	assert_int_equal(options.sort, SORT_P99);
}

TEST(to_is_a_time_and_for_export_also_a_format)
{
	PARSE("report", "-", "--from", "0.000000001", "--to", "1234.567890123");
	assert_string_equal(options.input, "-");
	assert_int_equal(options.from_ns, 1);
	assert_int_equal(options.to_ns, 1234567890123);

	PARSE("export", "--to", "sysprof", "-oout", "--", "--file");
	assert_int_equal(options.export_format, EXPORT_SYSPROF);
	assert_int_equal(options.to_ns, 0);
	assert_string_equal(options.output_path, "out");
	assert_string_equal(options.input, "--file");

	PARSE("export", "--to", "2.5", "--to", "sysprof", "--from=1", "-oout", "in");
	assert_int_equal(options.export_format, EXPORT_SYSPROF);
	assert_int_equal(options.from_ns, NS_PER_S);
	assert_int_equal(options.to_ns, 2500 * NS_PER_MS);
}

TEST(run_leaves_the_arguments_of_its_command_alone)
{
	char *with_dashes[] = { "gpu-overlay", "run",    "--compact", "--",
				"game",        "--help", "--",        NULL };
	char *without[] = { "gpu-overlay", "run", "--scale", "2", "game", "--hidden", NULL };

	assert_parsed(with_dashes);
	assert_ptr_equal(options.run_command, &with_dashes[4]);
	assert_string_equal(options.run_command[1], "--help");
	assert_true(options.is_compact);

	assert_parsed(without);
	assert_ptr_equal(options.run_command, &without[4]);
	assert_string_equal(options.run_command[1], "--hidden");
	assert_false(options.is_hidden);
}

TEST(ctl_knows_each_action)
{
	for (enum action action = 0; action < ACTION_COUNT; action++) {
		PARSE("ctl", (char *)action_words[action]);
		assert_int_equal(options.ctl_action, action);
	}
}

TEST(sections_name_their_bits)
{
	static const struct {
		char *text;
		uint32_t bits;
	} cases[] = {
		{ "graph", SECTION_GRAPH },
		{ "stall", SECTION_STALL },
		{ "threads", SECTION_THREADS },
		{ "engines", SECTION_ENGINES },
		{ "sensors", SECTION_SENSORS },
		{ "OA, graph ,", SECTION_OA | SECTION_GRAPH },
		{ "none", 0 },
		{ "all", SECTIONS_DEFAULT | SECTION_ENGINES | SECTION_SENSORS },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		PARSE("--sections", cases[i].text);
		assert_int_equal(options.sections, cases[i].bits);
	}
}

TEST(positions_are_those_of_intel_gpu_overlay)
{
	static const char *const down[] = { "top", "middle", "bottom" };
	static const char *const across[] = { "left", "centre", "right" };
	char text[32];

	for (enum alignment y = ALIGN_START; y <= ALIGN_END; y++) {
		for (enum alignment x = ALIGN_START; x <= ALIGN_END; x++) {
			snprintf(text, sizeof(text), "%s-%s", down[y], across[x]);
			PARSE("-P", text);
			assert_int_equal(options.display.vertical, y);
			assert_int_equal(options.display.horizontal, x);
		}
	}
	PARSE("--position", "Center Bottom");
	assert_int_equal(options.display.vertical, ALIGN_END);
	assert_int_equal(options.display.horizontal, ALIGN_MIDDLE);
}

TEST(other_flags_of_intel_gpu_overlay_work)
{
	PARSE("-fn", "-G", "640x236+10+20", "-c", "sampling.period=100000");
	assert_int_equal(options.nice, -20);
	assert_true(options.display.has_origin);
	assert_int_equal(options.display.max_width, 640);
	assert_int_equal(options.display.max_height, 236);
	assert_int_equal(options.display.x, 10);
	assert_int_equal(options.display.y, 20);
	assert_int_equal(options.interval_ns, 100 * NS_PER_MS);

	PARSE("--foreground", "-S", "800x600", "--config", "[sampling]\nfrequency=4");
	assert_false(options.display.has_origin);
	assert_int_equal(options.display.max_height, 600);
	assert_int_equal(options.interval_ns, 250 * NS_PER_MS);

	PARSE("-S", "800x600", "--size", "50%x33.3%", "-c", "x11.prefer-image=1");
	assert_int_equal(options.display.max_width, 0);
	assert_int_equal(options.display.max_percent, 33);

	PARSE("-S", "40%", "-G", "+5+6");
	assert_int_equal(options.display.max_percent, 40);
	assert_int_equal(options.display.y, 6);
}

TEST(a_number_is_converted_from_its_unit)
{
	PARSE("--interval", "2s", "--duration", "1.5min", "--stall-ms", "500 µs", "--opacity",
	      "80%", "--scale", "150 %", "--flight-seconds", "2m", "--flight-mib", "8MiB",
	      "--capture-gap", "1h");
	assert_int_equal(options.interval_ns, 2 * NS_PER_S);
	assert_int_equal(options.duration_ns, 90 * NS_PER_S);
	assert_int_equal(options.stall_ns, 500 * NS_PER_US);
	assert_true(options.display.opacity == 0.8 && options.display.scale == 1.5);
	assert_int_equal(options.flight_ns, 120 * NS_PER_S);
	assert_int_equal(options.flight_bytes, 8 << 20);
	assert_int_equal(options.capture_gap_ns, 3600 * NS_PER_S);

	PARSE("replay", "--speed", "0.5x", "file");
	assert_true(options.speed == 0.5);

	PARSE("report", "--from", "1us", "--to", "2500ms", "file");
	assert_int_equal(options.from_ns, NS_PER_US);
	assert_int_equal(options.to_ns, 2500 * NS_PER_MS);
}

TEST(values_that_are_nearly_right_are_refused)
{
	static char *const cases[][2] = {
		{ "--interval", "0" },
		{ "--interval", "1,000" },
		{ "--interval", "2h" },
		{ "--interval", "50%" },
		{ "--duration", "2 days" },
		{ "--flight-mib", "2m" },
		{ "--opacity", "101%" },
		{ "--pid", "2s" },
		{ "--interval", "ms" },
		{ "--interval", "" },
		{ "--opacity", "80" },
		{ "--opacity", "0,8" },
		{ "--opacity", "nan" },
		{ "--duration", "inf" },
		{ "--duration", "-1" },
		{ "--pid", "1.5" },
		{ "--pid", "4294967297" },
		{ "-P", "top-bottom" },
		{ "-P", "top-left-x" },
		{ "-P", "-" },
		{ "-S", "640" },
		{ "-S", "640x" },
		{ "-S", "0%" },
		{ "-S", "50%x200" },
		{ "-G", "640x480+1" },
		{ "-G", "640x480-1-1" },
		{ "-G", "99999999999x1" },
		{ "--sections", "graph,x" },
		{ "--toggle-key", "Shift_R+Nope" },
		{ "-c", "window.nope=1" },
		{ "--hidden=maybe", NULL },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		if (!is_refused(cases[i][0], cases[i][1]))
			fail_msg("%s %s was taken", cases[i][0], cases[i][1]);
	}
}

static void assert_valid(const struct option_spec *spec, const char *text)
{
	struct options trial = { 0 };
	struct error error;

	if (text && !value_store(&trial, spec, text, &error))
		fail_msg("%s: %s", text, error.text);
}

TEST(every_value_that_the_table_offers_is_valid)
{
	for (const struct option_spec *spec = option_specs; spec < option_specs + option_spec_count;
	     spec++) {
		assert_valid(spec, spec->initial);
		assert_valid(spec, spec->sample);
		assert_valid(spec, spec->implied);
		for (size_t i = 0; spec->choices && spec->choices[i]; i++)
			assert_valid(spec, spec->choices[i]);
		if (spec->key && spec->help)
			assert_true(spec->initial || spec->sample);
		if (spec->help)
			assert_true(strlen(option_description(spec).text) + 1 <
				    sizeof(struct option_text));
	}
}

static bool are_same(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

TEST(no_two_rows_clash_and_groups_stay_together)
{
	const struct option_spec *end = option_specs + option_spec_count;

	for (const struct option_spec *a = option_specs; a < end; a++) {
		for (const struct option_spec *b = a + 1; b < end; b++) {
			bool share_a_name =
				are_same(a->flag, b->flag) || (a->letter && a->letter == b->letter);

			assert_false(share_a_name && a->commands & b->commands &&
				     !option_repeats_flag(b));
			assert_false(are_same(a->key, b->key));
			assert_true(a->group <= b->group);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(defaults_are_those_of_the_manual),
		cmocka_unit_test(each_flag_reaches_its_member),
		cmocka_unit_test(to_is_a_time_and_for_export_also_a_format),
		cmocka_unit_test(run_leaves_the_arguments_of_its_command_alone),
		cmocka_unit_test(ctl_knows_each_action),
		cmocka_unit_test(sections_name_their_bits),
		cmocka_unit_test(positions_are_those_of_intel_gpu_overlay),
		cmocka_unit_test(other_flags_of_intel_gpu_overlay_work),
		cmocka_unit_test(a_number_is_converted_from_its_unit),
		cmocka_unit_test(values_that_are_nearly_right_are_refused),
		cmocka_unit_test(every_value_that_the_table_offers_is_valid),
		cmocka_unit_test(no_two_rows_clash_and_groups_stay_together),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
