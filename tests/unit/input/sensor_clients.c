#include "tests/support/sensor_rig.h"
#include "tests/support/story.h"
#include "tests/support/unit.h"

#include <sys/resource.h>
#include <sys/stat.h>

#define CLIENT(driver) "pos:\t0\ndrm-driver:\t" driver "\ndrm-pdev:\t%s\ndrm-client-id:\t%d\n"

enum { GAME = 4000 };

static void render_ms(int32_t pid, int fd, int card, int id, int ms)
{
	tree_descriptor(
		pid, fd, card,
		CLIENT("i915") "drm-engine-render:\t%d000000 ns\ndrm-resident-system0:\t1 MiB",
		card ? DGPU : IGPU, id, ms);
}

static void one_game(void)
{
	tree_card(0, "i915", IGPU);
	tree_process(GAME, "game");
}

static int64_t render_share(int32_t pid)
{
	return client_share(refresh(), pid, IGPU, "render");
}

TEST(two_descriptors_count_once_and_an_id_belongs_to_its_gpu)
{
	one_game();
	tree_card(1, "i915", DGPU);
	for (int second = 0; second < 2; second++) {
		render_ms(GAME, 5, 0, 7, 1000 + 500 * second);
		render_ms(GAME, 6, 0, 7, 1000 + 500 * second);
		render_ms(GAME, 9, 1, 7, 3000 + 200 * second);

		const struct snapshot *snapshot = refresh();

		assert_int_equal(client_share(snapshot, GAME, IGPU, "render"),
				 second ? PERCENT(50) : NOT_MEASURED);
		assert_int_equal(client_share(snapshot, GAME, DGPU, "render"),
				 second ? PERCENT(20) : NOT_MEASURED);
		assert_int_equal(story_client(snapshot, GAME)->memory_bytes, 2 << 20);
	}
}

TEST(two_clients_of_one_process_add_up)
{
	one_game();
	render_ms(GAME, 5, 0, 7, 0);
	render_ms(GAME, 6, 0, 8, 0);
	refresh();
	render_ms(GAME, 5, 0, 7, 300);
	render_ms(GAME, 6, 0, 8, 100);
	assert_int_equal(render_share(GAME), PERCENT(40));
}

static void share_one_client(int ms, bool with_compositor)
{
	render_ms(1, 40, 0, 7, ms);
	render_ms(600, 20, 0, 7, ms);
	if (with_compositor)
		render_ms(900, 12, 0, 7, ms);
	render_ms(2000, 12, 0, 7, ms);
}

TEST(an_inherited_client_counts_once_for_the_compositor_and_then_for_its_heir)
{
	tree_card(0, "i915", IGPU);
	tree_process(1, "systemd");
	tree_process(600, "systemd-logind");
	tree_process(900, "sway");
	tree_process(2000, "sleep");
	share_one_client(100, true);
	refresh();
	share_one_client(400, true);

	const struct snapshot *snapshot = refresh();

	assert_int_equal(snapshot->client_count, 1);
	assert_int_equal(client_share(snapshot, 900, IGPU, "render"), PERCENT(30));
	assert_int_equal(gauge_read(snapshot, IGPU, GAUGE_BUSY, "render"), PERCENT(30));

	tree_remove("proc/900");
	share_one_client(500, false);
	assert_int_equal(render_share(2000), PERCENT(10));
}

TEST(a_shared_client_goes_to_the_process_that_events_name)
{
	tree_card(0, "i915", IGPU);
	tree_process(50, "launcher");
	tree_process(GAME, "game");
	sensors_notice_client(sensor_rig_sensors(), GAME);
	for (int second = 0; second < 2; second++) {
		render_ms(50, 5, 0, 7, 900 * second);
		render_ms(GAME, 5, 0, 7, 900 * second);
		assert_int_equal(render_share(GAME), second ? PERCENT(90) : NOT_MEASURED);
	}
}

TEST(xe_counts_cycles)
{
	static const char text[] = CLIENT("xe") "drm-cycles-rcs:\t%d\ndrm-total-cycles-rcs:\t%d";

	tree_card(0, "xe", IGPU);
	tree_process(GAME, "game");
	tree_descriptor(GAME, 5, 0, text, IGPU, 3, 1000, 5000);
	refresh();
	tree_descriptor(GAME, 5, 0, text, IGPU, 3, 1000 + 4800000, 5000 + 19200000);

	const struct snapshot *snapshot = refresh();

	assert_int_equal(client_share(snapshot, GAME, IGPU, "rcs"), PERCENT(25));
	assert_int_equal(story_client(snapshot, GAME)->memory_bytes, NOT_MEASURED);
}

static int64_t share_at_cycles(long long cycles, long long total_cycles)
{
	tree_descriptor(GAME, 5, 0,
			CLIENT("xe") "drm-cycles-rcs:\t%lld\ndrm-total-cycles-rcs:\t%lld", IGPU, 3,
			cycles, total_cycles);
	return client_share(refresh(), GAME, IGPU, "rcs");
}

TEST(xes_timestamp_wraps_at_the_cost_of_one_sample)
{
	tree_card(0, "xe", IGPU);
	tree_process(GAME, "game");
	share_at_cycles(0, (1LL << 36) - 19200000 - 5000);
	assert_int_equal(share_at_cycles(4800000, (1LL << 36) - 5000), PERCENT(25));
	share_at_cycles(9600000, 19200000 - 5000);
	assert_int_equal(share_at_cycles(19200000, 2 * 19200000 - 5000), PERCENT(50));
}

TEST(a_counter_that_dips_stays_at_its_highest)
{
	one_game();
	render_ms(GAME, 5, 0, 7, 1000);
	refresh();
	render_ms(GAME, 5, 0, 7, 990);
	assert_int_equal(render_share(GAME), 0);
	render_ms(GAME, 5, 0, 7, 1500);
	assert_int_equal(render_share(GAME), PERCENT(50));
	/* The idle second counts in the whole run too. */
	assert_int_equal(client_share(refresh_total(), GAME, IGPU, "render"), PERCENT(25));
}

TEST(engines_are_never_added_together)
{
	static const char text[] =
		CLIENT("i915") "drm-engine-render:\t%d ns\ndrm-engine-foo:\t%d ns\n"
			       "drm-engine-video:\t%d ns\ndrm-engine-capacity-video:\t2";

	one_game();
	tree_descriptor(GAME, 5, 0, text, IGPU, 7, 0, 0, 0);
	refresh();
	tree_descriptor(GAME, 5, 0, text, IGPU, 7, 600000000, 750000000, 1500000000);

	const struct snapshot *snapshot = refresh();

	assert_int_equal(story_client(snapshot, GAME)->engine_count, 3);
	assert_int_equal(client_share(snapshot, GAME, IGPU, "render"), PERCENT(60));
	assert_int_equal(client_share(snapshot, GAME, IGPU, "foo"), PERCENT(75));
	assert_int_equal(client_share(snapshot, GAME, IGPU, "video"), PERCENT(75));
	assert_int_equal(story_client(snapshot, GAME)->busy_share, PERCENT(75));
	assert_int_equal(gauge_read(snapshot, IGPU, GAUGE_BUSY, ""), PERCENT(75));
}

TEST(an_engine_that_appears_with_its_first_job_started_from_zero)
{
	tree_card(0, "amdgpu", DGPU);
	tree_process(GAME, "game");
	tree_descriptor(GAME, 5, 0, CLIENT("amdgpu") "drm-memory-vram:\t76 KiB", DGPU, 7);
	assert_true(some_note_says(refresh(), "their fdinfo gives none"));
	tree_descriptor(GAME, 5, 0, CLIENT("amdgpu") "drm-engine-gfx:\t100000000 ns", DGPU, 7);

	const struct snapshot *snapshot = refresh();

	assert_int_equal(client_share(snapshot, GAME, DGPU, "gfx"), PERCENT(10));
	assert_false(some_note_says(snapshot, "their fdinfo gives none"));
}

TEST(a_client_off_the_pci_bus_belongs_to_the_gpu_of_its_node)
{
	static const char text[] =
		"drm-driver:\tv3d\r\ndrm-client-id:\t8\r\ndrm-engine-bin: \t%d ns\r";

	tree_card(0, "v3d", "1002000000.v3d");
	tree_process(GAME, "game");
	tree_descriptor(GAME, 5, 0, text, 0);
	refresh();
	tree_descriptor(GAME, 5, 0, text, 200000000);
	assert_int_equal(client_share(refresh(), GAME, "1002000000.v3d", "bin"), PERCENT(20));
}

TEST(a_descriptor_that_is_reused_is_a_new_client)
{
	one_game();
	render_ms(GAME, 5, 0, 7, 100);
	refresh();
	render_ms(GAME, 5, 0, 8, 900);
	assert_int_equal(render_share(GAME), NOT_MEASURED);
	render_ms(GAME, 5, 0, 8, 1000);
	assert_int_equal(render_share(GAME), PERCENT(10));
}

TEST(an_unreadable_fdinfo_leaves_a_row_and_a_reason)
{
	one_game();
	render_ms(GAME, 5, 0, 7, 100);
	tree_remove("proc/4000/fdinfo/5");
	assert_int_equal(mkdir("proc/4000/fdinfo/5", 0755), 0);
	refresh();

	const struct snapshot *snapshot = refresh();

	assert_int_equal(story_client(snapshot, GAME)->busy_share, NOT_MEASURED);
	assert_int_equal(story_client(snapshot, GAME)->memory_bytes, NOT_MEASURED);
	assert_true(
		some_note_says(snapshot, "n/a where fdinfo cannot be read, as with 4000/fdinfo/5"));
}

static int refreshes_until_seen(int32_t pid)
{
	int count = 1;

	while (count < 1000 && !story_client(refresh(), pid))
		count++;
	return count;
}

TEST(new_clients_are_found_soon_and_old_processes_rarely_looked_at)
{
	tree_card(0, "i915", IGPU);
	for (int32_t pid = 100; pid < 200; pid++)
		tree_process(pid, "idle");
	for (int i = 0; i < 300; i++)
		refresh();

	tree_process(GAME, "game");
	render_ms(GAME, 5, 0, 1, 0);
	assert_in_range(refreshes_until_seen(GAME), 1, 2);

	render_ms(110, 5, 0, 2, 0);
	sensors_notice_client(sensor_rig_sensors(), 110);
	assert_int_equal(refreshes_until_seen(110), 1);

	for (int32_t pid = 120; pid < 200; pid++)
		render_ms(pid, 5, 0, pid, 0);
	assert_in_range(refresh()->client_count, 2, 20);
	for (int i = 0; i < 128; i++)
		refresh();
	assert_int_equal(refresh()->client_count, 82);
}

TEST(more_clients_than_we_may_have_descriptors_are_all_read)
{
	enum { CLIENTS = 400 };
	struct rlimit usual;

	one_game();
	getrlimit(RLIMIT_NOFILE, &usual);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 256, usual.rlim_max }), 0);
	for (int second = 0; second < 3; second++) {
		for (int id = 1; id <= CLIENTS; id++)
			render_ms(GAME, id, 0, id, second);
		assert_int_equal(render_share(GAME), second ? PERCENT(40) : NOT_MEASURED);
	}
	setrlimit(RLIMIT_NOFILE, &usual);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SENSOR_TEST(two_descriptors_count_once_and_an_id_belongs_to_its_gpu),
		SENSOR_TEST(two_clients_of_one_process_add_up),
		SENSOR_TEST(
			an_inherited_client_counts_once_for_the_compositor_and_then_for_its_heir),
		SENSOR_TEST(a_shared_client_goes_to_the_process_that_events_name),
		SENSOR_TEST(xe_counts_cycles),
		SENSOR_TEST(xes_timestamp_wraps_at_the_cost_of_one_sample),
		SENSOR_TEST(a_counter_that_dips_stays_at_its_highest),
		SENSOR_TEST(engines_are_never_added_together),
		SENSOR_TEST(an_engine_that_appears_with_its_first_job_started_from_zero),
		SENSOR_TEST(a_client_off_the_pci_bus_belongs_to_the_gpu_of_its_node),
		SENSOR_TEST(a_descriptor_that_is_reused_is_a_new_client),
		SENSOR_TEST(an_unreadable_fdinfo_leaves_a_row_and_a_reason),
		SENSOR_TEST(new_clients_are_found_soon_and_old_processes_rarely_looked_at),
		SENSOR_TEST(more_clients_than_we_may_have_descriptors_are_all_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
