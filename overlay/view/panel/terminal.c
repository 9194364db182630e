/* The panel as lines of text. */
#include "content.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
	WIDEST = 100,
	NARROWEST_NAME = 14,
	WIDEST_NAME = 40,
	GRAPH_LEVELS = 2,
	SPARK_CELLS = 12,
	BUDGET_CELLS = 20,
	GAP = 2,
};

static const int column_cells[COLUMN_COUNT] = {
	[COLUMN_REQUESTS] = 8, [COLUMN_WAITS] = 8, [COLUMN_BLOCKED] = 10,
	[COLUMN_LONGEST] = 9,  [COLUMN_BUSY] = 5,  [COLUMN_MEMORY] = 9,
};

struct screen {
	FILE *out; /* NULL to count the lines only */
	int columns, rows;
	bool uses_colour;
	const struct colour_settings *colours;
	int column, row;
	int blanks; /* owed before the next text, so that no line ends in spaces */
};

static int measure_in_cells(const struct ruler *ruler, const char *text, bool is_bold)
{
	(void)ruler;
	(void)is_bold;
	return (int)text_width(text);
}

static const struct ruler cells = { measure_in_cells };

static bool is_writing(const struct screen *screen)
{
	return screen->out && screen->row < screen->rows;
}

static void move_to(struct screen *screen, int column)
{
	if (column <= screen->column)
		return;
	screen->blanks += column - screen->column;
	screen->column = column;
}

static void end_line(struct screen *screen)
{
	if (is_writing(screen))
		fputc('\n', screen->out);
	screen->row++;
	screen->column = 0;
	screen->blanks = 0;
}

static void write_span(struct screen *screen, struct span span, const char *text)
{
	bool is_bold = span.flags & SPAN_BOLD;

	if (!*text || !is_writing(screen))
		return;
	fprintf(screen->out, "%*s", screen->blanks, "");
	screen->blanks = 0;
	if (screen->uses_colour && (is_bold || span.ink != INK_TEXT || screen->colours->chosen))
		fprintf(screen->out, "\033[%s%sm%s\033[0m", is_bold ? "1;" : "",
			ink_rendition(screen->colours, span.ink).text, text);
	else
		fputs(text, screen->out);
}

/* From the cursor, shortened so as to end by column `limit`. */
static void put(struct screen *screen, const struct phrase *phrase, int limit)
{
	struct phrase fitted = *phrase;
	int room = (int)min_i64(limit, screen->columns) - screen->column;

	if (room <= 0)
		return;
	screen->column += phrase_fit(&fitted, &cells, room);
	for (size_t i = 0; i < fitted.count; i++)
		write_span(screen, fitted.spans[i], phrase_text(&fitted, i));
}

static void put_text(struct screen *screen, enum ink ink, const char *text, int limit)
{
	struct phrase phrase = { 0 };

	phrase_add_styled(&phrase, ink, 0, text);
	put(screen, &phrase, limit);
}

static void put_line(struct screen *screen, const struct phrase *phrase)
{
	if (phrase->count == 0)
		return;
	put(screen, phrase, screen->columns);
	end_line(screen);
}

/* Side by side where they fit, and otherwise one under the other. */
static void put_pair(struct screen *screen, const struct phrase *left, const struct phrase *right)
{
	int right_start = screen->columns - phrase_width(right, &cells);

	if (right->count > 0 && phrase_width(left, &cells) + GAP <= right_start) {
		put(screen, left, right_start);
		move_to(screen, right_start);
	} else {
		put_line(screen, left);
	}
	put_line(screen, right);
}

/* The range of `count` points that a cell stands for. */
static size_t first_point(size_t count, int cell, int width)
{
	return count * (size_t)cell / (size_t)width;
}

static size_t end_point(size_t count, int cell, int width)
{
	return (size_t)max_i64((int64_t)first_point(count, cell + 1, width),
			       (int64_t)first_point(count, cell, width) + 1);
}

/*
 * One of the `levels` lines that a series takes, counted from its foot. Each cell shows the highest
 * of its points, so that a spike survives.
 */
static void put_series(struct screen *screen, const struct series *series, int width, int level,
		       int levels)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	struct phrase phrase = { 0 };
	size_t blanks = 0;

	for (int cell = 0; series->count > 0 && cell < width; cell++) {
		int64_t highest = SERIES_GAP;

		for (size_t i = first_point(series->count, cell, width);
		     i < end_point(series->count, cell, width); i++)
			highest = max_i64(highest, series->points[i]);

		int64_t eighths = highest * 8 * levels / (SERIES_TOP + 1) + 1 - 8 * (int64_t)level;

		if (highest == SERIES_GAP || eighths <= 0) {
			blanks++;
			continue;
		}
		for (; blanks > 0; blanks--)
			phrase_add_styled(&phrase, series->ink, 0, blocks[0]);
		phrase_add_styled(&phrase, series->ink, 0, blocks[min_i64(eighths, 8)]);
	}
	put(screen, &phrase, screen->columns);
}

/* From the cursor on. Those past the end of the line go on to the next, or are left out. */
static void put_figures(struct screen *screen, const struct figures *figures, bool wraps)
{
	for (size_t i = 0; i < figures->count; i++) {
		const struct figure *figure = &figures->items[i];
		struct phrase phrase = { 0 };

		describe_figure(&phrase, figure, i ? figure - 1 : NULL, i ? 0 : SPAN_BOLD);
		if (screen->column > 0 &&
		    screen->column + GAP + phrase_width(&phrase, &cells) > screen->columns) {
			if (!wraps)
				return;
			end_line(screen);
			phrase = (struct phrase){ 0 };
			describe_figure(&phrase, figure, NULL, 0);
		}
		move_to(screen, screen->column ? screen->column + GAP : 0);
		put(screen, &phrase, screen->columns);
	}
}

/* Without colour the parts of a bar would look alike, so there are only their words. */
static void put_budget(struct screen *screen, const struct budget_bar *bar)
{
	put_text(screen, INK_DIM, "usual frame ", screen->columns);

	int left = screen->column;

	for (size_t i = 0; i < bar->count && screen->uses_colour; i++) {
		int end = left + (BUDGET_CELLS * bar->parts[i].end + SERIES_TOP / 2) / SERIES_TOP;
		struct phrase blocks = { 0 };

		for (int column = screen->column; column < end; column++)
			phrase_add_styled(&blocks, ink_of_cause(bar->parts[i].cause), 0, "█");
		put(screen, &blocks, screen->columns);
	}
	for (size_t i = 0; i < bar->count; i++) {
		struct phrase words = { 0 };

		phrase_add(&words, ink_of_cause(bar->parts[i].cause), "%s",
			   cause_label(bar->parts[i].cause));
		phrase_add(&words, INK_TEXT, " %s", format_hitch_length(bar->parts[i].ns).text);
		move_to(screen, screen->column + (i ? GAP : 1));
		put(screen, &words, screen->columns);
	}
}

static void put_headline(struct screen *screen, const struct content *content)
{
	const struct headline *headline = &content->headline;
	struct phrase title = content->marks, share = { 0 };

	if (title.count > 0)
		phrase_add(&title, INK_TEXT, " ");
	phrase_append(&title, &headline->title.left);
	put_pair(screen, &title, &headline->title.right);
	put_figures(screen, &content->figures, true);
	if (content->figures.count > 0)
		end_line(screen);
	if (headline->share.value.text[0]) {
		phrase_add_styled(&share, INK_TEXT, SPAN_BOLD, headline->share.value.text);
		phrase_add(&share, INK_TEXT, " %s", headline->share.caption);
		if (headline->share.aside.count > 0)
			phrase_add_item(&share, INK_DIM, "%s",
					phrase_text(&headline->share.aside, 0));
	}
	if (headline->budget.count > 0) {
		int verdict_left = screen->columns - phrase_width(&headline->verdict, &cells);

		put_budget(screen, &headline->budget);
		if (headline->verdict.count > 0 && screen->column + GAP <= verdict_left)
			move_to(screen, verdict_left);
		else
			end_line(screen);
		put_line(screen, &headline->verdict);
	} else {
		put_pair(screen, &share, &headline->verdict);
	}
}

static void put_stall_marks(struct screen *screen, const bool *has_stall, int left, int width)
{
	for (int cell = 0; cell < width; cell++) {
		size_t first = first_point(HISTORY_BINS, cell, width);

		if (!memchr(has_stall + first, true, end_point(HISTORY_BINS, cell, width) - first))
			continue;
		move_to(screen, left + cell);
		put_text(screen, INK_WARNING, "▲", screen->columns);
	}
	end_line(screen);
}

static void put_hitch_labels(struct screen *screen, const struct graph *graph, int left)
{
	struct hitch_label labels[HITCH_LABEL_LIMIT];
	size_t count = label_hitches(labels, graph, &cells, screen->columns - left);

	for (size_t i = 0; i < count; i++) {
		move_to(screen, left + labels[i].left);
		put_text(screen, labels[i].ink, labels[i].text.text, screen->columns);
	}
	end_line(screen);
}

/* Without a labelled top, nothing rises above the labelled line: that becomes the top. */
static struct series stretched(const struct graph *graph, struct series series)
{
	for (size_t i = 0; !graph->top_label.text[0] && i < series.count; i++)
		series.points[i] = series_point(series.points[i], graph->rule);
	return series;
}

static void put_graph(struct screen *screen, const struct graph *graph)
{
	const char *top = graph->top_label.text[0] ? graph->top_label.text : graph->rule_label.text;
	int left = (int)text_width(top) + 1;

	if (graph->placeholder) {
		put_text(screen, INK_DIM, graph->placeholder, screen->columns);
		end_line(screen);
	}
	for (size_t i = 0; i < graph->chart.count; i++)
		left = (int)max_i64(left, (int64_t)text_width(graph->chart.series[i].name) + 1);
	for (size_t i = graph->chart.count; i-- > 0;) {
		struct series series = stretched(graph, graph->chart.series[i]);

		for (int level = GRAPH_LEVELS; level-- > 0;) {
			put_text(screen, INK_DIM, level > 0 ? top : series.name, left);
			move_to(screen, left);
			put_series(screen, &series, screen->columns - left, level, GRAPH_LEVELS);
			end_line(screen);
		}
	}
	if (graph->marks_hitches)
		put_hitch_labels(screen, graph, left);
	else
		put_stall_marks(screen, graph->has_stall, left, screen->columns - left);
}

struct grid {
	bool has_column[COLUMN_COUNT], has_sparks;
	int name_cells;
};

static struct grid plan_grid(const struct table *table, int columns)
{
	struct grid grid = { .has_sparks = false };
	int spare = columns - NARROWEST_NAME;

	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		enum column column = columns_by_worth[i];

		grid.has_column[column] =
			table->has_column[column] && column_cells[column] <= spare;
		spare -= grid.has_column[column] ? column_cells[column] : 0;
	}
	grid.has_sparks = table->spark_title && GAP + SPARK_CELLS <= spare;
	spare -= grid.has_sparks ? GAP + SPARK_CELLS : 0;
	grid.name_cells = (int)min_i64(NARROWEST_NAME + spare, WIDEST_NAME);
	return grid;
}

static void put_cells(struct screen *screen, const struct grid *grid, enum ink ink,
		      const char *const *texts)
{
	int edge = grid->name_cells;

	for (size_t column = 0; column < COLUMN_COUNT; column++) {
		if (!grid->has_column[column])
			continue;
		edge += column_cells[column];
		move_to(screen,
			(int)max_i64(edge - (int)text_width(texts[column]), screen->column + 1));
		put_text(screen, ink, texts[column], screen->columns);
	}
	move_to(screen, edge + GAP);
}

static void put_row(struct screen *screen, const struct grid *grid, const struct row *row)
{
	const char *texts[COLUMN_COUNT];
	struct phrase details = row->engines;

	for (size_t column = 0; column < COLUMN_COUNT; column++)
		texts[column] = row->cells[column].text;
	if (screen->uses_colour && row->kind == ROW_CLIENT)
		put_text(screen, row->ink, "▌", screen->columns);
	move_to(screen, row->kind == ROW_THREAD ? GAP : screen->uses_colour);
	/* The first figure seldom fills its column, so a name may use the start of it. */
	put(screen, &row->name, grid->name_cells + 2);
	put_cells(screen, grid, row->kind == ROW_CLIENT ? INK_TEXT : INK_DIM, texts);
	if (grid->has_sparks)
		put_series(screen, &row->spark, SPARK_CELLS, 0, 1);
	end_line(screen);
	if (row->kind != ROW_CLIENT)
		return;
	if (details.count > 0 && row->behind.count > 0)
		phrase_add(&details, INK_DIM, " · ");
	phrase_append(&details, &row->behind);
	move_to(screen, GAP);
	put(screen, &details, screen->columns);
	end_line(screen);
}

static void put_table(struct screen *screen, const struct table *table)
{
	struct grid grid = plan_grid(table, screen->columns);

	end_line(screen);
	put_text(screen, INK_DIM, "CLIENT", screen->columns);
	put_cells(screen, &grid, INK_DIM, column_titles);
	if (grid.has_sparks)
		put_text(screen, INK_DIM, table->spark_title, screen->columns);
	end_line(screen);
	for (size_t i = 0; i < table->row_count; i++)
		put_row(screen, &grid, &table->rows[i]);
}

static void put_tile(struct screen *screen, const struct tile *tile)
{
	int spark_left = screen->columns - 2 * SPARK_CELLS;

	put(screen, &tile->line.left, NARROWEST_NAME - 1);
	move_to(screen, NARROWEST_NAME);
	put(screen, &tile->line.right, screen->columns);
	if (tile->chart.count > 0 && screen->column < spark_left) {
		move_to(screen, spark_left);
		put_series(screen, &tile->chart.series[0], 2 * SPARK_CELLS, 0, 1);
	}
	end_line(screen);
}

static void put_paragraph(struct screen *screen, const char *sign, const char *text, enum ink ink,
			  int line_limit)
{
	for (int line = 1; *text && line <= line_limit; line++) {
		if (line == 1)
			put_text(screen, ink, sign, screen->columns);
		move_to(screen, (int)text_width(sign));
		if (line == line_limit) {
			put_text(screen, ink, text, screen->columns);
		} else {
			struct phrase part =
				phrase_wrap(&text, ink, &cells, screen->columns - screen->column);

			put(screen, &part, screen->columns);
		}
		end_line(screen);
	}
}

static void put_small(struct screen *screen, const struct content *content)
{
	bool is_bar = content->layout == LAYOUT_BAR;

	put(screen, &content->marks, screen->columns);
	if (content->figures.count == 0) {
		move_to(screen, screen->column ? screen->column + GAP : 0);
		put(screen, &content->headline.title.left, screen->columns);
	}
	put_figures(screen, &content->figures, !is_bar);
	move_to(screen, screen->column + GAP);
	put(screen, &content->status, screen->columns);
	end_line(screen);
	if (is_bar)
		return;
	put_line(screen, &content->news.title);
	put_paragraph(screen, "", content->news.detail, INK_TEXT, WARNING_LINE_LIMIT);
	put_paragraph(screen, "", content->headline.why_no_frames, INK_DIM, WARNING_LINE_LIMIT);
	put_paragraph(screen, "", content->message, content->message_ink, MESSAGE_LINE_LIMIT);
}

/* Returns how many lines it needs. */
static int put_content(struct screen screen, const struct content *content)
{
	if (content->layout != LAYOUT_FULL) {
		put_small(&screen, content);
		return screen.row;
	}
	put_headline(&screen, content);
	put_paragraph(&screen, "", content->headline.why_no_frames, INK_TEXT, WARNING_LINE_LIMIT);
	if (content->graph.is_shown)
		put_graph(&screen, &content->graph);
	put_pair(&screen, &content->latest.left, &content->latest.right);
	put_line(&screen, tally_within(&content->tally, &cells, screen.columns));
	if (content->table.row_count > 0)
		put_table(&screen, &content->table);
	if (content->tile_count > 0)
		end_line(&screen);
	for (size_t i = 0; i < content->tile_count; i++)
		put_tile(&screen, &content->tiles[i]);
	if (content->table.row_count > 0 || content->tile_count > 0)
		end_line(&screen);
	for (size_t i = 0; i < content->fact_count; i++)
		put_line(&screen, &content->facts[i]);
	for (size_t i = 0; i < content->warning_count; i++)
		put_paragraph(&screen, "⚠ ", content->warnings[i], INK_WARNING, WARNING_LINE_LIMIT);
	put_paragraph(&screen, "", content->advice, INK_DIM, WARNING_LINE_LIMIT);
	put_pair(&screen, &content->footer.left, &content->footer.right);
	put_paragraph(&screen, "", content->message, content->message_ink, MESSAGE_LINE_LIMIT);
	return screen.row;
}

void panel_write_text(FILE *out, const struct snapshot *snapshot, const struct panel_view *view,
		      int columns, int rows, bool uses_colour)
{
	struct content *content = allocate(1, sizeof(*content));
	struct allowance allowance = allowance_in_full(view);
	struct screen screen = {
		.columns = columns > 0 && columns < WIDEST ? columns : WIDEST,
		.rows = rows > 0 ? rows : INT_MAX,
		.uses_colour = uses_colour,
		.colours = &view->settings.colours,
	};

	do
		content_fill(content, snapshot, &allowance);
	while (put_content(screen, content) > screen.rows && allowance_reduce(&allowance, view));
	screen.out = out;
	put_content(screen, content);
	free(content);
}
