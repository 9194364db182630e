#include "tests/support/unit.h"

#include "overlay/display/hotkey.h"

#include <string.h>
#include <xkbcommon/xkbcommon.h>

static struct hotkey parsed(const char *text)
{
	struct hotkey hotkey;
	struct error error;

	if (!hotkey_parse(&hotkey, text, &error))
		fail_msg("%s: %s", text, error.text);
	return hotkey;
}

TEST(spellings_of_one_chord_agree)
{
	const char *const spellings[] = { "Shift_R+F6", "shift_r+f6", " SHIFT_R + F6\t",
					  "Right Shift + F6" };

	for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
		struct hotkey hotkey = parsed(spellings[i]);

		assert_int_equal(hotkey.count, 2);
		assert_int_equal(hotkey.keysyms[0], XKB_KEY_Shift_R);
		assert_int_equal(hotkey.keysyms[1], XKB_KEY_F6);
	}
	assert_int_equal(parsed(" None").count, 0);
	assert_int_equal(parsed("A").keysyms[0], XKB_KEY_a);
}

TEST(a_modifier_without_a_side_is_either)
{
	uint32_t either = parsed("ctrl+plus").keysyms[0], left = parsed("Control_L").keysyms[0];

	assert_true(hotkey_key_matches(either, XKB_KEY_Control_L));
	assert_true(hotkey_key_matches(either, XKB_KEY_Control_R));
	assert_false(hotkey_key_matches(either, XKB_KEY_Shift_R));
	assert_false(hotkey_key_matches(either, XKB_KEY_Caps_Lock));
	assert_false(hotkey_key_matches(left, XKB_KEY_Control_R));
}

TEST(mistakes_are_named_and_change_nothing)
{
	const char *const cases[][2] = {
		{ "Shift_R+F66", "'F66'" }, { "", "missing" },          { "Ctrl+", "missing" },
		{ "+F6", "missing" },       { "a+b+c+d+e", "at most" }, { "none+F6", "'none'" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		struct hotkey hotkey = { .count = 3 };
		struct error error;

		assert_false(hotkey_parse(&hotkey, cases[i][0], &error));
		assert_non_null(strstr(error.text, cases[i][1]));
		assert_int_equal(hotkey.count, 3);
	}
}

TEST(hints_name_shared_keys_once_and_leave_out_absent_ones)
{
	const char *const cases[][4] = {
		{ "Shift_R+F6", "Shift_R+F7", "Shift_R+F8",
		  "Right Shift + F6 hide · F7 clients · F8 save" },
		{ "none", "ctrl+b", "Alt_L+Print", "Ctrl+B clients · Left Alt+Print save" },
		{ "Super+h", "F7", "none", "Super+H hide · F7 clients" },
		{ "none", "none", "none", "" },
	};
	char hints[HINTS_SIZE];

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		hotkey_write_hints(
			hints, (struct hotkey[HOTKEY_COUNT]){ [ACTION_TOGGLE] = parsed(cases[i][0]),
							      parsed(cases[i][1]),
							      parsed(cases[i][2]) });
		assert_string_equal(hints, cases[i][3]);
	}
}

TEST(the_loser_of_a_clash_keeps_only_what_the_winner_leaves)
{
	/* The winner, the loser, and what is left of that. */
	const char *const cases[][3] = {
		{ "F6", "f6", "none" },
		{ "Ctrl+Alt+h", "Alt+Control+H", "none" },
		{ "Shift+F6", "Shift_R+F6", "none" },
		{ "Shift_R+F6", "Shift+F6", "Shift_L+F6" },
		{ "Ctrl+Alt_L+h", "Ctrl+Alt+h", "Ctrl+Alt_R+h" },
		{ "Shift_L+F6", "Shift_R+F6", "Shift_R+F6" },
		{ "Ctrl+F6", "Shift+F6", "Shift+F6" },
		{ "Ctrl+Shift+F6", "Ctrl+F6", "Ctrl+F6" },
		{ "a+b", "b+a", "b+a" },
		{ "none", "none", "none" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		struct hotkey winner = parsed(cases[i][0]), loser = parsed(cases[i][1]);
		struct hotkey left = parsed(cases[i][2]);

		assert_int_equal(hotkey_give_way(&loser, &winner),
				 strcmp(cases[i][1], cases[i][2]) != 0);
		assert_int_equal(loser.count, left.count);
		assert_memory_equal(loser.keysyms, left.keysyms, sizeof(left.keysyms));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spellings_of_one_chord_agree),
		cmocka_unit_test(a_modifier_without_a_side_is_either),
		cmocka_unit_test(mistakes_are_named_and_change_nothing),
		cmocka_unit_test(hints_name_shared_keys_once_and_leave_out_absent_ones),
		cmocka_unit_test(the_loser_of_a_clash_keeps_only_what_the_winner_leaves),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
