#include "timeline_plot.h"

#include <math.h>

#define PENDING_OPACITY 0.45

/* Frames and requests that are at least this wide on average are drawn apart. */
enum { WIDE_PIXELS = 6 };

int plot_x(const struct plot *plot, int64_t time_ns)
{
	double share = (double)(time_ns - plot->start_ns) / (double)plot->duration_ns;
	int width = plot->right - plot->left;

	return plot->left + (int)fmin(fmax(share * width, 0), width - 1);
}

/* One column of pixels of a track, by the ink of its clients. */
struct column {
	double values[INK_COUNT], sum, highest;
	bool marks[INK_COUNT], has_mark;
};

static struct column read_column(const struct plot *plot, const struct track *track,
				 enum activity_kind kind, int x)
{
	/* One more nanosecond, so that the last column holds the last event. */
	double column_ns = ((double)plot->duration_ns + 1) / (plot->right - plot->left);
	struct column column = { .sum = 0 };

	x -= plot->left;
	for (size_t i = 0; i < track->activity_count; i++) {
		const struct activity *activity = track->activities[i];

		if (activity->key.kind != kind)
			continue;

		struct activity_sample sample =
			activities_sample(plot->activities, activity, plot->start_ns, x * column_ns,
					  (x + 1) * column_ns);
		enum ink ink = tracks_ink(plot->tracks, activity->key.client);

		column.values[ink] += sample.value;
		column.sum += sample.value;
		column.highest = fmax(column.highest, sample.value);
		column.marks[ink] |= sample.has_mark;
		column.has_mark |= sample.has_mark;
	}
	return column;
}

/* Each client's height is its share of the column's time, and none is too brief to show. */
static void stack(struct scene *scene, struct box box, const double *values, double whole,
		  double opacity)
{
	int height = box.bottom - box.top, floor = box.bottom, top = box.top, waiting = 0;
	double below = 0;

	for (enum ink ink = 0; ink < INK_COUNT; ink++)
		waiting += values[ink] > 0;
	for (enum ink ink = 0; ink < INK_COUNT; ink++) {
		if (values[ink] <= 0)
			continue;
		below += values[ink];
		box.top = (int)min_i64(floor - lround(below / whole * height), box.bottom - 1);
		box.top = (int)max_i64(box.top, top + --waiting);
		scene_add_plate(scene, box, 0, ink, opacity);
		box.bottom = (int)min_i64(box.top, box.bottom);
	}
}

static void stack_shares(struct scene *scene, struct box box, const struct column *column,
			 double opacity)
{
	stack(scene, box, column->values, fmax(column->sum, 1), opacity);
}

/* The clients that submitted within the column share its height. */
static void stack_marks(struct scene *scene, struct box box, const struct column *column)
{
	double values[INK_COUNT], count = 0;

	for (enum ink ink = 0; ink < INK_COUNT; ink++) {
		values[ink] = column->marks[ink];
		count += values[ink];
	}
	stack(scene, box, values, count, 1);
}

static void plot_engine_column(const struct plot *plot, const struct track *track, struct box box)
{
	struct column pending = read_column(plot, track, ACTIVITY_PENDING, box.left);
	struct box strip = box;

	strip.top = box.bottom - scene_pixels(plot->scene, 8);
	box.bottom = strip.top - scene_pixels(plot->scene, 1);
	if (track->has_runs) {
		struct column running = read_column(plot, track, ACTIVITY_RUNNING, box.left);
		bool are_wide = track->marks < (plot->right - plot->left) / WIDE_PIXELS;

		stack_shares(plot->scene, box, &running, are_wide && running.has_mark ? 0.4 : 1);
	}
	stack_shares(plot->scene, track->has_runs ? strip : box, &pending, PENDING_OPACITY);
	stack_marks(plot->scene, strip, &pending);
}

static void plot_column(const struct plot *plot, const struct track *track, struct box box)
{
	struct scene *scene = plot->scene;
	struct column column = read_column(plot, track, track->activities[0]->key.kind, box.left);

	if (track->kind == TRACK_THREAD) {
		stack_shares(scene, box, &column, 1);
		if (column.has_mark)
			scene_add_stall_mark(scene, box.left, box.bottom);
	} else if (track->kind == TRACK_FRAMES) {
		bool are_wide =
			track->activities[0]->spans < (plot->right - plot->left) / WIDE_PIXELS;

		stack(scene, box, (double[INK_COUNT]){ [INK_TEXT] = column.highest },
		      (double)track->longest_ns, are_wide && column.has_mark ? 0.1 : 0.6);
	} else if (column.has_mark || column.sum > 0) {
		scene_add_plate(scene, box, 0, track->kind == TRACK_LOSSES ? INK_WARNING : INK_DIM,
				1);
	}
}

void plot_track(const struct plot *plot, const struct track *track, int top, int bottom)
{
	for (int x = plot->left; x < plot->right; x++) {
		struct box box = { x, top, x + 1, bottom };

		if (track->kind == TRACK_ENGINE)
			plot_engine_column(plot, track, box);
		else
			plot_column(plot, track, box);
	}
}
