/* Runs side by side, top to bottom: each one's frame times, their percentiles, and what changed. */
#include "view/frame_output.h"

#include "../panel/layout.h"
#include "changes.h"

#include <math.h>

enum { WIDTH = 960, MARGIN = 24, AXIS_WIDTH = 58, RUN_HEIGHT = 84, CURVE_HEIGHT = 200, TICKS = 4 };

_Static_assert((int)CURVE_POINTS <= (int)HISTORY_BINS, "a curve is drawn as one series");

/* All runs share both axes, so that they can be compared by eye. */
struct axes {
	double top_ns, percentile_top_ns;
	int64_t duration_ns, longest_ns;
};

static int64_t start_of(const struct game_run *run)
{
	return run->frames[0].end_ns - run->frames[0].duration_ns;
}

/* One loading screen must not flatten the rest: frames past the top are cut off. No percentile is.
 */
static struct axes choose_axes(const struct comparison *comparison)
{
	struct axes axes = { 1, 1, 1, 0 };

	for (size_t i = 0; i < comparison->count; i++) {
		const struct game_run *run = &comparison->runs[i].run;
		double highest_ns = (double)comparison->runs[i].curve_ns[CURVE_POINTS - 1] * 1.1;

		axes.top_ns =
			fmax(axes.top_ns, fmin(highest_ns, (double)run->game->frame_p50_ns * 12));
		axes.percentile_top_ns = fmax(axes.percentile_top_ns, highest_ns);
		axes.longest_ns = max_i64(axes.longest_ns, run->game->frame_max_ns);
		axes.duration_ns = max_i64(
			axes.duration_ns, run->frames[run->frame_count - 1].end_ns - start_of(run));
	}
	axes.top_ns = round_up_plainly(axes.top_ns / TICKS) * TICKS;
	axes.percentile_top_ns = round_up_plainly(axes.percentile_top_ns / TICKS) * TICKS;
	return axes;
}

static struct box place_frame(struct layout *layout, int height, double top_ns, int ticks,
			      bool is_cut)
{
	int top = layout->y + px(layout, 10);
	struct box box = { layout->left + px(layout, AXIS_WIDTH), top, layout->right,
			   top + px(layout, height) };

	scene_add_plate(layout->scene, box, 0, INK_TEXT, PLATE_OPACITY);
	for (int i = 1; i <= ticks; i++) {
		int y = box.bottom - (box.bottom - box.top) * i / ticks;
		struct phrase label = { 0 };

		phrase_add(&label, INK_DIM, "%g%s ms", top_ns * i / ticks / NS_PER_MS,
			   is_cut && i == ticks ? "+" : "");
		scene_add_plate(layout->scene, (struct box){ box.left, y, box.right, y + 1 }, 0,
				INK_TEXT, 0.14);
		scene_add_phrase(layout->scene,
				 (struct slot){ 0, box.left - px(layout, 6), y + px(layout, 4),
						FACE_SMALL, ANCHOR_RIGHT },
				 &label);
	}
	layout->y = box.bottom;
	return box;
}

static void place_tick(const struct layout *layout, struct box box, double share, const char *text)
{
	int x = box.left + (int)lround((box.right - box.left - 1) * share);
	int width = fonts_width(layout->scene->fonts, FACE_SMALL, text);
	int right = (int)min_i64(x + width / 2, layout->right + px(layout, MARGIN / 2.0));

	scene_add_plate(layout->scene, (struct box){ x, box.top, x + 1, box.bottom }, 0, INK_TEXT,
			0.14);
	scene_add_text(layout->scene,
		       (struct slot){ right - width, right, box.bottom + px(layout, 15), FACE_SMALL,
				      ANCHOR_LEFT },
		       INK_DIM, text);
}

static int y_of(struct box box, const struct axes *axes, double ns)
{
	return box.bottom - (int)lround(fmin(ns / axes->top_ns, 1) * (box.bottom - box.top));
}

/* A column is solid from the shortest frame that it overlaps to the longest. */
static void plot_frames(struct scene *scene, struct box box, const struct axes *axes,
			const struct game_run *run, enum ink ink)
{
	double column_ns = (double)axes->duration_ns / (box.right - box.left);
	size_t next = 0;

	for (int x = box.left; x < box.right; x++) {
		int64_t end_ns = start_of(run) + (int64_t)(column_ns * (x + 1 - box.left));
		int64_t shortest = INT64_MAX, longest = 0;

		for (; next < run->frame_count; next++) {
			const struct logged_frame *frame = &run->frames[next];

			if (!run->is_sampled && frame->end_ns - frame->duration_ns >= end_ns)
				break;
			shortest = min_i64(shortest, frame->duration_ns);
			longest = max_i64(longest, frame->duration_ns);
			if (frame->end_ns > end_ns)
				break;
		}
		if (!longest)
			continue;

		int top = y_of(box, axes, (double)longest), low = y_of(box, axes, (double)shortest);

		scene_add_plate(scene, (struct box){ x, top, x + 1, box.bottom }, 0, ink, 0.25);
		scene_add_plate(scene,
				(struct box){ x, top, x + 1, (int)min_i64(low + 2, box.bottom) }, 0,
				ink, 1);
	}
}

static struct box place_run(struct layout *layout, const struct axes *axes,
			    const struct compared_run *compared, enum ink ink)
{
	const struct client_figures *game = compared->run.game;
	struct line line = { 0 };

	if (compared->run.total->is_demo)
		phrase_add_styled(&line.left, INK_WARNING, SPAN_BOLD, "DEMO  ");
	phrase_add_styled(&line.left, ink, SPAN_BOLD | SPAN_ELASTIC, compared->title);
	phrase_add(&line.right, INK_TEXT, "%.1f fps", compared->values[MEASURE_FRAME_RATE]);
	if (!compared->run.is_sampled) {
		phrase_add_item(&line.right, INK_TEXT, "1%% low %.1f",
				compared->values[MEASURE_LOW]);
		phrase_add_item(&line.right, INK_TEXT, "0.1%% low %.1f",
				compared->values[MEASURE_TENTH_LOW]);
		phrase_add_item(&line.right, INK_DIM, "%s hitch%s",
				format_count(game->hitches).text, game->hitches == 1 ? "" : "es");
		phrase_add_item(&line.right, INK_DIM, "longest %s",
				format_duration(game->frame_max_ns).text);
	}
	layout_line(layout, next_line(layout, 24, FACE_BODY), &line);

	struct box box = place_frame(layout, RUN_HEIGHT, axes->top_ns, 2,
				     (double)axes->longest_ns > axes->top_ns);

	plot_frames(layout->scene, box, axes, &compared->run, ink);
	return box;
}

static void place_runs(struct layout *layout, const struct axes *axes,
		       const struct comparison *comparison)
{
	double duration_s = (double)axes->duration_ns / NS_PER_S;
	double step_s = round_up_plainly((double)axes->duration_ns / 10) / NS_PER_S;
	struct box box = { 0 };

	scene_add_text(layout->scene, next_line(layout, 30, FACE_SMALL), INK_DIM,
		       "FRAME TIME, LOWER IS BETTER");
	for (size_t i = 0; i < comparison->count; i++)
		box = place_run(layout, axes, &comparison->runs[i], ink_of_colour(i));
	for (int i = 0; i * step_s <= duration_s; i++) {
		struct short_text label;

		snprintf(label.text, sizeof(label.text), "%g s", i * step_s);
		place_tick(layout, box, i * step_s / duration_s, label.text);
	}
}

static void place_percentiles(struct layout *layout, const struct axes *axes,
			      const struct comparison *comparison)
{
	static const double percentiles[] = { 0, 50, 75, 90, 95, 99, 99.5, 99.9 };

	scene_add_text(layout->scene, next_line(layout, 46, FACE_SMALL), INK_DIM,
		       "FRAME TIME BY PERCENTILE");

	struct box box = place_frame(layout, CURVE_HEIGHT, axes->percentile_top_ns, TICKS, false);

	for (size_t i = 0; i < ARRAY_LENGTH(percentiles); i++) {
		struct short_text label;

		snprintf(label.text, sizeof(label.text), "%g%%", percentiles[i]);
		place_tick(layout, box, -log10(1 - percentiles[i] / 100) / CURVE_DECADES,
			   label.text);
	}
	for (size_t i = 0; i < comparison->count; i++) {
		struct series series = { .count = CURVE_POINTS, .ink = ink_of_colour(i) };

		for (size_t point = 0; point < CURVE_POINTS; point++)
			series.points[point] =
				series_point((double)comparison->runs[i].curve_ns[point],
					     axes->percentile_top_ns);
		scene_add_series(layout->scene, box, &series);
	}
	layout->y += px(layout, 24);
}

static void place_changes(struct layout *layout, const struct comparison *comparison)
{
	struct face_ruler ruler = scene_ruler(layout->scene, FACE_BODY);

	for (size_t i = 1; i < comparison->count; i++) {
		struct changes_text changes =
			describe_changes(comparison->runs, &comparison->runs[i]);
		struct phrase title = { 0 };

		phrase_add_styled(&title, ink_of_colour(i), SPAN_BOLD | SPAN_ELASTIC,
				  comparison->runs[i].title);
		phrase_add(&title, INK_DIM, " against ");
		phrase_add_styled(&title, ink_of_colour(0), SPAN_ELASTIC,
				  comparison->runs[0].title);
		scene_add_phrase(layout->scene, next_line(layout, 24, FACE_BODY), &title);
		for (const char *rest = changes.text; *rest;) {
			struct phrase line = phrase_wrap(&rest, INK_TEXT, &ruler.ruler,
							 layout->right - layout->left);

			scene_add_phrase(layout->scene, next_line(layout, 18, FACE_BODY), &line);
		}
	}
}

cairo_surface_t *comparison_draw(const struct comparison *comparison, struct error *error)
{
	struct scene scene;

	if (!scene_start_picture(&scene, error))
		return NULL;

	struct layout layout = { &scene, scene_pixels(&scene, MARGIN),
				 scene_pixels(&scene, WIDTH - MARGIN), 0 };
	struct axes axes = choose_axes(comparison);

	place_runs(&layout, &axes, comparison);
	place_percentiles(&layout, &axes, comparison);
	place_changes(&layout, comparison);
	return scene_finish_picture(&scene, scene_pixels(&scene, WIDTH),
				    layout.y + px(&layout, MARGIN), error);
}
