#include "tests/support/sensor_rig.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define CARD0 "sys/class/drm/card0/"
#define CARD1 "sys/class/drm/card1/"
#define HWMON "device/hwmon/hwmon3/"

static void game_on(int card, const char *driver, int ms)
{
	tree_descriptor(
		4000, 5 + card, card,
		"drm-driver:\t%s\ndrm-pdev:\t%s\ndrm-client-id:\t1\ndrm-engine-gfx:\t%d000000 ns",
		driver, card ? DGPU : IGPU, ms);
}

static void two_gpus(void)
{
	tree_card(0, "i915", IGPU);
	tree_card(1, "amdgpu", DGPU);
	tree_process(4000, "game");
	game_on(0, "i915", 0);
	game_on(1, "amdgpu", 0);
}

static const struct snapshot *play_on_the_second(void)
{
	game_on(1, "amdgpu", 0);
	refresh();
	game_on(1, "amdgpu", 800);
	return refresh();
}

TEST(both_gpus_are_listed_and_the_busy_one_leads)
{
	two_gpus();
	tree_card(2, "simple-framebuffer", "simple-framebuffer.0");
	tree_write("connected", "sys/class/drm/card0-eDP-1/status");

	const struct snapshot *snapshot = play_on_the_second();

	assert_int_equal(snapshot->gpu_count, 2);
	assert_string_equal(snapshot->gpus[0].device, DGPU);
	assert_string_equal(snapshot->gpus[0].driver, "amdgpu");
	assert_string_equal(snapshot->gpus[1].device, IGPU);
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_BUSY, ""), PERCENT(80));
	assert_int_equal(gauge_read(snapshot, IGPU, GAUGE_BUSY, ""), 0);
}

TEST(the_user_chooses_by_any_name)
{
	static const char *const wishes[] = { "card0",      "0",  "/dev/dri/card0",
					      "renderD190", IGPU, "00:02.0",
					      "I915" };
	struct error error;

	two_gpus();
	for (size_t i = 0; i < ARRAY_LENGTH(wishes); i++) {
		assert_true(sensor_rig_open((struct sensors_options){ .gpu = wishes[i] }, &error));
		assert_string_equal(play_on_the_second()->gpus[0].device, IGPU);
	}
	assert_false(sensor_rig_open((struct sensors_options){ .gpu = "card7" }, &error));
	assert_non_null(strstr(error.text, "matches no GPU: choose one of card0 (" IGPU));
	tree_card(2, "amdgpu", "0000:04:00.0");
	assert_false(sensor_rig_open((struct sensors_options){ .gpu = "amdgpu" }, &error));
	assert_non_null(strstr(error.text, "several GPUs"));
}

static void check_gauges(const struct snapshot *snapshot, const char *device,
			 const int64_t expected[GAUGE_KIND_COUNT])
{
	for (enum gauge_kind kind = 0; kind < GAUGE_KIND_COUNT; kind++)
		assert_int_equal(gauge_read(snapshot, device, kind, ""),
				 expected[kind] ? expected[kind] : NOT_MEASURED);
}

TEST(amdgpu_gauges_come_in_our_units)
{
	tree_card(0, "amdgpu", DGPU);
	tree_write("97", CARD0 "device/gpu_busy_percent");
	tree_write("5368709120", CARD0 "device/mem_info_vram_used");
	tree_write("17163091968", CARD0 "device/mem_info_vram_total");
	tree_write("2475000000", CARD0 HWMON "freq1_input");
	tree_write("212000000", CARD0 HWMON "power1_input");
	tree_write("-5000", CARD0 HWMON "temp1_input");
	check_gauges(refresh(), DGPU,
		     (int64_t[GAUGE_KIND_COUNT]){ [GAUGE_BUSY] = PERCENT(97),
						  [GAUGE_VRAM_USED] = 5368709120,
						  [GAUGE_VRAM_TOTAL] = 17163091968,
						  [GAUGE_FREQUENCY] = 2475,
						  [GAUGE_POWER] = 212000000,
						  [GAUGE_TEMPERATURE] = -5000 });
}

TEST(i915_and_xe_gauges_come_from_sysfs_without_a_pmu)
{
	static const int64_t expected[GAUGE_KIND_COUNT] = { [GAUGE_FREQUENCY] = 900,
							    [GAUGE_REQUESTED_FREQUENCY] = 1300,
							    [GAUGE_RC6] = PERCENT(25),
							    [GAUGE_POWER] = 7000000 };

	tree_card(0, "i915", IGPU);
	tree_write("900", CARD0 "gt_act_freq_mhz");
	tree_write("1300", CARD0 "gt_cur_freq_mhz");
	tree_write("package-0", "sys/class/powercap/intel-rapl:0/name");
	tree_write("uncore", "sys/class/powercap/intel-rapl:0:1/name");
	tree_card(1, "xe", DGPU);
	tree_write("900", CARD1 "device/tile0/gt0/freq0/act_freq");
	tree_write("1300", CARD1 "device/tile0/gt0/freq0/cur_freq");
	for (int second = 0; second < 2; second++) {
		tree_write(second ? "1250" : "1000", CARD0 "power/rc6_residency_ms");
		tree_write(second ? "1250" : "1000",
			   CARD1 "device/tile0/gt0/gtidle/idle_residency_ms");
		tree_write(second ? "8000000" : "1000000",
			   "sys/class/powercap/intel-rapl:0:1/energy_uj");
		tree_write(second ? "8000000" : "1000000", CARD1 HWMON "energy2_input");
		tree_write(second ? "30000000" : "5000000",
			   "sys/class/powercap/intel-rapl:0/energy_uj");
		tree_write(second ? "cpu  120 0 110 150 120 100 100 0 20 0"
				  : "cpu  100 0 100 100 100 100 100 0 0 0",
			   "proc/stat");
		refresh();
	}

	const struct snapshot *snapshot = refresh_total();

	check_gauges(snapshot, IGPU, expected);
	check_gauges(snapshot, DGPU, expected);
	check_gauges(snapshot, "",
		     (int64_t[GAUGE_KIND_COUNT]){
			     [GAUGE_PACKAGE_POWER] = 25000000, [GAUGE_CPU_LOAD] = PERCENT(30) });
}

TEST(a_missing_file_gives_no_figure_and_a_reason)
{
	tree_card(0, "i915", IGPU);
	tree_write("45000", CARD0 HWMON "temp1_input");

	const struct snapshot *snapshot = refresh();

	assert_int_equal(gauge_read(snapshot, IGPU, GAUGE_FREQUENCY, ""), NOT_MEASURED);
	assert_true(some_note_says(snapshot,
				   "card0 (i915): frequency, power n/a: sysfs has no such file"));
}

TEST(zero_is_a_point_and_a_failed_read_loses_only_itself)
{
	static const char *const readings[] = { "1050", "0",  "",
						"N/A",  "-1", "99999999999999999999",
						"350" };
	const struct snapshot *snapshot = NULL;

	tree_card(0, "i915", IGPU);
	for (size_t i = 0; i < ARRAY_LENGTH(readings); i++) {
		tree_write(readings[i], CARD0 "gt_act_freq_mhz");
		snapshot = refresh();
	}

	const struct gauge_figures *gauge = snapshot_gauge(
		snapshot->gpus[0].gauges, snapshot->gpus[0].gauge_count, GAUGE_FREQUENCY, "");

	assert_int_equal(gauge->point_count, 3);
	assert_int_equal(gauge->points[0].value, 1050);
	assert_int_equal(gauge->points[1].value, 0);
	assert_int_equal(gauge->points[2].value, 350);
}

static int64_t power_at(const char *microjoules)
{
	tree_write(microjoules, CARD0 HWMON "energy1_input");
	return gauge_read(refresh(), DGPU, GAUGE_POWER, "");
}

TEST(energy_that_falls_loses_that_sample)
{
	tree_card(0, "i915", DGPU);
	assert_int_equal(power_at("22543243000000"), NOT_MEASURED);
	assert_int_equal(power_at("22543283000000"), 40000000);
	assert_int_equal(power_at("200000000"), NOT_MEASURED);
	assert_int_equal(power_at("230000000"), 30000000);
	/* After a failed read, the growth is that of two seconds. */
	assert_int_equal(power_at(""), NOT_MEASURED);
	assert_int_equal(power_at("300000000"), 35000000);
	assert_int_equal(gauge_read(refresh_total(), DGPU, GAUGE_POWER, ""), 35000000);
}

/* Reports any opening or reading of the files that would wake the card. */
static int watch_an_amd_card(void)
{
	static const char *const files[] = { CARD1 "device/gpu_busy_percent",
					     CARD1 HWMON "freq1_input", "proc/4000/fdinfo/6" };
	int watcher = inotify_init1(IN_NONBLOCK);

	two_gpus();
	tree_write("0", CARD1 "device/gpu_busy_percent");
	tree_write("500000000", CARD1 HWMON "freq1_input");
	for (size_t i = 0; i < ARRAY_LENGTH(files); i++)
		assert_true(inotify_add_watch(watcher, files[i], IN_OPEN | IN_ACCESS) >= 0);
	return watcher;
}

static bool was_touched(int watcher)
{
	char events[4096];

	return read(watcher, events, sizeof(events)) > 0;
}

TEST(a_suspended_gpu_is_asleep_and_left_alone)
{
	int watcher = watch_an_amd_card();

	for (int round = 0; round < 2; round++) {
		tree_write("suspended", CARD1 "device/power/runtime_status");
		refresh();

		const struct snapshot *snapshot = refresh();

		assert_string_equal(snapshot->gpus[1].device, DGPU);
		assert_true(snapshot->gpus[1].is_asleep);
		assert_int_equal(snapshot->gpus[1].gauge_count, 0);
		assert_false(was_touched(watcher));

		tree_write("active", CARD1 "device/power/runtime_status");
		assert_int_equal(gauge_read(refresh(), DGPU, GAUGE_FREQUENCY, ""), 500);
		assert_true(was_touched(watcher));
	}
	close(watcher);
}

static int longest_rest(int watcher)
{
	int longest = 0;

	for (int second = 0, rest = 0; second < 90; second++) {
		refresh();
		rest = was_touched(watcher) ? 0 : rest + 1;
		longest = rest > longest ? rest : longest;
	}
	return longest;
}

TEST(an_idle_gpu_is_left_alone_long_enough_to_fall_asleep)
{
	int watcher = watch_an_amd_card();

	tree_write("auto", CARD1 "device/power/control");
	tree_write("5000", CARD1 "device/power/autosuspend_delay_ms");
	tree_write("enabled", CARD1 "card1-DP-1/enabled");
	assert_int_equal(longest_rest(watcher), 0);
	tree_write("disabled", CARD1 "card1-DP-1/enabled");
	assert_in_range(longest_rest(watcher), 6, 10);
	tree_write("40", CARD1 "device/gpu_busy_percent");
	longest_rest(watcher);
	assert_int_equal(longest_rest(watcher), 0);
	close(watcher);
}

TEST(a_load_file_that_fails_to_read_gives_way_to_the_clients)
{
	two_gpus();
	tree_write("", CARD1 "device/gpu_busy_percent/any read of a folder fails");
	refresh();
	game_on(1, "amdgpu", 600);
	assert_int_equal(gauge_read(refresh(), DGPU, GAUGE_BUSY, ""), PERCENT(60));
}

TEST(a_raven_stuck_at_full_load_is_believed_only_with_a_rocm_job)
{
	two_gpus();
	tree_write("0x15dd", CARD1 "device/device");
	tree_write("100", CARD1 "device/gpu_busy_percent");
	refresh();
	game_on(1, "amdgpu", 200);
	assert_int_equal(gauge_read(refresh(), DGPU, GAUGE_BUSY, ""), PERCENT(20));
	tree_write("32769", "sys/class/kfd/kfd/proc/5000/pasid");
	game_on(1, "amdgpu", 400);
	assert_int_equal(gauge_read(refresh(), DGPU, GAUGE_BUSY, ""), PERCENT(100));
}

TEST(a_name_has_its_brand_once)
{
	tree_card(1, "amdgpu", DGPU);
	tree_write("0x1002", CARD1 "device/vendor");
	tree_write("0x163f", CARD1 "device/device");
	assert_string_equal(refresh()->gpus[0].name, "AMD Custom GPU 0405");
}

TEST(a_machine_without_a_gpu_says_so)
{
	assert_true(some_note_says(refresh(), "sys/class/drm lists no GPU"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SENSOR_TEST(both_gpus_are_listed_and_the_busy_one_leads),
		SENSOR_TEST(the_user_chooses_by_any_name),
		SENSOR_TEST(amdgpu_gauges_come_in_our_units),
		SENSOR_TEST(i915_and_xe_gauges_come_from_sysfs_without_a_pmu),
		SENSOR_TEST(a_missing_file_gives_no_figure_and_a_reason),
		SENSOR_TEST(zero_is_a_point_and_a_failed_read_loses_only_itself),
		SENSOR_TEST(energy_that_falls_loses_that_sample),
		SENSOR_TEST(a_suspended_gpu_is_asleep_and_left_alone),
		SENSOR_TEST(an_idle_gpu_is_left_alone_long_enough_to_fall_asleep),
		SENSOR_TEST(a_load_file_that_fails_to_read_gives_way_to_the_clients),
		SENSOR_TEST(a_raven_stuck_at_full_load_is_believed_only_with_a_rocm_job),
		SENSOR_TEST(a_name_has_its_brand_once),
		SENSOR_TEST(a_machine_without_a_gpu_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
