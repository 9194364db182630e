/* The prefix of a line of trace text, as each tool prints it. */
#include "overlay/input/files/text_line.h"

#include "tests/support/unit.h"

#include <stdio.h>

#define NONE ID_UNKNOWN

static bool parse(const char *text, struct text_line *line, struct text_task *task)
{
	return text_line_split((struct slice){ text, text + strlen(text) }, line) &&
	       text_task_parse(line->task, task);
}

static void assert_prefix(const char *prefix, const char *name, int32_t pid, int32_t tid,
			  int32_t cpu)
{
	char text[256], found[256];
	struct text_line line = { 0 };
	struct text_task task = { 0 };

	snprintf(text, sizeof(text), "%s 27.690926: event: at=1.000000: x", prefix);
	if (!parse(text, &line, &task))
		fail_msg("cannot read: %s", text);
	snprintf(found, sizeof(found), "%.*s", (int)slice_size(task.name),
		 task.name.start ? task.name.start : "");
	assert_string_equal(found, name);
	assert_int_equal(task.pid, pid);
	assert_int_equal(task.tid, tid);
	assert_int_equal(task.cpu, cpu);
	assert_int_equal(line.time_ns, 27690926000);
	assert_string_equal(line.rest.start, "event: at=1.000000: x");
}

TEST(each_tools_prefix_is_read)
{
	assert_prefix("     Web Content-1203  [002]   ", "Web Content", NONE, 1203, 2);
	assert_prefix("     Web Content-1203    [002] d..1.  ", "Web Content", NONE, 1203, 2);
	assert_prefix("     Web Content-1203    (   1180) [002] d.h3.", "Web Content", 1180, 1203,
		      2);
	assert_prefix("     Web Content-1203  [002] ( 1180) d.h3", "Web Content", 1180, 1203, 2);
	assert_prefix("          <idle>-0       (-------) [011] .....", "<idle>", NONE, 0, 11);
	assert_prefix("Web Cont-1203   12d..1.  ", "Web Cont", NONE, 1203, 12);
	assert_prefix("gpu:      Web Content-1203  [002]", "Web Content", NONE, 1203, 2);
	assert_prefix("     Web Content  1203 [002]   ", "Web Content", NONE, 1203, 2);
	assert_prefix("     Web Content  1180/1203  [002]   ", "Web Content", 1180, 1203, 2);
	assert_prefix("     Web Content  1180/1203  [-01] K   ", "Web Content", 1180, 1203, NONE);
	assert_prefix(" hud::tests::com 3332795", "hud::tests::com", NONE, 3332795, NONE);
	assert_prefix(" 1180/1203    ", "", 1180, 1203, NONE);
	assert_prefix("glmark2-es2-way-383   [002] ....  ", "glmark2-es2-way", NONE, 383, 2);
}

TEST(pasted_prefixes_are_read)
{
	assert_prefix("X-9 [0]", "X", NONE, 9, 0);
	assert_prefix("X 9", "X", NONE, 9, NONE);
	assert_prefix("\tXorg-937\t[002]\t", "Xorg", NONE, 937, 2);
	assert_prefix(">             Xorg-937   [002]", "Xorg", NONE, 937, 2);
}

TEST(placeholders_are_no_names)
{
	assert_prefix("           <...>-4643  [000]", "", NONE, 4643, 0);
	assert_prefix("           :4643  4643 [000]", "", NONE, 4643, 0);
	assert_prefix("             :-1    -1 [000]", "", NONE, NONE, 0);
	assert_prefix("             :-1  1180/-1    [000]", "", 1180, NONE, 0);
}

TEST(no_name_passes_for_part_of_the_prefix)
{
	static const char *const pieces[] = { "a", "1", "23",         "-",   " ",
					      "/", ":", "[001]",      "(7)", "#",
					      ".", "é", " 1.000000:", "-5 ", "CPU:1 [" };
	uint64_t seed = 1;

	for (int trial = 0; trial < 20000; trial++) {
		char name[64] = "", prefix[128];
		size_t size = 0;

		while (size < 15 && (!size || random_between(&seed, 0, 5)))
			size += (size_t)sprintf(name + size, "%s",
						pieces[random_next(&seed) % ARRAY_LENGTH(pieces)]);
		name[15] = '\0';
		/* Blanks at either end cannot be told from the padding. */
		if (name[0] == ' ' || name[strlen(name) - 1] == ' ')
			continue;
		snprintf(prefix, sizeof(prefix), "%16s-1203    [002] .....", name);
		assert_prefix(prefix, name, NONE, 1203, 2);
		snprintf(prefix, sizeof(prefix), "%16s  1180/1203  [002]", name);
		assert_prefix(prefix, name, 1180, 1203, 2);
	}
}

TEST(times_are_exact_or_refused)
{
	struct text_line line = { 0 };
	struct text_task task;

	assert_true(parse("            java  5 4447430.562772111: e:", &line, &task));
	assert_int_equal(line.time_ns, 4447430562772111);
	assert_false(parse("            java  5 4447430562772111: e:", &line, &task));
	assert_false(parse("            java  5 99999999999.000000: e:", &line, &task));
	assert_false(parse("            java  5 4447430,562772: e:", &line, &task));
	assert_false(parse("#           java  5 4447430.562772: e:", &line, &task));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_tools_prefix_is_read),
		cmocka_unit_test(pasted_prefixes_are_read),
		cmocka_unit_test(placeholders_are_no_names),
		cmocka_unit_test(no_name_passes_for_part_of_the_prefix),
		cmocka_unit_test(times_are_exact_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
