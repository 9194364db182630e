/* The full layout, top to bottom, and the pieces that the other layouts share. */
#include "layout.h"

#include <string.h>

enum {
	MARGIN = 14,
	GAP = 10,
	HEADLINE_HEIGHT = 35,
	BESIDE_LEAD = 140,
	SHARE_WIDTH = 190,
	NARROWEST_BUDGET = 120,
	NARROWEST_VERDICT = 110,
	GRAPH_HEIGHT = 74,
	GRAPH_GUTTER = 68,
	TILE_HEIGHT = 36,
	TILES_ACROSS = 2,
};

void layout_line(const struct layout *layout, struct slot slot, const struct line *line)
{
	struct slot right = slot;

	right.anchor = ANCHOR_RIGHT;
	if (line->right.count > 0)
		slot.right -=
			scene_add_phrase(layout->scene, right, &line->right) + px(layout, GAP);
	scene_add_phrase(layout->scene, slot, &line->left);
}

void layout_divider(struct layout *layout)
{
	layout->y += px(layout, GAP);
	scene_add_plate(
		layout->scene,
		(struct box){ layout->left, layout->y, layout->right, layout->y + px(layout, 0.7) },
		0, INK_TEXT, 0.15);
	layout->y += px(layout, 2);
}

void layout_meter(const struct layout *layout, struct box box, int16_t point, enum ink ink)
{
	if (point == SERIES_GAP)
		return;
	scene_add_plate(layout->scene, box, px(layout, 2), INK_TEXT, PLATE_OPACITY);
	box.right = box.left + ((box.right - box.left) * point + SERIES_TOP - 1) / SERIES_TOP;
	scene_add_plate(layout->scene, box, px(layout, 2), ink, 0.8);
}

/* The client's name takes up to two fifths of the line, and more if the GPU's leaves room. */
static void place_title(struct layout *layout, const struct content *content)
{
	const struct line *title = &content->headline.title;
	struct slot name = next_line(layout, 23, FACE_BODY), rest = name;
	int width = layout->right - layout->left, gap = px(layout, GAP);
	int spare = width - scene_measure(layout->scene, FACE_SMALL, &title->right) -
		    scene_measure(layout->scene, FACE_SMALL, &content->marks) - 3 * gap;

	name.right = name.left + (int)max_i64(width * 2 / 5, spare);
	rest.left += scene_add_phrase(layout->scene, name, &title->left) + gap;
	rest.face = FACE_SMALL;
	if (content->marks.count > 0) {
		struct box badge = {
			rest.left, rest.baseline - px(layout, 11),
			rest.left + gap + scene_measure(layout->scene, FACE_SMALL, &content->marks),
			rest.baseline + px(layout, 3)
		};

		scene_add_plate(layout->scene, badge, px(layout, 3), INK_TEXT, 0.16);
		scene_add_phrase(layout->scene,
				 (struct slot){ badge.left, badge.right, rest.baseline, FACE_SMALL,
						ANCHOR_MIDDLE },
				 &content->marks);
		rest.left = badge.right + gap;
	}
	rest.anchor = ANCHOR_RIGHT;
	scene_add_phrase(layout->scene, rest, &title->right);
}

/* Returns where it ends. */
static int place_share(const struct layout *layout, struct slot slot, const struct share *share)
{
	struct slot caption = layout_large(layout, slot, share->value.text, INK_TEXT, "00%");
	struct slot aside = caption;

	aside.baseline -= px(layout, 13);
	aside.face = FACE_SMALL;
	scene_add_phrase(layout->scene, aside, &share->aside);
	return caption.left + scene_add_text(layout->scene, caption, INK_DIM, share->caption);
}

void layout_cause_box(const struct layout *layout, struct box box, enum cause cause, int64_t ns)
{
	struct slot slot = { box.left + px(layout, 4), box.right - px(layout, 2),
			     box.bottom - px(layout, 4), FACE_SMALL, ANCHOR_LEFT };
	struct phrase name = { 0 }, whole = { 0 };

	phrase_add(&name, INK_BACKGROUND, "%s", cause_label(cause));
	phrase_add(&whole, INK_BACKGROUND, "%s %s", cause_label(cause),
		   format_hitch_length(ns).text);
	scene_add_plate(layout->scene, box, px(layout, 2), ink_of_cause(cause), 1);
	if (scene_measure(layout->scene, FACE_SMALL, &whole) <= slot.right - slot.left)
		scene_add_phrase(layout->scene, slot, &whole);
	else if (scene_measure(layout->scene, FACE_SMALL, &name) <= slot.right - slot.left)
		scene_add_phrase(layout->scene, slot, &name);
}

/* The bar stands on the baseline. Returns the line above it. */
static struct slot place_budget(const struct layout *layout, struct slot slot,
				const struct headline *headline)
{
	static const char caption[] = "usual frame";
	struct box box = { slot.left, slot.baseline - px(layout, 12), 0,
			   slot.baseline + px(layout, 3) };
	int width = slot.right - slot.left, gap = px(layout, 1);

	for (size_t i = 0; i < headline->budget.count; i++) {
		const struct budget_part *part = &headline->budget.parts[i];

		box.right = slot.left + width * part->end / SERIES_TOP;
		layout_cause_box(layout, box, part->cause, part->ns);
		box.left = box.right + gap;
	}
	slot.baseline -= px(layout, 17);

	struct slot small = slot;

	small.face = FACE_SMALL;
	if (fonts_width(layout->scene->fonts, FACE_SMALL, caption) + px(layout, GAP) +
		    scene_measure(layout->scene, FACE_BODY, &headline->verdict) <=
	    width)
		scene_add_text(layout->scene, small, INK_DIM, caption);
	return slot;
}

/* What was measured leads: the first field, else the client's share, else any other field. */
static void place_figures(struct layout *layout, const struct content *content)
{
	const struct figures *figures = &content->figures;
	const struct headline *headline = &content->headline;
	bool has_share = headline->share.value.text[0], has_budget = headline->budget.count > 0;
	struct slot slot = next_line(layout, HEADLINE_HEIGHT, FACE_BODY);
	size_t placed = 0;

	if (figures->has_first || (figures->count > 0 && !has_share)) {
		placed = layout_lead(layout, &slot, figures);
		slot.left = (int)max_i64(slot.left + px(layout, GAP),
					 layout->left + px(layout, BESIDE_LEAD));
	}
	if (has_budget && slot.right - slot.left >= px(layout, NARROWEST_BUDGET))
		slot = place_budget(layout, slot, headline);
	if (has_share &&
	    (placed == 0 || slot.right - slot.left >= px(layout, SHARE_WIDTH + NARROWEST_VERDICT)))
		slot.left = place_share(layout, slot, &headline->share) + px(layout, GAP);
	slot.anchor = ANCHOR_RIGHT;
	scene_add_phrase(layout->scene, slot, &headline->verdict);
	if (placed == 0 && !has_share && !has_budget && headline->verdict.count == 0)
		layout->y -= px(layout, HEADLINE_HEIGHT);
	layout->y += px(layout, 3);
	layout_figure_lines(layout, figures, placed);
	layout_paragraph(layout, NULL, headline->why_no_frames, INK_TEXT, WARNING_LINE_LIMIT);
}

/* A band as wide as each hitch is long, from the top of `box` to its foot. */
static void place_hitch_bands(const struct layout *layout, struct box box,
			      const struct graph *graph, double opacity)
{
	int width = box.right - box.left;
	int half = (int)max_i64(width / (HISTORY_BINS - 1) * 2 / 3, px(layout, 1));

	for (int i = 0; i < HISTORY_BINS; i++) {
		const struct hitch_mark *mark = &graph->hitches[i];
		struct box band = box;

		if (mark->us == 0)
			continue;
		band.left += width * mark->first_bin / (HISTORY_BINS - 1) - half;
		band.right = box.left + width * i / (HISTORY_BINS - 1) + half + 1;
		scene_add_plate(layout->scene, box_intersection(band, box), 0, mark->ink, opacity);
	}
}

void layout_plot(const struct layout *layout, struct box box, const struct graph *graph,
		 size_t first_series)
{
	place_hitch_bands(layout, box, graph, 0.4);
	for (size_t i = first_series; i < graph->chart.count; i++)
		scene_add_series(layout->scene, box, &graph->chart.series[i]);
	box.top = box.bottom - px(layout, 3);
	place_hitch_bands(layout, box, graph, 1);
}

static void place_hitch_labels(struct layout *layout, struct box box, const struct graph *graph)
{
	struct hitch_label labels[HITCH_LABEL_LIMIT];
	struct face_ruler ruler = scene_ruler(layout->scene, FACE_SMALL);
	struct slot slot = next_line(layout, 9, FACE_SMALL);
	size_t count = label_hitches(labels, graph, &ruler.ruler, box.right - box.left);

	for (size_t i = 0; i < count; i++) {
		slot.left = box.left + labels[i].left;
		scene_add_text(layout->scene, slot, labels[i].ink, labels[i].text.text);
	}
}

static void place_chart(const struct layout *layout, struct box box, const struct chart *chart)
{
	for (size_t i = 0; i < chart->count; i++)
		scene_add_series(layout->scene, box, &chart->series[i]);
}

static void place_stall_marks(const struct layout *layout, struct box box, const bool *has_stall)
{
	for (int i = 0; i < HISTORY_BINS; i++) {
		int x = box.left + (box.right - box.left) * i / (HISTORY_BINS - 1);

		if (has_stall[i])
			scene_add_stall_mark(layout->scene, x, box.bottom + px(layout, 1));
	}
}

/* To the right of `box`: the line's value, and from the foot up each series' name. */
static void place_graph_labels(const struct layout *layout, struct box box,
			       const struct graph *graph, int rule)
{
	struct slot slot = { box.right + px(layout, 4), layout->right, rule + px(layout, 4),
			     FACE_SMALL, ANCHOR_LEFT };

	scene_add_text(layout->scene, slot, INK_DIM, graph->rule_label.text);
	slot.baseline = box.bottom - px(layout, 4);
	for (size_t i = 0; i < graph->chart.count; i++) {
		const struct series *series = &graph->chart.series[i];
		const char *name = series->name, *space = strrchr(name, ' ');

		/* Of "work outstanding", the last word must do. */
		if (space &&
		    fonts_width(layout->scene->fonts, FACE_SMALL, name) > slot.right - slot.left)
			name = space + 1;
		scene_add_text(layout->scene, slot, series->ink, name);
		slot.baseline -= px(layout, 12);
	}
}

static void place_graph(struct layout *layout, const struct graph *graph)
{
	struct scene *scene = layout->scene;
	int top = layout->y + px(layout, GAP);
	struct box box = { layout->left, top, layout->right, top + px(layout, GRAPH_HEIGHT) };

	layout->y = box.bottom + px(layout, 3);
	scene_add_plate(scene, box, px(layout, 3), INK_TEXT, PLATE_OPACITY);
	if (graph->placeholder) {
		scene_add_text(scene,
			       (struct slot){ box.left, box.right,
					      top + px(layout, GRAPH_HEIGHT / 2.0 + 4), FACE_BODY,
					      ANCHOR_MIDDLE },
			       INK_DIM, graph->placeholder);
		return;
	}

	int rule = box.bottom - (box.bottom - box.top) * graph->rule / SERIES_TOP;

	/* The labels have a gutter, or they would cover hitches. */
	box.right -= px(layout, GRAPH_GUTTER);
	scene_add_dashes(scene, (struct box){ box.left, rule, box.right, rule + px(layout, 0.7) },
			 INK_TEXT, 0.28);
	layout_plot(layout, box, graph, 0);
	place_graph_labels(layout, box, graph, rule);
	place_stall_marks(layout, box, graph->has_stall);
	if (graph->marks_hitches)
		place_hitch_labels(layout, box, graph);
}

static void place_tally(struct layout *layout, const struct tally *tally)
{
	struct face_ruler ruler = scene_ruler(layout->scene, FACE_SMALL);

	scene_add_phrase(layout->scene, next_line(layout, 16, FACE_SMALL),
			 tally_within(tally, &ruler.ruler, layout->right - layout->left));
}

static void place_tiles(struct layout *layout, const struct tile *tiles, size_t count)
{
	int gap = px(layout, 6), inset = px(layout, 6);
	int pitch = (layout->right - layout->left + gap) / TILES_ACROSS;

	layout->y += px(layout, 4);
	for (size_t i = 0; i < count; i++) {
		int left = layout->left + (int)(i % TILES_ACROSS) * pitch;

		if (i % TILES_ACROSS == 0)
			layout->y += gap + px(layout, TILE_HEIGHT);

		struct box box = { left, layout->y - px(layout, TILE_HEIGHT), left + pitch - gap,
				   layout->y };

		scene_add_plate(layout->scene, box, px(layout, 3), INK_TEXT, PLATE_OPACITY);
		layout_line(layout,
			    (struct slot){ box.left + inset, box.right - inset,
					   box.top + px(layout, 13), FACE_SMALL, ANCHOR_LEFT },
			    &tiles[i].line);
		box.top += px(layout, 17);
		place_chart(layout, box, &tiles[i].chart);
		layout_meter(layout,
			     (struct box){ box.left + inset, box.top + inset, box.right - inset,
					   box.bottom - inset },
			     tiles[i].meter, INK_GOOD);
	}
}

void layout_paragraph(struct layout *layout, const char *sign, const char *text, enum ink ink,
		      int line_limit)
{
	struct face_ruler ruler = scene_ruler(layout->scene, FACE_SMALL);

	for (int line = 1; *text && line <= line_limit; line++) {
		struct slot slot = next_line(layout, SMALL_LINE, FACE_SMALL);

		if (sign && line == 1)
			scene_add_text(layout->scene, slot, ink, sign);
		if (sign)
			slot.left += px(layout, 14);
		if (line == line_limit) {
			scene_add_text(layout->scene, slot, ink, text);
			return;
		}

		struct phrase part = phrase_wrap(&text, ink, &ruler.ruler, slot.right - slot.left);

		scene_add_phrase(layout->scene, slot, &part);
	}
}

static void place_footer(struct layout *layout, const struct line *footer)
{
	int width = scene_measure(layout->scene, FACE_SMALL, &footer->left) +
		    scene_measure(layout->scene, FACE_SMALL, &footer->right);

	if (width + px(layout, GAP) > layout->right - layout->left && footer->left.count > 0) {
		scene_add_phrase(layout->scene, next_line(layout, SMALL_LINE, FACE_SMALL),
				 &footer->left);
		scene_add_phrase(layout->scene, next_line(layout, SMALL_LINE, FACE_SMALL),
				 &footer->right);
	} else if (width > 0) {
		layout_line(layout, next_line(layout, SMALL_LINE, FACE_SMALL), footer);
	}
}

static void place_foot(struct layout *layout, const struct content *content)
{
	if (content->fact_count == 0 && content->warning_count == 0 && !content->message[0] &&
	    !content->advice[0] && content->footer.left.count == 0 &&
	    content->footer.right.count == 0)
		return;
	layout_divider(layout);
	for (size_t i = 0; i < content->fact_count; i++)
		scene_add_phrase(layout->scene, next_line(layout, SMALL_LINE, FACE_SMALL),
				 &content->facts[i]);
	for (size_t i = 0; i < content->warning_count; i++)
		layout_paragraph(layout, "⚠", content->warnings[i], INK_WARNING,
				 WARNING_LINE_LIMIT);
	layout_paragraph(layout, NULL, content->advice, INK_DIM, WARNING_LINE_LIMIT);
	place_footer(layout, &content->footer);
	layout_paragraph(layout, NULL, content->message, content->message_ink, MESSAGE_LINE_LIMIT);
}

int layout_full(struct scene *scene, const struct content *content, int width, int slack)
{
	struct layout layout = { scene, scene_pixels(scene, MARGIN),
				 width - scene_pixels(scene, MARGIN), 0 };

	scene_clear(scene);
	place_title(&layout, content);
	place_figures(&layout, content);
	if (content->graph.is_shown)
		place_graph(&layout, &content->graph);
	if (content->latest.left.count > 0)
		layout_line(&layout, next_line(&layout, 21, FACE_BODY), &content->latest);
	if (content->tally.count > 0)
		place_tally(&layout, &content->tally);
	if (content->table.row_count > 0) {
		if (content->latest.left.count > 0 || !content->graph.is_shown)
			layout_divider(&layout);
		layout_table(&layout, &content->table);
	}
	layout.y += slack;
	if (content->tile_count > 0)
		place_tiles(&layout, content->tiles, content->tile_count);
	place_foot(&layout, content);
	return layout.y + px(&layout, 12);
}
