/* NVIDIA's GPUs, through a stand-in for its library. */
#include "tests/libraries/nvml.h"
#include "tests/support/sensor_rig.h"
#include "tests/support/unit.h"

#include "common/attribute.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CARD1 "sys/class/drm/card1/"
#define MIB(count) ((int64_t)(count) << 20)

enum { GAME = 4000, RECORDER = 4100 };

static char *program;
static struct nvml_stand_in *gpu;

static void find_running_thread(void *is_running, const char *tid)
{
	char text[512];

	if (number_in_name(tid, "") > 0 && number_in_name(tid, "") != getpid() &&
	    attribute_text(AT_FDCWD, path_of("/proc/self/task/%s/stat", tid).text, text,
			   sizeof(text)))
		*(bool *)is_running |= strrchr(text, ')')[2] != 'S';
}

/* A refresh, once the sensors' thread has done what the last one asked for. */
static const struct snapshot *refresh_and_settle(void)
{
	const struct snapshot *snapshot = refresh();

	for (bool is_running = true; is_running; usleep(100)) {
		is_running = false;
		folder_visit(AT_FDCWD, "/proc/self/task", "", find_running_thread, &is_running);
	}
	return snapshot;
}

static const struct snapshot *after_refreshes(int count)
{
	while (--count)
		refresh_and_settle();
	return refresh_and_settle();
}

/* Once it is loaded, the sensors find it under its name, as they would the real one. */
static void laptop(void)
{
	void *library = dlopen(
		path_of("%.*s" NVML_LIBRARY, (int)(basename(program) - program), program).text,
		RTLD_NOW);

	assert_non_null(library);
	gpu = dlsym(library, "nvml_stand_in");
	*gpu = (struct nvml_stand_in){
		.load_percent = 97,
		.processes = { { GAME, MIB(2048), 91, 0 }, { RECORDER, MIB(300), 4, 35 } },
		.process_count = 2,
	};
	tree_card(0, "i915", IGPU);
	tree_card(1, "nvidia", DGPU);
	tree_process(GAME, "game");
	tree_descriptor(GAME, 5, 0,
			"drm-driver: i915\ndrm-pdev: " IGPU "\ndrm-client-id: 1\n"
			"drm-engine-render: 0 ns\ndrm-resident-system0: 2 MiB");
}

static int64_t memory_of(const struct snapshot *snapshot, int32_t pid)
{
	for (size_t i = 0; i < snapshot->client_count; i++) {
		if (snapshot->clients[i].label.pid == pid)
			return snapshot->clients[i].memory_bytes;
	}
	return NOT_MEASURED;
}

/* It must be first, since the library stays loaded. */
TEST(without_the_library_a_note_says_so)
{
	if (dlopen(NVML_LIBRARY, RTLD_LAZY))
		skip();
	tree_card(1, "nvidia", DGPU);

	const struct snapshot *snapshot = after_refreshes(2);

	assert_true(some_note_says(snapshot, "card1 (nvidia): its load is n/a: " NVML_LIBRARY));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_BUSY, ""), NOT_MEASURED);
}

TEST(its_figures_fill_the_same_rows_as_any_gpus)
{
	laptop();

	const struct snapshot *snapshot = after_refreshes(3);

	assert_string_equal(snapshot->gpus[0].name, "NVIDIA GeForce RTX 4070");
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_BUSY, ""), PERCENT(97));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_BUSY, "enc"), PERCENT(35));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_VRAM_USED, ""), MIB(3072));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_VRAM_TOTAL, ""), MIB(12288));
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_TEMPERATURE, ""), 64000);
	assert_int_equal(client_share(snapshot, GAME, DGPU, "graphics"), PERCENT(91));
	assert_int_equal(client_share(snapshot, RECORDER, DGPU, "enc"), PERCENT(35));
	assert_int_equal(memory_of(snapshot, GAME), MIB(2048 + 2));
	assert_int_equal(memory_of(snapshot, RECORDER), MIB(300));
}

TEST(clock_and_power_are_read_only_while_shown)
{
	laptop();
	after_refreshes(3);
	assert_int_equal(gpu->costly_calls, 0);
	sensors_set_shown(sensor_rig_sensors(), 1U << GAUGE_FREQUENCY | 1U << GAUGE_POWER);

	const struct snapshot *snapshot = after_refreshes(2);

	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_FREQUENCY, ""), 2475);
	assert_int_equal(gauge_read(snapshot, DGPU, GAUGE_POWER, ""), 180500000);
	sensors_set_shown(sensor_rig_sensors(), 0);
	gpu->costly_calls = 0;
	after_refreshes(3);
	assert_int_equal(gpu->costly_calls, 0);
}

TEST(no_sample_means_idle_only_on_an_idle_gpu)
{
	laptop();
	after_refreshes(3);
	gpu->is_between_samples = true;
	assert_int_equal(client_share(after_refreshes(2), GAME, DGPU, "graphics"), NOT_MEASURED);
	gpu->load_percent = 0;
	assert_int_equal(client_share(after_refreshes(2), GAME, DGPU, "graphics"), 0);
}

TEST(long_lists_and_impossible_figures_do_no_harm)
{
	laptop();
	for (; gpu->process_count < ARRAY_LENGTH(gpu->processes); gpu->process_count++)
		gpu->processes[gpu->process_count] =
			(struct stand_in_process){ 5000 + gpu->process_count, UINT64_MAX, 4000000,
						   0 };

	const struct snapshot *snapshot = after_refreshes(3);

	assert_int_equal(client_share(snapshot, GAME, DGPU, "graphics"), PERCENT(91));
	assert_int_equal(client_share(snapshot, 5063, DGPU, "graphics"), 0);
	assert_int_equal(memory_of(snapshot, 5063), NOT_MEASURED);
}

TEST(a_sleeping_gpu_is_never_asked)
{
	laptop();
	tree_write("suspended", CARD1 "device/power/runtime_status");
	after_refreshes(20);
	assert_int_equal(gpu->calls, 0);
	tree_write("active", CARD1 "device/power/runtime_status");
	assert_int_equal(gauge_read(after_refreshes(2), DGPU, GAUGE_BUSY, ""), PERCENT(97));
}

TEST(an_idle_gpu_is_let_go_until_a_game_starts)
{
	laptop();
	tree_write("auto", CARD1 "device/power/control");
	after_refreshes(10);
	assert_int_equal(gpu->users, 1);
	gpu->load_percent = 0;
	gpu->process_count = 0;
	after_refreshes(8);
	gpu->calls = 0;
	after_refreshes(15);
	assert_int_equal(gpu->users, 0);
	assert_int_equal(gpu->calls, 0);
	gpu->load_percent = 50;
	sensors_notice_client(sensor_rig_sensors(), 4200);
	assert_int_equal(gauge_read(after_refreshes(2), DGPU, GAUGE_BUSY, ""), PERCENT(50));
}

TEST(a_call_that_hangs_delays_no_refresh)
{
	laptop();
	after_refreshes(3);
	gpu->is_hung = true;
	refresh();
	while (!gpu->has_hung)
		usleep(100);
	for (int i = 0; i < 5; i++)
		assert_int_equal(gauge_read(refresh(), DGPU, GAUGE_BUSY, ""), NOT_MEASURED);
	gpu->is_hung = false;
}

TEST(a_refusal_is_quoted_and_tried_again)
{
	laptop();
	gpu->init_result = STAND_IN_MISMATCH;
	assert_true(some_note_says(after_refreshes(5), "Driver/library version mismatch"));
	assert_int_equal(gpu->calls, 1);
	gpu->init_result = 0;
	assert_false(some_note_says(after_refreshes(10), "NVML"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SENSOR_TEST(without_the_library_a_note_says_so),
		SENSOR_TEST(its_figures_fill_the_same_rows_as_any_gpus),
		SENSOR_TEST(clock_and_power_are_read_only_while_shown),
		SENSOR_TEST(no_sample_means_idle_only_on_an_idle_gpu),
		SENSOR_TEST(long_lists_and_impossible_figures_do_no_harm),
		SENSOR_TEST(a_sleeping_gpu_is_never_asked),
		SENSOR_TEST(an_idle_gpu_is_let_go_until_a_game_starts),
		SENSOR_TEST(a_call_that_hangs_delays_no_refresh),
		SENSOR_TEST(a_refusal_is_quoted_and_tried_again),
	};

	program = realpath("/proc/self/exe", NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
