#include "tests/support/unit.h"

#include "overlay/cli/options/panel_values.h"
#include "overlay/view/draw/palette.h"
#include "tests/support/demo_run.h"
#include "tests/support/odd_snapshot.h"
#include "tests/support/pixels.h"
#include "tests/support/story.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct task game = { 10, 10 };
static const struct panel_view full = { true, SECTIONS_DEFAULT, .hints = "F6 hide" };
static const struct panel_view compact = { false, SECTIONS_DEFAULT, .hints = NULL };
static const struct panel_style plain = { .scale = 1, .opacity = 0.85 };
static const struct panel_style doubled = { .scale = 2, .opacity = 0.85 };

static struct panel *new_panel(void)
{
	struct error error;
	struct panel *panel = panel_create(&error);

	assert_non_null(panel);
	return panel;
}

static bool are_equal(cairo_surface_t *a, cairo_surface_t *b)
{
	return area_of(a).width == area_of(b).width && area_of(a).height == area_of(b).height &&
	       memcmp(cairo_image_surface_get_data(a), cairo_image_surface_get_data(b),
		      (size_t)cairo_image_surface_get_stride(a) * (size_t)area_of(a).height) == 0;
}

/* What a display does: it keeps a copy, and takes only the damage into it. */
static cairo_surface_t *take_damage(cairo_surface_t *copy, struct panel_image image)
{
	cairo_rectangle_int_t area = area_of(image.surface);

	if (!copy || area_of(copy).width != area.width || area_of(copy).height != area.height) {
		cairo_surface_destroy(copy);
		copy = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, area.width, area.height);
	}

	cairo_t *cairo = cairo_create(copy);

	cairo_set_operator(cairo, CAIRO_OPERATOR_SOURCE);
	cairo_set_source_surface(cairo, image.surface, 0, 0);
	for (int i = 0; i < cairo_region_num_rectangles(image.damage); i++) {
		cairo_rectangle_int_t part;

		cairo_region_get_rectangle(image.damage, i, &part);
		assert_true(part.x >= 0 && part.x + part.width <= area.width);
		assert_true(part.y >= 0 && part.y + part.height <= area.height);
		cairo_rectangle(cairo, part.x, part.y, part.width, part.height);
	}
	cairo_fill(cairo);
	cairo_destroy(cairo);
	cairo_surface_flush(copy);
	return copy;
}

static bool is_whole(struct panel_image image)
{
	cairo_rectangle_int_t area = area_of(image.surface);

	return cairo_region_contains_rectangle(image.damage, &area) == CAIRO_REGION_OVERLAP_IN;
}

static struct panel_style odd_style(uint64_t *seed)
{
	struct panel_style style = { .scale = (double)random_between(seed, 50, 220) / 100 };

	style.opacity = (double)random_between(seed, 0, 100) / 100;
	style.max_width = random_next(seed) % 3 ? 0 : (int)random_between(seed, 1, 900);
	style.max_height = random_next(seed) % 3 ? 0 : (int)random_between(seed, 1, 700);
	return style;
}

TEST(damage_alone_keeps_a_copy_equal_to_a_whole_draw)
{
	struct demo_run run = demo_run_start((struct account_observer){ 0 });
	struct panel *panel = new_panel(), *twin = new_panel();
	struct odd_snapshot *odd = allocate(1, sizeof(*odd));
	struct panel_view view = full;
	struct panel_style style = plain;
	cairo_surface_t *copy = NULL;
	uint64_t seed = 1, changes = 0;
	int partial_draws = 0;

	for (int step = 0; step < 400; step++) {
		struct snapshot *demo = demo_run_interval(&run, step ? MS(100) : MS(6000));

		if (random_next(&seed) % 3 == 0)
			changes = random_next(&seed);
		if (random_next(&seed) % 8 == 0)
			view = odd_view(&seed);
		if (random_next(&seed) % 20 == 0)
			style = odd_style(&seed);
		odd_snapshot_fill(odd, demo, changes);

		const struct snapshot *snapshot = changes % 4 ? &odd->snapshot : demo;
		struct panel_image image = panel_draw(panel, snapshot, &view, &style);
		struct panel_style other = style;

		/* The twin has held the same heights, and a new ground makes it paint everything.
		 */
		other.opacity = style.opacity < 0.5 ? 1 : 0;
		panel_draw(twin, snapshot, &view, &other);

		struct panel_image whole = panel_draw(twin, snapshot, &view, &style);

		copy = take_damage(copy, image);
		assert_true(is_whole(whole));
		assert_true(are_equal(image.surface, whole.surface));
		assert_true(are_equal(copy, whole.surface));
		assert_true(!style.max_width || area_of(copy).width <= style.max_width);
		assert_true(!style.max_height || area_of(copy).height <= style.max_height);
		partial_draws += !is_whole(image);
		assert_true(
			cairo_region_is_empty(panel_draw(panel, snapshot, &view, &style).damage));
		snapshot_destroy(demo);
	}
	assert_in_range(partial_draws, 200, 399);
	cairo_surface_destroy(copy);
	free(odd);
	panel_destroy(twin);
	panel_destroy(panel);
	demo_run_finish(&run);
}

TEST(a_long_lived_panel_equals_a_new_one_and_scales_as_a_whole)
{
	struct demo_run run = demo_run_start((struct account_observer){ 0 });
	struct panel *old = new_panel(), *new = new_panel();
	struct snapshot *snapshot = NULL;

	for (int step = 0; step < 30; step++) {
		snapshot_destroy(snapshot);
		snapshot = demo_run_interval(&run, MS(500));
		panel_draw(old, snapshot, &full, &plain);
	}

	cairo_surface_t *small = panel_draw(old, snapshot, &full, &plain).surface;

	assert_true(are_equal(small, panel_draw(new, snapshot, &full, &plain).surface));

	cairo_surface_t *large = panel_draw(new, snapshot, &full, &doubled).surface;

	assert_int_equal(area_of(large).width, 2 * area_of(small).width);
	assert_in_range(area_of(large).height, 2 * area_of(small).height - 4,
			2 * area_of(small).height + 4);
	assert_int_equal(pixel_of(large, 0, 0), 0);
	assert_int_equal(pixel_of(large, 4, 100) >> 24, lround(0.85 * 255));
	snapshot_destroy(snapshot);
	panel_destroy(new);
	panel_destroy(old);
	demo_run_finish(&run);
}

/* Frames of 10 ms, each blocked for 4. One that ends near `slow_us` is blocked for 20 more. */
static struct account *play_frames(int64_t until_us, int64_t slow_us)
{
	struct account *account = story_begin((struct account_options){ .keeps_intervals = true });

	for (int64_t at_us = 0; at_us + 10000 < until_us;) {
		int64_t extra_us = at_us == slow_us ? 20000 : 0;

		story_wait(account, at_us + 6000, game, 4000 + extra_us);
		at_us += 10000 + extra_us;
		story_put(account, at_us, game,
			  (struct event){ .kind = EVENT_FRAME, .frame_ns = US(10000 + extra_us) });
	}
	return account;
}

static cairo_rectangle_int_t find_in_rows(cairo_surface_t *surface, enum ink ink, int top, int rows)
{
	return find_colour_in(surface, ink_pixel(ink, 1),
			      (cairo_rectangle_int_t){ 0, top, area_of(surface).width, rows });
}

TEST(a_slow_frame_its_blocked_time_and_its_mark_line_up)
{
	struct account *account = play_frames(12000000, 9020000);
	const struct snapshot *snapshot = story_interval(account, 12000000);
	struct panel *panel = new_panel();
	struct panel_view view = { .sections = SECTION_GRAPH };
	cairo_surface_t *surface = panel_draw(panel, snapshot, &view, &doubled).surface;
	/* The foot of its band, and its length under that. */
	cairo_rectangle_int_t mark =
		find_colour(surface, ink_pixel(ink_of_cause(CAUSE_UNKNOWN), 1));
	cairo_rectangle_int_t foot = find_in_rows(surface, ink_of_cause(CAUSE_UNKNOWN), mark.y, 2);
	int middle = foot.x + foot.width / 2, width = area_of(surface).width;
	/* Over the ordinary frames, only the spike is left. */
	cairo_rectangle_int_t band = { 0, mark.y - 90, width * 80 / 100, 30 };
	enum ink inks[] = { INK_TEXT, ink_of_cause(CAUSE_GPU) };

	assert_in_range(middle, width * 62 / 100, width * 66 / 100);
	assert_in_range(mark.width, 50, 70);
	assert_in_range(mark.x + mark.width / 2, middle - 3, middle + 3);
	for (size_t i = 0; i < ARRAY_LENGTH(inks); i++) {
		cairo_rectangle_int_t spike = find_colour_in(surface, ink_pixel(inks[i], 1), band);

		assert_in_range(spike.width, 1, 20);
		assert_in_range(spike.x + spike.width / 2, middle - 2, middle + 2);
	}
	assert_int_equal(find_colour(surface, ink_pixel(INK_WARNING, 1)).width, 0);
	panel_destroy(panel);
	story_end(account);
}

static cairo_rectangle_int_t find_cause(cairo_surface_t *surface, enum cause cause)
{
	return find_colour(surface, ink_pixel(ink_of_cause(cause), 1));
}

TEST(every_layout_marks_each_hitch_in_its_causes_colour)
{
	struct snapshot *snapshot = demo_snapshot_at(12000);
	struct panel *panel = new_panel();
	struct panel_view view = { .sections = SECTION_GRAPH };

	for (; view.settings.layout < LAYOUT_COUNT; view.settings.layout++) {
		cairo_surface_t *surface = panel_draw(panel, snapshot, &view, &doubled).surface;
		cairo_rectangle_int_t shader = find_cause(surface, CAUSE_SHADER);
		cairo_rectangle_int_t disk = find_cause(surface, CAUSE_DISK);

		assert_true(shader.width > 0 && disk.width > 0);
		assert_true(shader.x + shader.width < disk.x);
		assert_true(disk.x + disk.width < find_cause(surface, CAUSE_PREEMPTED).x);
		assert_int_equal(find_cause(surface, CAUSE_MEMORY).width, 0);
	}
	panel_destroy(panel);
	snapshot_destroy(snapshot);
}

TEST(the_bar_of_a_usual_frame_is_divided_as_the_frame_is)
{
	struct client_figures client = {
		.frame_budget = { 9, MS(16),
				  .ns = { [CAUSE_CPU] = MS(4), [CAUSE_DISPLAY] = MS(12) } }
	};
	struct snapshot snapshot = { .clients = &client, .client_count = 1, .headline = &client };
	struct panel *panel = new_panel();
	cairo_surface_t *surface = panel_draw(panel, &snapshot, &compact, &plain).surface;
	cairo_rectangle_int_t cpu = find_cause(surface, CAUSE_CPU);
	cairo_rectangle_int_t display = find_cause(surface, CAUSE_DISPLAY);

	assert_true(cpu.width > 50);
	assert_in_range(display.width, 3 * cpu.width - 5, 3 * cpu.width + 5);
	assert_in_range(display.x - cpu.x - cpu.width, 1, 2);
	assert_int_equal(display.y, cpu.y);
	panel_destroy(panel);
}

TEST(the_small_layouts_are_small_and_minimal_grows_only_to_speak)
{
	struct snapshot *snapshot = demo_snapshot_at(7000);
	struct panel *panel = new_panel();
	struct panel_view view = full;
	cairo_rectangle_int_t sizes[2][LAYOUT_COUNT];

	for (int is_late = 0; is_late < 2; is_late++, snapshot->start_ns += MS(5000))
		for (view.settings.layout = 0; view.settings.layout < LAYOUT_COUNT;
		     view.settings.layout++)
			sizes[is_late][view.settings.layout] =
				area_of(panel_draw(panel, snapshot, &view, &plain).surface);
	assert_in_range(sizes[0][LAYOUT_MINIMAL].width, 100, 260);
	assert_int_equal(sizes[1][LAYOUT_MINIMAL].width, sizes[0][LAYOUT_MINIMAL].width);
	assert_in_range(sizes[1][LAYOUT_MINIMAL].height, 30, 50);
	assert_in_range(sizes[0][LAYOUT_MINIMAL].height, 70, 100);
	assert_in_range(sizes[0][LAYOUT_BAR].height, 20, 30);
	assert_memory_equal(&sizes[0][LAYOUT_BAR], &sizes[1][LAYOUT_BAR], sizeof(sizes[0][0]));
	panel_destroy(panel);
	snapshot_destroy(snapshot);
}

/* The box around all that is not the black ground. */
static cairo_rectangle_int_t find_drawing(cairo_surface_t *surface)
{
	cairo_rectangle_int_t area = area_of(surface);
	int left = area.width, top = area.height, right = 0, bottom = 0;

	for (int y = 0; y < area.height; y++) {
		for (int x = 0; x < area.width; x++) {
			if (!(pixel_of(surface, x, y) & 0xffffff))
				continue;
			left = (int)min_i64(left, x);
			top = (int)min_i64(top, y);
			right = (int)max_i64(right, x + 1);
			bottom = y + 1;
		}
	}
	return (cairo_rectangle_int_t){ left, top, right - left, bottom - top };
}

TEST(a_small_size_drops_things_and_neither_clips_nor_shrinks)
{
	struct snapshot *snapshot = demo_snapshot_at(7000);
	struct panel *panel = new_panel();
	struct panel_view view = full;
	struct error error;
	uint64_t seed = 3;

	snapshot->is_demo = false;
	assert_true(read_colours(&view.settings.colours, "background=000000", &error));
	for (int step = 0; step < 60; step++) {
		struct panel_style style = { 1, 1, (int)random_between(&seed, 80, 560),
					     (int)random_between(&seed, 26, step % 2 ? 120 : 500) };

		view.settings.layout = random_next(&seed) % 2 ? LAYOUT_FULL : step % LAYOUT_COUNT;

		cairo_surface_t *surface = panel_draw(panel, snapshot, &view, &style).surface;
		cairo_rectangle_int_t area = area_of(surface), drawn = find_drawing(surface);

		assert_true(area.width <= style.max_width && area.height <= style.max_height);
		assert_true(drawn.width >= 30 && drawn.height >= 9);
		assert_true(drawn.x >= 8 && drawn.x + drawn.width <= area.width - 8);
		assert_true(drawn.y >= 3 && drawn.y + drawn.height <= area.height - 3);
	}
	panel_destroy(panel);
	snapshot_destroy(snapshot);
}

TEST(colours_the_font_and_the_recording_mark_reach_every_layout)
{
	struct snapshot *snapshot = demo_snapshot_at(7000);
	struct panel *panel = new_panel(), *other = new_panel();
	struct panel_style opaque = { .scale = 2, .opacity = 1 };
	struct panel_view view = full;
	struct error error;

	assert_false(read_colours(&view.settings.colours, "text=fff", &error));
	assert_false(read_colours(&view.settings.colours, "txet=ffffff", &error));
	assert_true(read_colours(&view.settings.colours,
				 "Background = #202040, warning:FF0000 disk=00ffff", &error));
	for (; view.settings.layout < LAYOUT_COUNT; view.settings.layout++) {
		struct panel_view changed = view;
		cairo_surface_t *surface = panel_draw(panel, snapshot, &view, &opaque).surface;

		assert_int_equal(pixel_of(surface, 2, 24), 0xff202040);
		assert_true(find_colour(surface, 0xff00ffff).width > 100);
		assert_int_equal(find_cause(surface, CAUSE_DISK).width, 0);
		assert_int_equal(find_colour(surface, 0xffff0000).width, 0);
		changed.settings.font = "DejaVu Sans Mono";
		assert_false(
			are_equal(surface, panel_draw(other, snapshot, &changed, &opaque).surface));
		changed.is_recording = true;
		surface = panel_draw(other, snapshot, &changed, &opaque).surface;
		assert_in_range(find_colour(surface, 0xffff0000).width, 40, 90);
	}
	panel_destroy(other);
	panel_destroy(panel);
	snapshot_destroy(snapshot);
}

TEST(a_hang_fills_the_graph)
{
	struct account *account = play_frames(6000000, -1);

	story_wait_begin(account, 6000000, game, WAIT_LAYER_CALL, REQUEST_KEY_NONE);

	const struct snapshot *snapshot = story_interval(account, 12000000);
	struct panel *panel = new_panel();
	cairo_surface_t *surface = panel_draw(panel, snapshot, &compact, &doubled).surface;
	uint32_t colour = ink_pixel(ink_of_cause(CAUSE_GPU), 1);
	cairo_rectangle_int_t strip = { 400, 0, 10, area_of(surface).height };
	cairo_rectangle_int_t before = find_colour_in(surface, colour, strip);

	strip.x = 800;

	cairo_rectangle_int_t during = find_colour_in(surface, colour, strip);

	assert_int_equal(during.width, 10);
	assert_true(during.y < before.y - 90);
	panel_destroy(panel);
	story_end(account);
}

TEST(lost_events_show_on_the_smallest_panel)
{
	struct account *account = play_frames(1000000, -1);
	struct panel *panel = new_panel();
	struct panel_style low = { .scale = 2, .opacity = 1, .max_height = 224 };
	uint32_t warning = ink_pixel(INK_WARNING, 1);
	struct panel_image image = panel_draw(panel, story_interval(account, 1000000), &full, &low);

	assert_int_equal(find_colour(image.surface, warning).width, 0);
	story_put(account, 1000001, game, (struct event){ .kind = EVENT_LOSS, .lost = 212 });
	image = panel_draw(panel, story_interval(account, 1500000), &full, &low);
	assert_true(find_colour(image.surface, warning).width > 100);
	panel_destroy(panel);
	story_end(account);
}

static int height_at(struct panel *panel, struct snapshot *snapshot, int64_t ms,
		     const struct panel_view *view)
{
	snapshot->start_ns = MS(ms);
	return area_of(panel_draw(panel, snapshot, view, &plain).surface).height;
}

TEST(a_passing_row_does_not_make_the_panel_jump_but_a_key_does)
{
	struct client_figures clients[3] = { 0 };
	struct snapshot snapshot = { .clients = clients, .client_count = 2 };
	struct panel *panel = new_panel();
	int two = height_at(panel, &snapshot, 0, &full);

	snapshot.client_count = 3;

	int three = height_at(panel, &snapshot, 500, &full);

	snapshot.client_count = 2;
	assert_true(three > two);
	assert_int_equal(height_at(panel, &snapshot, 5000, &full), three);
	assert_int_equal(height_at(panel, &snapshot, 6000, &full), two);
	assert_true(height_at(panel, &snapshot, 6000, &compact) < two);
	panel_destroy(panel);
}

/* WCAG's relative luminance, of a colour over white. */
static double luminance_over_white(uint32_t pixel)
{
	static const double weights[] = { 0.0722, 0.7152, 0.2126 };
	double sum = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(weights); i++) {
		double value = 1 - (1 - (pixel >> 8 * i & 0xff) / 255.0) * (pixel >> 24) / 255.0;

		sum += weights[i] *
		       (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
	}
	return sum;
}

TEST(every_ink_reads_over_a_white_scene)
{
	double ground = luminance_over_white(ink_pixel(INK_BACKGROUND, plain.opacity));

	for (enum ink ink = 0; ink < INK_COUNT; ink++)
		if (ink != INK_BACKGROUND)
			assert_true((luminance_over_white(ink_pixel(ink, 1)) + 0.05) >=
				    4.5 * (ground + 0.05));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(damage_alone_keeps_a_copy_equal_to_a_whole_draw),
		cmocka_unit_test(a_long_lived_panel_equals_a_new_one_and_scales_as_a_whole),
		cmocka_unit_test(a_slow_frame_its_blocked_time_and_its_mark_line_up),
		cmocka_unit_test(every_layout_marks_each_hitch_in_its_causes_colour),
		cmocka_unit_test(the_bar_of_a_usual_frame_is_divided_as_the_frame_is),
		cmocka_unit_test(the_small_layouts_are_small_and_minimal_grows_only_to_speak),
		cmocka_unit_test(a_small_size_drops_things_and_neither_clips_nor_shrinks),
		cmocka_unit_test(colours_the_font_and_the_recording_mark_reach_every_layout),
		cmocka_unit_test(a_hang_fills_the_graph),
		cmocka_unit_test(lost_events_show_on_the_smallest_panel),
		cmocka_unit_test(a_passing_row_does_not_make_the_panel_jump_but_a_key_does),
		cmocka_unit_test(every_ink_reads_over_a_white_scene),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
