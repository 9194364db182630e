/* Places the breakdown. Columns have fixed widths, so that no figure moves another. */
#include "layout.h"

enum { INDENT = 10, NARROWEST_NAME = 120, SPARK_WIDTH = 56, SPARK_GAP = 12, METER_LEFT = 190 };

static const int column_widths[COLUMN_COUNT] = {
	[COLUMN_REQUESTS] = 48, [COLUMN_WAITS] = 54, [COLUMN_BLOCKED] = 68,
	[COLUMN_LONGEST] = 64,  [COLUMN_BUSY] = 52,  [COLUMN_MEMORY] = 68,
};

struct grid {
	const struct table *table;
	bool has_column[COLUMN_COUNT];
	int cells_right;
	bool has_sparks;
	bool stacks_memory; /* with every column, it goes under the GPU share */
	bool has_meters;    /* they take the room of the traced figures, where there are none */
};

/* A narrow panel gives up the sparklines, and then the columns of least worth. */
static struct grid plan_grid(const struct layout *layout, const struct table *table)
{
	int spare = layout->right - layout->left - px(layout, INDENT + NARROWEST_NAME);
	struct grid grid = { table, .cells_right = layout->right };

	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		enum column column = columns_by_worth[i];
		int width = px(layout, column_widths[column]);

		if (column == COLUMN_MEMORY && table->spark_title &&
		    spare >= px(layout, SPARK_GAP + SPARK_WIDTH)) {
			grid.has_sparks = true;
			grid.cells_right -= px(layout, SPARK_GAP + SPARK_WIDTH);
			spare -= px(layout, SPARK_GAP + SPARK_WIDTH);
		}
		grid.has_column[column] = table->has_column[column] && width <= spare;
		spare -= grid.has_column[column] ? width : 0;
	}
	grid.stacks_memory = table->has_column[COLUMN_MEMORY] && !grid.has_column[COLUMN_MEMORY] &&
			     grid.has_column[COLUMN_BUSY];
	grid.has_meters = !table->has_column[COLUMN_REQUESTS] && !table->has_column[COLUMN_WAITS] &&
			  spare >= px(layout, METER_LEFT - NARROWEST_NAME + SPARK_WIDTH);
	return grid;
}

/* From the right. Returns where the text of the leftmost begins, which a name may reach. */
static int place_cells(const struct layout *layout, const struct grid *grid, struct slot slot,
		       enum ink ink, const char *const *texts)
{
	int edge = grid->cells_right, begin = edge;

	slot.anchor = ANCHOR_RIGHT;
	for (size_t column = COLUMN_COUNT; column-- > 0;) {
		if (!grid->has_column[column])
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
	if (grid->has_sparks)
		scene_add_text(layout->scene, slot, INK_DIM, grid->table->spark_title);
}

/* The line under a client's name, and its sparkline. */
static void place_details(struct layout *layout, const struct grid *grid, const struct row *row)
{
	struct slot slot = next_line(layout, 13, FACE_SMALL);
	struct box spark = { layout->right - px(layout, SPARK_WIDTH),
			     slot.baseline - px(layout, 22), layout->right, slot.baseline };

	slot.left += px(layout, INDENT);
	slot.right = grid->cells_right;
	if (grid->has_sparks && row->spark.count > 0)
		scene_add_series(layout->scene, spark, &row->spark);
	if (grid->stacks_memory) {
		struct slot memory = slot;

		memory.anchor = ANCHOR_RIGHT;
		scene_add_text(layout->scene, memory, INK_DIM, row->cells[COLUMN_MEMORY].text);
		slot.right -= px(layout, column_widths[COLUMN_BUSY] + 4);
	}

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
	if (grid->has_meters) {
		struct box meter = { layout->left + px(layout, METER_LEFT),
				     slot.baseline - px(layout, 8),
				     slot.right - px(layout, SPARK_GAP), slot.baseline };

		layout_meter(layout, meter, row->meter, row->ink);
		slot.right = meter.left - px(layout, 6);
	}
	scene_add_phrase(layout->scene, slot, &row->name);
	if (row->kind == ROW_CLIENT || (row->kind == ROW_OTHERS && grid->stacks_memory))
		place_details(layout, grid, row);

	/* A thread's bar is a faint continuation of its client's. */
	struct box bar = { layout->left, slot.baseline - px(layout, 10),
			   layout->left + px(layout, 4), layout->y + px(layout, 1) };

	scene_add_plate(layout->scene, bar, px(layout, 2), row->ink, is_thread ? 0.4 : 1);
}

void layout_table(struct layout *layout, const struct table *table)
{
	struct grid grid = plan_grid(layout, table);

	place_titles(layout, &grid);
	for (size_t i = 0; i < table->row_count; i++)
		place_row(layout, &grid, &table->rows[i]);
}
