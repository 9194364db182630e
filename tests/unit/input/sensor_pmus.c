/* The arithmetic of each PMU's events, with a pipe in the place of the group's first descriptor. */
#include "tests/support/sensor_rig.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { EVENT_LIMIT = 12 };

struct event_growth {
	const char *name; /* NULL after the last */
	uint64_t growth;  /* in half a second */
};

static const struct snapshot *count(const char *pmu, const struct event_growth *events)
{
	struct sensor_grants grants = { 0 };
	uint64_t before[2 + EVENT_LIMIT] = { 0, 7 * NS_PER_S },
			    after[2 + EVENT_LIMIT] = { 0, 7500 * NS_PER_MS };
	struct error error;
	int ends[2];

	assert_int_equal(pipe2(ends, O_DIRECT | O_NONBLOCK), 0);
	tree_write("30", PMUS "/%s/type", pmu);
	for (; events[grants.count].name; grants.count++) {
		struct sensor_grant *grant = &grants.items[grants.count];

		grant->fd = grants.count ? dup(ends[0]) : ends[0];
		snprintf(grant->source, sizeof(grant->source), "%s", pmu);
		snprintf(grant->event, sizeof(grant->event), "%s", events[grants.count].name);
		before[2 + grants.count] = UINT64_C(1) << 50;
		after[2 + grants.count] = (UINT64_C(1) << 50) + events[grants.count].growth;
	}

	size_t size = (2 + grants.count) * sizeof(uint64_t);

	before[0] = after[0] = grants.count;
	assert_int_equal(write(ends[1], before, size), size);
	assert_int_equal(write(ends[1], after, size), size);
	close(ends[1]);
	assert_true(sensor_rig_open((struct sensors_options){ .grants = &grants }, &error));
	refresh();
	return refresh();
}

TEST(i915_counts_nanoseconds_and_megahertz_seconds)
{
	tree_card(1, "i915", DGPU);
	tree_write("300", "sys/class/drm/card1/gt_act_freq_mhz");

	const struct snapshot *snapshot = count(
		"i915_0000_03_00.0", (struct event_growth[]){ { "rcs0-busy", 400 * NS_PER_MS },
							      { "rcs0-wait", 50 * NS_PER_MS },
							      { "rcs0-sema", 5 * NS_PER_MS },
							      { "vcs1-busy", 100 * NS_PER_MS },
							      { "vecs0-busy", -UINT64_C(5) },
							      { "actual-frequency", 600 },
							      { "requested-frequency-gt0", 650 },
							      { "rc6-residency", 25 * NS_PER_MS },
							      { "interrupts", 1500 },
							      { 0 } });

	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_BUSY, "render"), PERCENT(80));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_WAIT, "render"), PERCENT(10));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_SEMAPHORE, "render"), PERCENT(1));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_BUSY, "video1"), PERCENT(20));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_BUSY, "video-enhance"), NOT_MEASURED);
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_BUSY, ""), PERCENT(80));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_FREQUENCY, ""), 1200);
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_REQUESTED_FREQUENCY, ""), 1300);
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_RC6, ""), PERCENT(5));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_INTERRUPTS, ""), 3000);
	/* The PMU gives no more, so sysfs takes over. */
	assert_int_equal(gauge_read(refresh(), DGPU, GAUGE_FREQUENCY, ""), 300);
}

TEST(xe_counts_ticks_and_adds_a_frequency_at_each_read)
{
	tree_card(0, "xe", IGPU);

	const struct snapshot *snapshot = count(
		"xe_0000_00_02.0", (struct event_growth[]){ { "gt-c6-residency", 100 },
							    { "gt-actual-frequency", 1950 },
							    { "gt-requested-frequency", 2000 },
							    { "rcs0-active-ticks", 4800000 },
							    { "rcs0-total-ticks", 19200000 },
							    { 0 } });

	assert_int_equal(gauge_read(snapshot, IGPU, GAUGE_RC6, ""), PERCENT(20));
	assert_int_equal(gauge_read(snapshot, IGPU, GAUGE_FREQUENCY, ""), 1950);
	assert_int_equal(gauge_read(snapshot, IGPU, GAUGE_REQUESTED_FREQUENCY, ""), 2000);
	assert_int_equal(gauge_read(snapshot, IGPU, GAUGE_BUSY, "rcs"), PERCENT(25));
}

TEST(rapl_measures_the_integrated_gpu_in_units_of_its_scale)
{
	tree_card(0, "i915", IGPU);
	tree_card(1, "amdgpu", DGPU);
	tree_write("2.3283064365386962890625e-10", PMUS "/power/events/energy-pkg.scale");
	tree_write("2.3283064365386962890625e-10", PMUS "/power/events/energy-gpu.scale");

	const struct snapshot *snapshot =
		count("power", (struct event_growth[]){ { "energy-pkg", UINT64_C(14) << 32 },
							{ "energy-gpu", UINT64_C(3) << 32 },
							{ 0 } });

	assert_int_equal(gauge_read(snapshot, "", GAUGE_PACKAGE_POWER, ""), 28000000);
	assert_int_equal(gauge_read(snapshot, IGPU, GAUGE_POWER, ""), 6000000);
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_POWER, ""), NOT_MEASURED);
}

TEST(the_capture_process_has_the_last_word_on_why_a_pmu_is_closed)
{
	struct sensor_grants grants = { 1, { { .source = "i915", .fd = -EMFILE } } };
	struct error error;

	tree_card(0, "i915", IGPU);
	tree_write("30", PMUS "/i915/type");
	assert_true(sensor_rig_open((struct sensors_options){ .grants = &grants }, &error));
	assert_true(some_note_says(refresh(), "perf_event_open: Too many open files"));
}

TEST(xe_events_stay_closed_where_they_would_keep_the_gpu_awake)
{
	tree_card(0, "xe", DGPU);
	tree_write("auto", "sys/class/drm/card0/device/power/control");
	tree_write("30", PMUS "/xe_0000_03_00.0/type");
	assert_true(some_note_says(refresh(), "would keep it from sleeping"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SENSOR_TEST(i915_counts_nanoseconds_and_megahertz_seconds),
		SENSOR_TEST(xe_counts_ticks_and_adds_a_frequency_at_each_read),
		SENSOR_TEST(rapl_measures_the_integrated_gpu_in_units_of_its_scale),
		SENSOR_TEST(the_capture_process_has_the_last_word_on_why_a_pmu_is_closed),
		SENSOR_TEST(xe_events_stay_closed_where_they_would_keep_the_gpu_awake),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
