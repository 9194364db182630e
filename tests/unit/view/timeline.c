#include "tests/support/unit.h"

#include "overlay/view/timeline/timeline.h"
#include "tests/support/odd_snapshot.h"
#include "tests/support/pixels.h"
#include "tests/support/story.h"

#include "common/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct task game = { 10, 10 }, encoder = { 20, 20 };

/* Where the plot lies in the picture. */
enum { PLOT_LEFT = 384, PLOT_WIDTH = 1506 };

struct drawing {
	struct timeline *timeline;
	struct account *account;
	cairo_surface_t *surface;
	struct tracks *tracks;
};

static struct drawing begin(struct account_options options)
{
	struct timeline *timeline = timeline_create(!options.from_ns && !options.to_ns);

	options.observer = timeline_observer(timeline);
	return (struct drawing){ timeline, .account = story_begin(options) };
}

static const struct snapshot *draw(struct drawing *drawing, int64_t end_us)
{
	struct error error;

	story_put(drawing->account, end_us, game, (struct event){ .kind = EVENT_TICK });
	account_flush(drawing->account);

	const struct snapshot *total = story_total(drawing->account);

	drawing->surface = timeline_draw(drawing->timeline, total, "a\033\xff.data", &error);
	assert_non_null(drawing->surface);
	drawing->tracks = tracks_create(drawing->timeline, total);
	return total;
}

static void end(struct drawing *drawing)
{
	tracks_destroy(drawing->tracks);
	cairo_surface_destroy(drawing->surface);
	story_end(drawing->account);
	timeline_destroy(drawing->timeline);
}

/* In the plot and under the legend, down to `height`. */
static cairo_rectangle_int_t find_ink(const struct drawing *drawing, enum ink ink, int height)
{
	return find_colour_in(drawing->surface, ink_pixel(ink, 1),
			      (cairo_rectangle_int_t){ PLOT_LEFT, 140, PLOT_WIDTH, height });
}

static void assert_spans(cairo_rectangle_int_t box, double from, double to)
{
	assert_in_range(box.x, PLOT_LEFT + from * PLOT_WIDTH - 2,
			PLOT_LEFT + from * PLOT_WIDTH + 2);
	assert_in_range(box.x + box.width, PLOT_LEFT + to * PLOT_WIDTH - 2,
			PLOT_LEFT + to * PLOT_WIDTH + 2);
}

static enum ink ink_of_task(const struct drawing *drawing, const struct snapshot *total,
			    struct task task)
{
	return tracks_ink(drawing->tracks, story_client(total, task.pid)->label.id);
}

static void run_request(struct account *account, int64_t from_us, int64_t to_us, struct task task)
{
	uint64_t key = request_key((uint64_t)task.pid, (uint64_t)from_us);

	story_request(account, from_us, task, EVENT_SUBMIT, key);
	story_request(account, from_us, task, EVENT_START, key);
	story_request(account, to_us, task, EVENT_FINISH, key);
}

TEST(requests_lie_at_their_times_in_their_clients_colours)
{
	struct drawing drawing = begin((struct account_options){ 0 });

	run_request(drawing.account, 100000, 300000, game);
	run_request(drawing.account, 500000, 900000, encoder);

	const struct snapshot *total = draw(&drawing, 1000000);

	assert_int_equal(drawing.tracks->count, 1);
	assert_string_equal(phrase_text(&drawing.tracks->items[0].detail, 0), "2 requests");
	assert_spans(find_ink(&drawing, ink_of_task(&drawing, total, game), 80), 0.1, 0.3);
	assert_spans(find_ink(&drawing, ink_of_task(&drawing, total, encoder), 80), 0.5, 0.9);
	end(&drawing);
}

TEST(a_request_without_a_start_is_not_drawn_as_running)
{
	struct drawing drawing = begin((struct account_options){ 0 });

	story_request(drawing.account, 250000, game, EVENT_SUBMIT, 1);
	story_request(drawing.account, 750000, game, EVENT_FINISH, 1);

	const struct snapshot *total = draw(&drawing, 1000000);

	assert_string_equal(phrase_text(&drawing.tracks->items[0].detail, 0),
			    "1 request · starts not recorded");
	assert_spans(find_ink(&drawing, ink_of_task(&drawing, total, game), 80), 0.25, 0.25);
	end(&drawing);
}

TEST(one_short_stall_shows_in_an_hour)
{
	struct drawing drawing = begin((struct account_options){ 0 });

	for (int64_t second = 0; second < 3600; second++)
		story_wait(drawing.account, second * 1000000, game, second == 2700 ? 20000 : 1000);
	draw(&drawing, 3600000000);

	cairo_rectangle_int_t mark = find_ink(&drawing, INK_WARNING, 70);

	mark.x += mark.width / 2;
	mark.width = 0;
	assert_spans(mark, 0.75, 0.75);
	end(&drawing);
}

TEST(a_short_range_is_drawn_finely_though_a_wait_began_long_before)
{
	struct drawing drawing =
		begin((struct account_options){ .from_ns = MS(60000), .to_ns = MS(60010) });

	story_wait(drawing.account, 0, game, 60002500);
	story_wait(drawing.account, 60005000, encoder, 1000);

	const struct snapshot *total = draw(&drawing, 70000000);

	assert_spans(find_ink(&drawing, ink_of_task(&drawing, total, game), 110), 0, 0.25);
	assert_spans(find_ink(&drawing, ink_of_task(&drawing, total, encoder), 110), 0.5, 0.6);
	end(&drawing);
}

TEST(vblanks_and_losses_have_tracks)
{
	struct drawing drawing = begin((struct account_options){ 0 });

	story_put(drawing.account, 250000, game, (struct event){ .kind = EVENT_VBLANK });
	story_put(drawing.account, 450000, game, (struct event){ .kind = EVENT_VBLANK });
	story_put(drawing.account, 550000, game, (struct event){ .kind = EVENT_LOSS, .lost = 5 });
	draw(&drawing, 1000000);
	assert_int_equal(drawing.tracks->count, 2);
	assert_spans(find_ink(&drawing, INK_DIM, 30), 0.25, 0.45);
	assert_spans(find_ink(&drawing, INK_WARNING, 100), 0.55, 0.55);
	end(&drawing);
}

TEST(an_empty_recording_gives_a_picture)
{
	struct drawing drawing = begin((struct account_options){ 0 });

	draw(&drawing, 0);
	assert_int_equal(drawing.tracks->count, 0);
	assert_int_equal(pixel_of(drawing.surface, 0, 0), ink_pixel(INK_BACKGROUND, 1));
	end(&drawing);
}

TEST(many_threads_share_bounded_activities_and_a_late_game_keeps_its_track)
{
	struct drawing drawing = begin((struct account_options){ 0 });
	int64_t waits = 0, drawn = 0;
	uint64_t seed = 3;

	for (int32_t i = 0; i < 3000; i++) {
		struct task task = { 100 + i, 100 + i };

		story_name(drawing.account, i * INT64_C(2000), task, odd_text(&seed));
		story_wait(drawing.account, i * INT64_C(2000), task, 900);
		if (i >= 2000)
			story_wait(drawing.account, i * INT64_C(2000) + 1000, game, 800);
		waits += 1 + (i >= 2000);
	}
	draw(&drawing, 6000000);
	assert_in_range(drawing.timeline->activities.by_key.count, 1, ACTIVITY_LIMIT + 1);
	assert_int_equal(drawing.tracks->count, THREAD_TRACK_LIMIT);
	assert_int_equal(drawing.tracks->items[0].activities[0]->key.track, game.tid);
	assert_int_equal(drawing.tracks->items[0].activities[0]->spans, 1000);
	for (size_t i = 0; i < drawing.tracks->count; i++)
		for (size_t k = 0; k < drawing.tracks->items[i].activity_count; k++)
			drawn += drawing.tracks->items[i].activities[k]->spans;
	assert_int_equal(drawn, waits);
	end(&drawing);
}

TEST(binning_keeps_all_the_time_at_any_length_and_in_any_order)
{
	for (uint64_t round = 1; round <= 60; round += 3) {
		struct activities activities = { 0 };
		uint64_t seed = round;
		int64_t length_ns = INT64_C(1) << (round + 1);
		double added = 0, sampled = 0, column_ns = (double)length_ns / 10;
		struct activity *activity;

		activities_begin_at(&activities, 0);
		for (int i = 0; i < 500; i++) {
			int64_t start_ns = random_between(&seed, 0, length_ns / 1000 * i);
			int64_t span_ns = random_between(&seed, 0, length_ns / 4);

			activity = activities_get(
				&activities,
				(struct activity_key){ ACTIVITY_WAITS, (uint32_t)i, 1 });
			activities_add_span(&activities, activity, start_ns, start_ns + span_ns);
			added += (double)span_ns;
		}
		for (size_t cursor = 0; (activity = activities_next(&activities, &cursor));)
			for (int x = 0; x < 10; x++)
				sampled += column_ns * activities_sample(&activities, activity, 0,
									 x * column_ns,
									 (x + 1) * column_ns)
							       .value;
		assert_true(added > 0 && fabs(sampled / added - 1) < 1e-4);
		activities_finish(&activities);
	}
}

TEST(a_hang_at_the_end_is_drawn)
{
	struct drawing drawing = begin((struct account_options){ 0 });

	story_wait_begin(drawing.account, 600000, game, WAIT_LAYER_DRIVER, 1);

	const struct snapshot *total = draw(&drawing, 1000000);

	assert_spans(find_ink(&drawing, ink_of_task(&drawing, total, game), 60), 0.6, 1);
	end(&drawing);
}

static void run_between(const struct drawing *drawing, struct task task, uint64_t key,
			int64_t from_us, int64_t to_us)
{
	story_request(drawing->account, from_us, task, EVENT_SUBMIT, key);
	story_request(drawing->account, from_us, task, EVENT_START, key);
	story_request(drawing->account, to_us, task, EVENT_FINISH, key);
}

TEST(the_picture_begins_where_every_cpu_was_recorded_unless_a_range_is_given)
{
	for (int has_range = 0; has_range <= 1; has_range++) {
		struct drawing drawing =
			begin((struct account_options){ .to_ns = has_range ? MS(1000000) : 0 });

		run_between(&drawing, game, request_key(1, 1), 0, 450000000);
		story_put(drawing.account, 999000000, game,
			  (struct event){ .kind = EVENT_ALL_CPUS });
		run_between(&drawing, game, request_key(1, 2), 999200000, 999300000);

		const struct snapshot *total = draw(&drawing, 1000000000);

		assert_spans(find_ink(&drawing, ink_of_task(&drawing, total, game), 60),
			     has_range ? 1 : 0.2, has_range ? 1 : 0.3);
		assert_int_equal(drawing.tracks->items[0].marks, has_range ? 2 : 1);
		end(&drawing);
	}
}

TEST(a_request_that_runs_through_the_whole_range_fills_it)
{
	struct drawing drawing =
		begin((struct account_options){ .from_ns = MS(100), .to_ns = MS(200) });

	run_between(&drawing, game, request_key(1, 1), 0, 1000);
	run_between(&drawing, game, request_key(1, 2), 50000, 900000);
	draw(&drawing, 1000000);
	assert_int_equal(drawing.tracks->legend[0].pid, game.pid);
	assert_spans(find_ink(&drawing, ink_of_colour(drawing.tracks->legend[0].colour), 40), 0, 1);
	end(&drawing);
}

/* Returns the picture's height, which grows by a row for each text that overlaps another. */
static int draw_markers(int count)
{
	struct drawing drawing = begin((struct account_options){ 0 });

	for (int i = 0; i < count; i++)
		story_put(drawing.account, 250000 + i, game,
			  (struct event){ .kind = EVENT_MARKER, .marker = "flush \033\xff" });
	draw(&drawing, 1000000);
	assert_int_equal(drawing.tracks->count, 1);
	assert_int_equal(drawing.tracks->items[0].marks, count);
	assert_in_range(find_ink(&drawing, INK_DIM, 20).x, PLOT_LEFT + PLOT_WIDTH / 4 - 2,
			PLOT_LEFT + PLOT_WIDTH / 4 + 2);

	int height = cairo_image_surface_get_height(drawing.surface);

	end(&drawing);
	return height;
}

TEST(markers_are_ticks_with_their_texts_while_they_are_few)
{
	assert_true(draw_markers(5) > draw_markers(2));
	assert_true(draw_markers(MARKER_TEXT_LIMIT + 1) < draw_markers(2));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(requests_lie_at_their_times_in_their_clients_colours),
		cmocka_unit_test(a_request_without_a_start_is_not_drawn_as_running),
		cmocka_unit_test(one_short_stall_shows_in_an_hour),
		cmocka_unit_test(a_short_range_is_drawn_finely_though_a_wait_began_long_before),
		cmocka_unit_test(vblanks_and_losses_have_tracks),
		cmocka_unit_test(an_empty_recording_gives_a_picture),
		cmocka_unit_test(
			many_threads_share_bounded_activities_and_a_late_game_keeps_its_track),
		cmocka_unit_test(binning_keeps_all_the_time_at_any_length_and_in_any_order),
		cmocka_unit_test(a_hang_at_the_end_is_drawn),
		cmocka_unit_test(
			the_picture_begins_where_every_cpu_was_recorded_unless_a_range_is_given),
		cmocka_unit_test(a_request_that_runs_through_the_whole_range_fills_it),
		cmocka_unit_test(markers_are_ticks_with_their_texts_while_they_are_few),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
