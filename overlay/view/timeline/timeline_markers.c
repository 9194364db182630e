/* Writes each trace marker's text under its tick, in the first row that has room for it. */
#include "timeline_plot.h"

enum { ROW_LIMIT = 14, ROW_HEIGHT = 13, TEXT_WIDTH_LIMIT = 260, TEXT_GAP = 3 };

struct rows {
	int free_from[ROW_LIMIT]; /* pixels */
	int count;
};

/* ROW_LIMIT if none has room. */
static int take_row(struct rows *rows, int left, int right)
{
	int row = 0;

	while (row < rows->count && rows->free_from[row] > left)
		row++;
	if (row == ROW_LIMIT)
		return row;
	rows->free_from[row] = right;
	rows->count += row == rows->count;
	return row;
}

static bool is_on_track(const struct marker_text *marker, const struct track *track)
{
	for (size_t i = 0; i < track->activity_count; i++) {
		if (track->activities[i]->key.track == (uint32_t)marker->tid)
			return true;
	}
	return false;
}

struct marker_rows plot_marker_texts(const struct plot *plot, const struct timeline *timeline,
				     const struct track *track, int top)
{
	struct scene *scene = plot->scene;
	int height = scene_pixels(scene, ROW_HEIGHT), gap = scene_pixels(scene, TEXT_GAP);
	struct rows rows = { .count = 0 };
	int64_t written = 0;

	for (size_t i = 0;
	     timeline->marker_count <= MARKER_TEXT_LIMIT && i < timeline->marker_count; i++) {
		const struct marker_text *marker = &timeline->markers[i];

		if (!is_on_track(marker, track))
			continue;

		int x = plot_x(plot, marker->time_ns);
		int width = (int)min_i64(fonts_width(scene->fonts, FACE_SMALL, marker->text),
					 scene_pixels(scene, TEXT_WIDTH_LIMIT));
		/* At the right edge, the text stands before its tick. */
		int left = x + gap + width <= plot->right ? x + gap : x - gap - width;
		int row = take_row(&rows, left - gap, left + width + 2 * gap);

		if (row == ROW_LIMIT)
			continue;

		int bottom = top + (row + 1) * height;

		scene_add_plate(scene, (struct box){ x, bottom - height + gap, x + 1, bottom }, 0,
				INK_TEXT, 1);
		scene_add_text(scene,
			       (struct slot){ left, left + width, bottom - gap / 2, FACE_SMALL,
					      ANCHOR_LEFT },
			       INK_DIM, marker->text);
		written++;
	}
	return (struct marker_rows){ top + rows.count * height, written };
}
