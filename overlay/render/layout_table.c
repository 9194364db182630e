/* Places the breakdown. Columns have fixed widths, so that no figure moves another. */
#include "layout.h"

enum { INDENT = 10, NARROWEST_NAME = 130, SPARK_WIDTH = 62, SPARK_GAP = 12 };

static const int column_widths[COLUMN_COUNT] = {
	[COLUMN_REQUESTS] = 48, [COLUMN_WAITS] = 54, [COLUMN_BLOCKED] = 68,
	[COLUMN_LONGEST] = 60,  [COLUMN_BUSY] = 42,  [COLUMN_MEMORY] = 64,
};

struct grid {
	const struct table *table;
	int cells_right;
	bool has_spark_column; /* with every other column, the sparklines go under the figures */
};

static struct grid plan_grid(const struct layout *layout, const struct table *table)
{
	int points = INDENT + NARROWEST_NAME + SPARK_GAP + SPARK_WIDTH;

	for (size_t column = 0; column < COLUMN_COUNT; column++)
		points += table->has_column[column] ? column_widths[column] : 0;

	bool has_room = table->spark_title && px(layout, points) <= layout->right - layout->left;

	return (struct grid){ table,
			      layout->right - (has_room ? px(layout, SPARK_GAP + SPARK_WIDTH) : 0),
			      has_room };
}

/* From the right. Returns where the text of the leftmost begins, which a name may reach. */
static int place_cells(const struct layout *layout, const struct grid *grid, struct slot slot,
		       enum ink ink, const char *const *texts)
{
	int edge = grid->cells_right, begin = edge;

	slot.anchor = ANCHOR_RIGHT;
	for (size_t column = COLUMN_COUNT; column-- > 0;) {
		if (!grid->table->has_column[column])
			continue;

		/* A figure too wide for its column pushes the others aside, and is never cut. */
		slot.right = (int)min_i64(edge, begin);
		begin = slot.right - scene_add_text(layout->scene, slot, ink, texts[column]) -
			px(layout, 6);
		edge -= px(layout, column_widths[column]);
	}
	return (int)min_i64(begin, edge + px(layout, 18));
}

static void place_titles(struct layout *layout, const struct grid *grid)
{
	struct slot slot = next_line(layout, 16, FACE_SMALL);

	scene_add_text(layout->scene, slot, INK_DIM, "CLIENT");
	place_cells(layout, grid, slot, INK_DIM, column_titles);
	slot.anchor = ANCHOR_RIGHT;
	if (grid->has_spark_column)
		scene_add_text(layout->scene, slot, INK_DIM, grid->table->spark_title);
}

/* The line under a client's name, and its sparkline. */
static void place_details(struct layout *layout, const struct grid *grid, const struct row *row)
{
	struct slot slot = next_line(layout, 13, FACE_SMALL);
	struct box spark = { layout->right - px(layout, SPARK_WIDTH - 4),
			     slot.baseline - px(layout, grid->has_spark_column ? 21 : 9),
			     layout->right, slot.baseline + px(layout, 1) };

	slot.left += px(layout, INDENT);
	if (grid->table->spark_title)
		slot.right = spark.left - px(layout, SPARK_GAP);
	if (row->spark.count > 0)
		scene_add_series(layout->scene, spark, &row->spark);

	struct slot engines = slot;
	int behind = scene_measure(layout->scene, FACE_SMALL, &row->behind);

	if (behind > 0)
		engines.right -= (int)min_i64(behind, (slot.right - slot.left) * 2 / 3) +
				 px(layout, SPARK_GAP);

	int width = scene_add_phrase(layout->scene, engines, &row->engines);

	slot.left += width + (width > 0 ? px(layout, SPARK_GAP) : 0);
	scene_add_phrase(layout->scene, slot, &row->behind);
}

static void place_row(struct layout *layout, const struct grid *grid, const struct row *row)
{
	bool is_thread = row->kind == ROW_THREAD;
	struct slot slot =
		is_thread ? next_line(layout, 14, FACE_SMALL) : next_line(layout, 19, FACE_BODY);
	const char *texts[COLUMN_COUNT];

	for (size_t column = 0; column < COLUMN_COUNT; column++)
		texts[column] = row->cells[column].text;
	slot.right = place_cells(layout, grid, slot, row->kind == ROW_CLIENT ? INK_TEXT : INK_DIM,
				 texts);
	slot.left += px(layout, INDENT);
	scene_add_phrase(layout->scene, slot, &row->name);
	if (row->kind == ROW_CLIENT)
		place_details(layout, grid, row);

	/* A thread's bar is a faint continuation of its client's. */
	struct box bar = { layout->left, slot.baseline - px(layout, 10),
			   layout->left + px(layout, 4), layout->y + px(layout, 1) };

	scene_add_plate(layout->scene, bar, px(layout, 2),
			ink_pixel(row->ink, is_thread ? 0.4 : 1));
}

void layout_table(struct layout *layout, const struct table *table)
{
	struct grid grid = plan_grid(layout, table);

	place_titles(layout, &grid);
	for (size_t i = 0; i < table->row_count; i++)
		place_row(layout, &grid, &table->rows[i]);
}
