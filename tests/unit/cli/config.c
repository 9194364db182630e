/* The config file, as people save and type it. */
#include "tests/support/unit.h"

#include "overlay/cli/options/settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct options options;
static struct error error;

/* `flags` is a command line without the program's name, and ends in NULL. */
static bool read_bytes(const char *bytes, size_t size, char *const *flags)
{
	int fd = memfd_create("config", MFD_CLOEXEC), argc = 1, status;
	char path[32], *argv[16] = { "gpu-overlay" };

	assert_int_equal(write(fd, bytes, size), size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	while (*flags)
		argv[argc++] = *flags++;
	argv[argc++] = "--config";
	argv[argc++] = path;
	options_finish(&options);
	assert_true(options_parse(&options, argc, argv, &status));

	bool is_read = options_read_config(&options, &error);

	close(fd);
	return is_read;
}

static bool read_text(const char *text)
{
	return read_bytes(text, strlen(text), (char *[]){ NULL });
}

#define READ_WITH(text, ...) \
	assert_true(read_bytes(text, strlen(text), (char *[]){ __VA_ARGS__, NULL }))

static void assert_says(const char *message)
{
	if (!strstr(error.text, message))
		fail_msg("no '%s' in: %s", message, error.text);
}

TEST(every_spelling_gives_the_same_options)
{
	static const char *const spellings[] = {
		"[window]\nposition = bottom-left\nhidden = yes\n[sampling]\nstall-ms = 2.5\n",
		"[window]\r\nposition = bottom-left\r\nhidden = yes\r\n[sampling]\r\nstall-ms = "
		"2.5\r\n",
		"[window]\rposition = bottom-left\rhidden = yes\r[sampling]\rstall-ms = 2.5",
		"\xef\xbb\xbf[window]\nposition=bottom-left\nhidden=1\n[sampling]\nstall-ms=2.5",
		"\xef\xbb\xbf# "
		"mine\n[window]\nposition=bottom-left\nhidden=on\n[sampling]\nstall-ms=2.5",
		"[Window]\nPOSITION = Bottom_Left\nHidden = TRUE\n[SAMPLING]\nStall_MS = 2.50 MS\n",
		"\n\n  [ window ]\n\tposition = bottom left\n\thidden = yes\n \n [sampling]\n  "
		"stall-ms = 2.5  \n",
		"[window] # where\nposition = bottom-left # no HUD\nhidden = yes ; F6\n; "
		"x\n[sampling]\nstall-ms = 2.5\t#\n",
		"[window]\nposition = \"bottom-left\"\nhidden = 'yes' # "
		"quoted\n[sampling]\nstall-ms: 2.5\n",
		"\u00a0position\u00a0=\u00a0bottom-left\nhidden = yes\u00a0\nstall-ms = "
		"2.5\u00a0ms\n",
		"position = bottom-left\nhidden = yes\nstall-ms = 2.5\n",
		"position = bottom-left\n\fhidden = yes\n\v stall-ms = 2.5\n",
		"window.position = bottom-left\n[keys]\nwindow.hidden = yes\nsampling.stall-ms = "
		"2.5\n",
		"[window]\nposition = top-left\n[sampling]\nstall-ms = 2.5\n[window]\nposition = "
		"bottom-left\nhidden = yes\n",
	};

	for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
		if (!read_text(spellings[i]))
			fail_msg("spelling %zu: %s", i, error.text);
		assert_int_equal(options.display.vertical, ALIGN_END);
		assert_int_equal(options.display.horizontal, ALIGN_START);
		assert_true(options.is_hidden);
		assert_int_equal(options.stall_ns, 2500 * NS_PER_US);
	}
}

TEST(folders_keep_their_odd_characters)
{
	static const char *const cases[][2] = {
		{ "output-dir = ~/Bilder", "/home/player/Bilder" },
		{ "output-dir = $HOME/Bilder", "/home/player/Bilder" },
		{ "output-dir = ~", "/home/player" },
		{ "output-dir = ~other", "~other" },
		{ "output-dir = \"~/My Games/run #2\" # here", "/home/player/My Games/run #2" },
		{ "output-dir = /shots/a#b;c=d:é", "/shots/a#b;c=d:é" },
		{ "output-dir = \"/a ;b\" ; here", "/a ;b" },
		{ "output-dir = 'tis the season", "'tis the season" },
	};

	setenv("HOME", "/home/player", 1);
	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		assert_true(read_text(cases[i][0]));
		assert_string_equal(options.output_dir, cases[i][1]);
	}
}

TEST(a_mistake_is_reported_with_its_line)
{
	static const char *const cases[][2] = {
		{ "# mine\n\n[window]\nopactiy = 1\n", ":4: unknown key 'opactiy'" },
		{ "[window]\r\n\r\nopacity = 80\r\n",
		  ":3: opacity cannot be '80': expected a number from 0 to 1" },
		{ "opacity = 0,8",
		  ":1: opacity cannot be '0,8': expected one number without a comma" },
		{ "[windows]\nscale = 2", ":2: scale belongs in [window], not in [windows]" },
		{ "[window]\ninterval = 2", ":2: interval belongs in [sampling]" },
		{ "demo = yes", ":1: demo can only be given on the command line" },
		{ "\nmonitor =\n", ":2: monitor needs a value" },
		{ "\nmonitor = # none\n", ":2: monitor needs a value" },
		{ "hidden =", ":1: hidden cannot be '': expected yes or no" },
		{ "[keys]\ntoggle = Shift_R+Nope", ":2: toggle cannot be 'Shift_R+Nope'" },
		{ "[keys]\ntoggle-key = F1",
		  ":2: toggle-key is a flag; its key is toggle in [keys]" },
		{ "scale = 2\n[window\nnope = 1", ":2: expected [section], key = value" },
		{ "output-dir = \"~/a", ":1: output-dir needs a plain \" at both ends" },
		{ "output-dir = “~/a”", ":1: output-dir needs a plain \" at both ends" },
		{ "[vkcube]\nscale = 2", "not in [vkcube]; a game's own section is [game NAME]" },
		{ "[game]\nscale = 2", ":2: [game] needs the name" },
		{ "[game vkcube]\nscale = big", ":2: scale cannot be 'big'" },
		{ "[game vkcube]\nring-kib = 64", ":2: ring-kib is read before the game is known" },
		{ "[window\nnope = 1\n", ":1: expected [section]" },
		{ "nope = 1\n[window\n", ":1: unknown key" },
		{ "scale = 2\ncompact\n", ":2: expected [section], key = value" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		assert_false(read_text(cases[i][0]));
		assert_says(cases[i][1]);
	}
}

TEST(utf16_is_named_as_the_cause)
{
	static const char text[] = "\xff\xfe[\0w\0]\0";

	assert_false(read_bytes(text, sizeof(text) - 1, (char *[]){ NULL }));
	assert_says("UTF-16");
}

TEST(a_value_may_be_as_long_as_a_path_and_is_never_cut_short)
{
	for (int length = 100; length < 5000;
	     length += length < 300 || abs(length - PATH_MAX) < 99 ? 1 : 97) {
		char text[5100];

		snprintf(text, sizeof(text), "#\noutput-dir = %0*d # there\nhidden = yes", length,
			 1);
		assert_int_equal(read_text(text), length < PATH_MAX);
		if (length < PATH_MAX) {
			assert_int_equal(strlen(options.output_dir), length);
			assert_true(options.is_hidden);
		} else {
			assert_says("is longer than");
		}
	}
}

TEST(a_games_section_lies_between_the_rest_of_the_file_and_the_flags)
{
	READ_WITH("[game Racer.exe]\nscale = 3\nopacity = 0.1\nmonitor = DP-1\ntoggle = F2\n"
		  "[window]\nscale = 2\n[game vkcube]\nwindow.hidden = yes\n",
		  "--opacity", "0.5");
	assert_true(options.display.scale == 2 && !options.is_hidden && !options.display.monitor);
	options_settle(&options, &options.from_files, "Racer.exe");
	assert_true(options.display.scale == 3 && options.display.opacity == 0.5);
	assert_string_equal(options.display.monitor, "DP-1");
	assert_int_equal(options.display.hotkeys[ACTION_TOGGLE].count, 1);
	assert_false(options.is_hidden);
	options_settle(&options, &options.from_files, "vkcube");
	assert_true(options.display.scale == 2 && options.is_hidden && !options.display.monitor);
	assert_int_equal(options.display.hotkeys[ACTION_TOGGLE].count, 2);
}

TEST(every_spelling_of_a_games_heading_names_it)
{
	static const char *const cases[][2] = {
		{ "[game Racer.exe]", "Racer.exe" },
		{ "\xef\xbb\xbf[game Racer.exe]\r", "Racer.exe" },
		{ "  [ Game: racer.EXE ] # not [window]", "Racer.exe" },
		{ "[game \"Half Life 2\"]", "Half Life 2" },
		{ "[game\u00a0Café [beta]]", "Café [beta]" },
		{ "[game TheVeryLongNameOfAnUnrealGame-Win64-Shipping-DirectX12.exe]",
		  "TheVeryLongNameOfAnUnrealGame-Win64-Shipping-DirectX12.exe" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		char text[200], other[NAME_SIZE];

		snprintf(text, sizeof(text), "%s\nhidden = yes\n", cases[i][0]);
		if (!read_text(text))
			fail_msg("heading %zu: %s", i, error.text);
		options_settle(&options, &options.from_files, cases[i][1]);
		assert_true(options.is_hidden);
		snprintf(other, sizeof(other), "%.*s", (int)strlen(cases[i][1]) - 1, cases[i][1]);
		options_settle(&options, &options.from_files, other);
		assert_false(options.is_hidden);
	}
}

TEST(a_mistake_stops_other_commands_only_in_a_key_of_theirs)
{
	static const char text[] =
		"opactiy = 1\n[window]\nopacity = 80\ncompact\n[game x]\nscale = big\n"
		"[sampling]\nstall-ms = 3\n";
	static const char own[] = "opacity = 80\nstall-ms = soon\n";

	READ_WITH(text, "doctor");
	READ_WITH(text, "report", "file");
	assert_int_equal(options.stall_ns, 3 * NS_PER_MS);
	READ_WITH(own, "doctor");
	assert_false(read_bytes(own, strlen(own), (char *[]){ "report", "file", NULL }));
	assert_says(":2: stall-ms cannot be 'soon'");
}

TEST(the_limit_is_one_mebibyte)
{
	static const char last_line[] = "\nhidden = yes";
	static char text[(1 << 20) + 1];

	memset(text, '#', sizeof(text));
	memcpy(text + sizeof(text) - strlen(last_line), last_line, sizeof(last_line) - 1);
	assert_true(read_bytes(text + 1, sizeof(text) - 1, (char *[]){ NULL }));
	assert_true(options.is_hidden);
	assert_false(read_bytes(text, sizeof(text), (char *[]){ NULL }));
	assert_says("larger than 1 MiB");
}

TEST(flags_win_even_over_another_key_for_the_same_thing)
{
	static const char text[] =
		"geometry = 300x200+1+2\nperiod = 100000\nhidden = yes\nscale = 2\n"
		"opacity = 0.5\n";

	READ_WITH(text, "--position", "top-left", "--interval", "500", "--hidden=no", "-c",
		  "scale=3");
	assert_false(options.display.has_origin);
	assert_int_equal(options.display.max_width, 300);
	assert_int_equal(options.interval_ns, 500 * NS_PER_MS);
	assert_false(options.is_hidden);
	assert_true(options.display.scale == 3 && options.display.opacity == 0.5);
}

TEST(a_key_applies_only_to_the_commands_that_take_it)
{
	READ_WITH("nice = 5\nstall-ms = 3\n", "report", "file");
	assert_int_equal(options.nice, 0);
	assert_int_equal(options.stall_ns, 3 * NS_PER_MS);
}

TEST(ctl_works_whatever_the_file_holds)
{
	char folder[] = "/tmp/gpu-overlay-XXXXXX", inner[64], path[80];
	int status;

	assert_non_null(mkdtemp(folder));
	snprintf(inner, sizeof(inner), "%s/gpu-overlay", folder);
	snprintf(path, sizeof(path), "%s/config", inner);
	assert_int_equal(mkdir(inner, 0700) | mkdir(path, 0700), 0);
	setenv("XDG_CONFIG_HOME", folder, 1);
	options_finish(&options);
	assert_true(options_parse(&options, 3, (char *[]){ "gpu-overlay", "ctl", "quit", NULL },
				  &status));
	assert_true(options_read_config(&options, &error));
	options.command = COMMAND_LIVE;
	assert_false(options_read_config(&options, &error));
	assert_int_equal(rmdir(path) | rmdir(inner) | rmdir(folder), 0);
}

TEST(a_file_of_intel_gpu_overlay_works)
{
	assert_true(
		read_text("[window]\nposition=middle-centre\nsize=50%\n\n[x11]\nprefer-image=1\n"
			  "[sampling]\nfrequency=10\n"));
	assert_int_equal(options.display.vertical, ALIGN_MIDDLE);
	assert_int_equal(options.display.max_percent, 50);
	assert_int_equal(options.interval_ns, 100 * NS_PER_MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_gives_the_same_options),
		cmocka_unit_test(folders_keep_their_odd_characters),
		cmocka_unit_test(a_mistake_is_reported_with_its_line),
		cmocka_unit_test(utf16_is_named_as_the_cause),
		cmocka_unit_test(a_value_may_be_as_long_as_a_path_and_is_never_cut_short),
		cmocka_unit_test(a_games_section_lies_between_the_rest_of_the_file_and_the_flags),
		cmocka_unit_test(every_spelling_of_a_games_heading_names_it),
		cmocka_unit_test(a_mistake_stops_other_commands_only_in_a_key_of_theirs),
		cmocka_unit_test(the_limit_is_one_mebibyte),
		cmocka_unit_test(flags_win_even_over_another_key_for_the_same_thing),
		cmocka_unit_test(a_key_applies_only_to_the_commands_that_take_it),
		cmocka_unit_test(ctl_works_whatever_the_file_holds),
		cmocka_unit_test(a_file_of_intel_gpu_overlay_works),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
