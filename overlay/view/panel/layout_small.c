/* The two layouts to leave on while playing: a corner piece, and one line. */
#include "layout.h"

enum {
	MARGIN = 10,
	GAP = 12,
	NARROWEST_GRAPH = 40,
	BAR_HEIGHT = 26,
	BAR_BASELINE = 17,
	BAR_NAME_WIDTH = 130,
	BAR_GRAPH_WIDTH = 90,
	BAR_STATUS_WIDTH = 360,
	NARROWEST_STATUS = 110,
	NEWS_LINE_LIMIT = 2,
};

static void place_small_graph(const struct layout *layout, struct box box,
			      const struct graph *graph)
{
	scene_add_plate(layout->scene, box, px(layout, 2), INK_TEXT, PLATE_OPACITY);
	layout_plot(layout, box, graph, graph->chart.count - 1);
}

int layout_minimal(struct scene *scene, const struct content *content, int width)
{
	struct layout layout = { scene, scene_pixels(scene, MARGIN),
				 width - scene_pixels(scene, MARGIN), 0 };
	struct slot slot = next_line(&layout, 32, FACE_BODY);
	struct box graph = { 0, px(&layout, 10), layout.right, layout.y + px(&layout, 2) };
	size_t placed = 0;

	scene_clear(scene);
	if (content->figures.count > 0)
		placed = layout_lead(&layout, &slot, &content->figures);
	else
		slot.left += scene_add_phrase(scene, slot, &content->headline.title.left);
	graph.left = slot.left += px(&layout, 8);
	if (content->marks.count > 0) {
		slot.face = FACE_SMALL;
		slot.anchor = ANCHOR_RIGHT;
		if (scene_measure(scene, FACE_SMALL, &content->marks) <= slot.right - slot.left) {
			slot.baseline = px(&layout, 16);
			graph.top = px(&layout, 19);
		} else {
			slot = next_line(&layout, SMALL_LINE + 2, FACE_SMALL);
		}
		scene_add_phrase(scene, slot, &content->marks);
	}
	if (content->graph.chart.count > 0 &&
	    graph.right - graph.left >= px(&layout, NARROWEST_GRAPH))
		place_small_graph(&layout, graph, &content->graph);
	layout_figure_lines(&layout, &content->figures, placed);
	if (content->news.title.count > 0) {
		scene_add_phrase(scene, next_line(&layout, 21, FACE_BODY), &content->news.title);
		layout_paragraph(&layout, NULL, content->news.detail, INK_TEXT, NEWS_LINE_LIMIT);
	}
	layout_paragraph(&layout, NULL, content->headline.why_no_frames, INK_DIM,
			 WARNING_LINE_LIMIT);
	layout_paragraph(&layout, NULL, content->message, content->message_ink, MESSAGE_LINE_LIMIT);
	return layout.y + px(&layout, MARGIN);
}

/* The room that the figures take, found by placing them and starting again. */
static int figures_width(const struct layout *layout, struct slot slot,
			 const struct figures *figures)
{
	int left = slot.left;

	layout_figure_line(layout, &slot, figures->items, figures->count);
	scene_clear(layout->scene);
	return slot.left - left;
}

/* Whether `pixels` more fit into `*spare`. If so, they are taken from it. */
static bool take(int *spare, int pixels)
{
	if (pixels > *spare)
		return false;
	*spare -= pixels;
	return true;
}

/* The marks and the figures have the first claim to the width, then status, graph and name. */
struct size layout_bar(struct scene *scene, const struct content *content, int max_width)
{
	struct layout layout = { scene, scene_pixels(scene, MARGIN),
				 max_width - scene_pixels(scene, MARGIN), 0 };
	struct slot slot = next_line(&layout, BAR_BASELINE, FACE_BODY), part = slot;
	const struct phrase *name = &content->headline.title.left;
	int gap = px(&layout, GAP), marks = scene_measure(scene, FACE_SMALL, &content->marks);
	int name_width =
		(int)min_i64(scene_measure(scene, FACE_BODY, name), px(&layout, BAR_NAME_WIDTH));

	part.left += marks > 0 ? marks + gap : 0;

	int spare = part.right - part.left - figures_width(&layout, part, &content->figures);
	bool has_status = take(&spare, gap + px(&layout, NARROWEST_STATUS));
	int more_status = (int)min_i64(spare, px(&layout, BAR_STATUS_WIDTH - NARROWEST_STATUS));

	spare -= has_status ? more_status : 0;

	bool has_graph =
		content->graph.chart.count > 0 && take(&spare, gap + px(&layout, BAR_GRAPH_WIDTH));

	if (take(&spare, name_width + gap)) {
		part = slot;
		part.right = slot.left + name_width;
		scene_add_phrase(scene, part, name);
		slot.left = part.right + gap;
	}
	if (marks > 0) {
		part = slot;
		part.face = FACE_SMALL;
		slot.left += scene_add_phrase(scene, part, &content->marks) + gap;
	}
	layout_figure_line(&layout, &slot, content->figures.items, content->figures.count);
	if (has_graph) {
		struct box box = { slot.left + gap, px(&layout, 4),
				   slot.left + gap + px(&layout, BAR_GRAPH_WIDTH),
				   px(&layout, BAR_HEIGHT - 4) };

		place_small_graph(&layout, box, &content->graph);
		slot.left = box.right;
	}
	if (has_status) {
		slot.left += gap;
		slot.right = slot.left + px(&layout, NARROWEST_STATUS) + more_status;
		scene_add_phrase(scene, slot, &content->status);
		slot.left = slot.right;
	}
	return (struct size){ slot.left + px(&layout, MARGIN), px(&layout, BAR_HEIGHT) };
}
