/* Which of a process's presents make frames. */
#include "tests/support/unit.h"

#include "overlay/input/frames/game.h"

#include <string.h>

#define AT(ms) (1000 * NS_PER_S + (ms)*NS_PER_MS)

struct scene {
	struct game game;
	struct record_sink records;
	struct frame_sink sink;
	int64_t frames, total_ns, longest_ns, last_ns, last_time_ns;
};

static void put(void *context, const struct record *record)
{
	struct scene *scene = context;

	memcpy(&scene->last_ns,
	       (const char *)record->data + record_format_field(record->format, "frame_ns")->offset,
	       sizeof(scene->last_ns));
	assert_true(scene->last_ns > 0 && record->time_ns >= scene->last_time_ns);
	scene->last_time_ns = record->time_ns;
	scene->total_ns += scene->last_ns;
	scene->longest_ns = max_i64(scene->longest_ns, scene->last_ns);
	scene->frames++;
}

static void begin(struct scene *scene)
{
	*scene = (struct scene){ .game = { .pid = 7, .is_chosen = true },
				 .records = { put, scene },
				 .sink = { .records = &scene->records } };
}

static void end(struct scene *scene, int64_t frames, int64_t longest_ms)
{
	game_flush(&scene->game, &scene->sink);
	assert_int_equal(scene->frames, frames);
	assert_int_equal(scene->longest_ns, longest_ms * NS_PER_MS);
	game_finish(&scene->game);
}

static void present(struct scene *scene, enum frame_source source, uint32_t id,
		    struct surface surface, int64_t ms)
{
	game_put(&scene->game, &(struct present){ { AT(ms), AT(ms) }, source, 7, 8, id }, surface,
		 &scene->sink);
}

static void play(struct scene *scene, int64_t from_ms, int64_t to_ms, int64_t step_ms)
{
	for (int64_t ms = from_ms; ms <= to_ms; ms += step_ms)
		present(scene, FRAME_SOURCE_X_PRESENT, 1, (struct surface){ .area = 100 }, ms);
	game_flush(&scene->game, &scene->sink);
}

TEST(a_frame_that_three_sources_see_counts_once_and_the_next_best_takes_over)
{
	struct surface window = { .area = 100 };
	struct scene scene;

	begin(&scene);
	for (int64_t ms = 0; ms <= 3000; ms += 10) {
		if (ms <= 1000)
			present(&scene, FRAME_SOURCE_X_CALL, 1, window, ms);
		present(&scene, FRAME_SOURCE_X_DAMAGE, 1, window, ms + 1);
		present(&scene, FRAME_SOURCE_X_PRESENT, 1, window, ms + 2);
	}
	assert_int_equal(scene.game.leader->source, FRAME_SOURCE_X_PRESENT);
	end(&scene, 200, 10);
}

TEST(a_freeze_is_one_frame_though_a_worse_source_sees_its_end_first)
{
	struct surface window = { .area = 100 };
	struct scene scene;

	begin(&scene);
	for (int64_t ms = 10; ms <= 4000; ms += ms == 500 ? 3000 : 10) {
		present(&scene, FRAME_SOURCE_X_PRESENT, 1, window, ms - 3);
		present(&scene, FRAME_SOURCE_X_CALL, 1, window, ms);
	}
	end(&scene, 100, 3000);
}

TEST(the_window_that_is_played_in_counts_and_else_the_largest)
{
	for (int64_t small_is_focused = 0; small_is_focused <= 1; small_is_focused++) {
		struct scene scene;

		begin(&scene);
		for (int64_t ms = 0; ms <= 1000; ms += 10) {
			if (ms % 50 == 0)
				present(&scene, FRAME_SOURCE_X_PRESENT, 2,
					(struct surface){ .area = 900 }, ms);
			present(&scene, FRAME_SOURCE_X_PRESENT, 1,
				(struct surface){ .area = 100, .focused_ns = small_is_focused },
				ms);
		}
		end(&scene, small_is_focused ? 100 : 20, small_is_focused ? 10 : 50);
	}
}

TEST(a_cursor_does_not_stand_in_for_a_frozen_game_but_a_new_surface_does)
{
	struct surface unknown = { 0 };
	struct scene scene;

	begin(&scene);
	for (int64_t ms = 0; ms <= 8000; ms += 10) {
		if (ms <= 3000 || (ms >= 5000 && ms <= 6000))
			present(&scene, FRAME_SOURCE_WAYLAND_CALL, 1, unknown, ms);
		if (ms > 6000)
			present(&scene, FRAME_SOURCE_WAYLAND_CALL, 3, unknown, ms);
		if (ms % 40 == 0)
			present(&scene, FRAME_SOURCE_WAYLAND_CALL, 2, unknown, ms + 1);
	}
	end(&scene, 300 + 1 + 100 + 100, 2000);
}

TEST(a_pause_or_a_slowed_game_in_the_background_is_no_frame_but_its_pace_is)
{
	struct scene scene;

	begin(&scene);
	play(&scene, 0, 1000, 10);
	scene.game.background = (struct period){ AT(1005), AT(6995) };
	play(&scene, 1010, 2000, 10);
	assert_false(game_is_in_frame(&scene.game, (struct surface){ 0 }, AT(2500), &scene.sink));
	play(&scene, 5000, 6900, 100);
	play(&scene, 7000, 8000, 10);
	assert_true(game_is_in_frame(&scene.game, (struct surface){ 0 }, AT(9000), &scene.sink));
	end(&scene, 300, 10);
}

TEST(a_game_that_never_had_the_focus_keeps_its_hitches)
{
	struct scene scene;

	begin(&scene);
	scene.game.background = (struct period){ 0, INT64_MAX };
	play(&scene, 0, 100, 10);
	play(&scene, 300, 400, 10);
	play(&scene, 3400, 3500, 10);
	end(&scene, 31, 200);
}

TEST(a_browser_that_rests_has_no_long_frame)
{
	struct scene scene;

	begin(&scene);
	scene.game.kind = program_kind_of_name("firefox-esr");
	play(&scene, 0, 100, 10);
	play(&scene, 3400, 3500, 10);
	end(&scene, 20, 10);
}

TEST(a_window_with_damage_now_and_then_is_no_game)
{
	struct scene scene;

	begin(&scene);
	scene.game.is_chosen = false;
	for (int64_t ms = 0; ms <= 20000; ms += 500)
		present(&scene, FRAME_SOURCE_X_DAMAGE, 1, (struct surface){ .area = 100 }, ms);
	end(&scene, 0, 0);
}

TEST(lost_calls_make_no_long_frame)
{
	struct scene scene;

	begin(&scene);
	scene.sink.loss = (struct period){ AT(500), AT(900) };
	for (int64_t ms = 0; ms <= 1000; ms += ms == 600 ? 200 : 10) {
		present(&scene, FRAME_SOURCE_X_CALL, 1, (struct surface){ 0 }, ms);
		game_flush(&scene.game, &scene.sink);
	}
	end(&scene, 80, 10);
}

TEST(a_frame_that_is_read_late_keeps_its_length)
{
	struct scene scene;

	begin(&scene);
	scene.sink.earliest_ns = AT(500);
	play(&scene, 100, 130, 30);
	assert_int_equal(scene.last_time_ns, AT(500));
	end(&scene, 1, 30);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_frame_that_three_sources_see_counts_once_and_the_next_best_takes_over),
		cmocka_unit_test(a_freeze_is_one_frame_though_a_worse_source_sees_its_end_first),
		cmocka_unit_test(the_window_that_is_played_in_counts_and_else_the_largest),
		cmocka_unit_test(
			a_cursor_does_not_stand_in_for_a_frozen_game_but_a_new_surface_does),
		cmocka_unit_test(
			a_pause_or_a_slowed_game_in_the_background_is_no_frame_but_its_pace_is),
		cmocka_unit_test(a_game_that_never_had_the_focus_keeps_its_hitches),
		cmocka_unit_test(a_browser_that_rests_has_no_long_frame),
		cmocka_unit_test(a_window_with_damage_now_and_then_is_no_game),
		cmocka_unit_test(lost_calls_make_no_long_frame),
		cmocka_unit_test(a_frame_that_is_read_late_keeps_its_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
