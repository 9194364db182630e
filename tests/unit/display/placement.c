#include "tests/support/unit.h"

#include "overlay/display/placement.h"

TEST(the_panel_is_always_inside_its_monitor_and_its_limits)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		struct monitor monitor = { .area = { 0, 0, (int)random_between(&seed, 1, 900),
						     (int)random_between(&seed, 1, 900) } };
		struct display_options options = {
			.horizontal = random_between(&seed, ALIGN_START, ALIGN_END),
			.vertical = random_between(&seed, ALIGN_START, ALIGN_END),
			.scale = (double)random_between(&seed, 0, 8) / 2,
			.has_origin = random_between(&seed, 0, 1),
			.x = (int)random_between(&seed, -1000, 1000),
			.y = (int)random_between(&seed, -1000, 1000),
			.max_width = (int)random_between(&seed, 0, 1) * 300,
			.max_percent = (int)random_between(&seed, 0, 2) * 50,
		};
		struct panel_style style = placement_style(&options, &monitor);
		cairo_surface_t *panel = cairo_image_surface_create(
			CAIRO_FORMAT_A1, (int)random_between(&seed, 1, style.max_width),
			(int)random_between(&seed, 1, style.max_height));
		cairo_rectangle_int_t area = placement_area(&options, &monitor, panel);

		assert_in_range(area.x, 0, monitor.area.width - area.width);
		assert_in_range(area.y, 0, monitor.area.height - area.height);
		assert_true(area.width <= monitor.area.width && area.height <= monitor.area.height);
		assert_true(!options.max_width || area.width <= options.max_width);
		assert_true(options.max_percent != 50 ||
			    area.height <= (monitor.area.height + 1) / 2);
		cairo_surface_destroy(panel);
	}
}

static int scale_percent(double asked, double of_desktop, int width, int height)
{
	struct monitor monitor = { .area = { 0, 0, width, height }, .scale = of_desktop };

	return (int)(100 *
		     placement_style(&(struct display_options){ .scale = asked }, &monitor).scale);
}

TEST(scale_is_the_users_else_the_desktops_else_the_monitors)
{
	assert_int_equal(scale_percent(3, 1.5, 3840, 2160), 300);
	assert_int_equal(scale_percent(0, 1, 3840, 2160), 100);
	assert_int_equal(scale_percent(0, 0, 3840, 2160), 200);
	assert_int_equal(scale_percent(0, 0, 3440, 1440), 125);
	assert_int_equal(scale_percent(0, 0, 1080, 1920), 100);
	assert_int_equal(scale_percent(0, 0, 1280, 720), 100);
}

TEST(monitors_are_found_by_name_or_number)
{
	const struct monitor monitors[] = { { .name = "eDP-1" }, { .name = "HDMI-A-1" } };
	struct error error;

	assert_int_equal(monitor_find(monitors, 2, "hdmi-a-1", &error), 1);
	assert_int_equal(monitor_find(monitors, 2, "0", &error), 0);
	assert_int_equal(monitor_find(monitors, 2, "2", &error), -1);
	assert_int_equal(monitor_find(monitors, 2, "-1", &error), -1);
	assert_int_equal(monitor_find(monitors, 2, "1x", &error), -1);
	assert_int_equal(monitor_find(monitors, 2, "", &error), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_panel_is_always_inside_its_monitor_and_its_limits),
		cmocka_unit_test(scale_is_the_users_else_the_desktops_else_the_monitors),
		cmocka_unit_test(monitors_are_found_by_name_or_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
