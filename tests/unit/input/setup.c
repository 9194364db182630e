/* What is found out about the machine and a game's drivers, over a procfs of plain files. */
#include "tests/support/unit.h"

#include "input/setup.h"
#include "stream/decode.h"
#include "tests/support/sensor_rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CODE "7f00-7f01 r-xp 00001000 08:01 77    "
#define PROTON "/home/alex/Steam/common/Proton 9.0"

static char lines[4096];

static void take_event(void *context, const struct event *event)
{
	size_t length = strlen(lines);

	(void)context;
	if (event->kind == EVENT_SETUP)
		snprintf(lines + length, sizeof(lines) - length, "%d %s: %s\n", event->pid,
			 event->setup.topic, event->setup.text);
}

static void take_record(void *decoder, const struct record *record)
{
	decoder_put(decoder, record);
}

static const char *collect(struct setup *setup, int64_t time_ns)
{
	struct decoder *decoder = decoder_create((struct event_sink){ take_event, NULL });

	lines[0] = '\0';
	setup_collect(setup, time_ns, &(struct record_sink){ take_record, decoder });
	decoder_destroy(decoder);
	return lines;
}

static const char *lines_of_maps(const char *maps)
{
	struct setup *setup = setup_open("proc");

	tree_write(maps, "proc/7/maps");
	collect(setup, 1);
	setup_notice_client(setup, 7);
	collect(setup, 2);
	setup_close(setup);
	return lines;
}

static void assert_has(const char *wanted)
{
	if (!strstr(lines, wanted))
		fail_msg("no '%s' in:\n%s", wanted, lines);
}

TEST(the_machine_is_told_once)
{
	struct setup *setup = setup_open("proc");

	tree_write("processor\t: 0\nmodel name\t: AMD Custom APU 0405\n\n"
		   "processor\t: 1\nmodel name\t: AMD Custom APU 0405\n",
		   "proc/cpuinfo");
	tree_write("MemTotal:       16777216 kB\nSwapTotal:             0 kB\n", "proc/meminfo");
	unsetenv("GAMESCOPE_WAYLAND_DISPLAY");
	setenv("XDG_CURRENT_DESKTOP", "KDE", true);
	setenv("XDG_SESSION_TYPE", "tty", true);
	setenv("WAYLAND_DISPLAY", "wayland-0", true);
	collect(setup, 1);
	assert_has("0 cpu: AMD Custom APU 0405, 2 threads\n0 memory: 16.0 GiB, no swap\n");
	assert_has("0 desktop: KDE, Wayland\n");
	assert_string_equal(collect(setup, 2), "");
	setup_close(setup);
}

TEST(a_proton_game_is_read_within_its_own_root)
{
	tree_write("Mesa %s\nMesa 3D\nMesa 24.0.5-1ubuntu1 (git-1a2b)\n",
		   "proc/7/root/usr/lib/libvulkan_radeon.so");
	tree_write("wine-preloader\nwine-9.0\n",
		   "proc/7/root" PROTON "/files/lib64/wine/x86_64-unix/ntdll.so");
	tree_write("", "proc/7/root" PROTON "/proton");
	tree_write("1718113221 proton-9.0-2\n", "proc/7/root" PROTON "/version");
	assert_string_equal(
		lines_of_maps(
			CODE
			"/usr/lib/libvulkan_radeon.so\n" CODE "/usr/lib/libvulkan_lvp.so\n"
			"7f00-7f01 r--p 00000000 08:01 77 /usr/lib/libvulkan_intel.so\n" CODE PROTON
			"/files/lib64/wine/x86_64-unix/ntdll.so\n"),
		"7 graphics: Mesa 24.0.5-1ubuntu1 (git-1a2b), with RADV, lavapipe loaded\n"
		"7 wine: proton-9.0-2, Wine 9.0\n");
}

TEST(versions_in_file_names_are_used)
{
	assert_string_equal(lines_of_maps(CODE "/usr/lib/libnvidia-glcore.so.550.78\n" CODE
					       "/usr/lib/libnvidia-eglcore.so.550.78\n" CODE
					       "/usr/lib/libgallium-25.0.7-2.so\n"),
			    "7 graphics: NVIDIA 550.78; Mesa 25.0.7-2, with Gallium loaded\n");
	assert_string_equal(lines_of_maps(CODE "/usr/lib/libc.so.6\n"), "");
}

TEST(a_driver_that_was_upgraded_meanwhile_has_no_version)
{
	tree_write("Mesa 25.1.0\n", "proc/7/root/usr/lib/radeonsi_dri.so");
	assert_string_equal(lines_of_maps(CODE "/usr/lib/radeonsi_dri.so (deleted)\n"),
			    "7 graphics: Mesa of unknown version, with radeonsi loaded\n");
}

TEST(a_version_is_found_wherever_the_file_is_split_for_reading)
{
	static char text[70000];

	for (size_t at = 65520; at < 65540; at++) {
		memset(text, ' ', at);
		memcpy(text + at, "Mesa 22.3.6\n", sizeof("Mesa 22.3.6\n"));
		tree_write(text, "proc/7/root/iris_dri.so");
		assert_string_equal(lines_of_maps(CODE "/iris_dri.so\n"),
				    "7 graphics: Mesa 22.3.6, with iris loaded\n");
	}
}

TEST(a_driver_that_is_loaded_late_is_found_by_one_more_look)
{
	struct setup *setup = setup_open("proc");

	setup_notice_client(setup, 7);
	collect(setup, NS_PER_S);
	tree_write(CODE "/usr/lib/amdvlk64.so\n", "proc/7/maps");
	assert_string_equal(collect(setup, 2 * NS_PER_S), "");
	assert_string_equal(collect(setup, 11 * NS_PER_S), "7 graphics: AMDVLK\n");
	assert_string_equal(collect(setup, 60 * NS_PER_S), "");
	setup_close(setup);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SENSOR_TEST(the_machine_is_told_once),
		SENSOR_TEST(a_proton_game_is_read_within_its_own_root),
		SENSOR_TEST(versions_in_file_names_are_used),
		SENSOR_TEST(a_driver_that_was_upgraded_meanwhile_has_no_version),
		SENSOR_TEST(a_version_is_found_wherever_the_file_is_split_for_reading),
		SENSOR_TEST(a_driver_that_is_loaded_late_is_found_by_one_more_look),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
