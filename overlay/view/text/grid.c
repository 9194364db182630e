#include "grid.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { GUTTER = 2 };

static void add_cell(struct grid *grid, const char *heading, const char *text, bool is_figure)
{
	assert(grid->next_column < GRID_COLUMN_LIMIT);

	struct grid_column *column = &grid->columns[grid->next_column++];
	size_t size = strlen(text) + 1, width = text_width(text);

	if (grid->row_count == 0) {
		snprintf(column->heading, sizeof(column->heading), "%s", heading);
		column->is_figure = is_figure;
		grid->column_count++;
	}
	if (width > column->width)
		column->width = width;
	grid->cells = grow_array(grid->cells, &grid->capacity, grid->size + size, 1);
	memcpy(grid->cells + grid->size, text, size);
	grid->size += size;
}

void grid_text(struct grid *grid, const char *heading, const char *text)
{
	add_cell(grid, heading, text, false);
}

void grid_figure(struct grid *grid, const char *heading, struct short_text figure)
{
	add_cell(grid, heading, figure.text, true);
}

void grid_end_row(struct grid *grid)
{
	assert(grid->next_column == grid->column_count);
	grid->next_column = 0;
	grid->row_count++;
}

/* Spaces are owed until text follows them, so that no line ends in any. */
static void write_cell(FILE *out, const struct grid_column *column, const char *text, int *owed)
{
	if (column->width == 0)
		return;

	int width = (int)max_i64((int64_t)column->width, (int64_t)text_width(column->heading));
	int padding = width - (int)text_width(text);

	*owed += GUTTER + (column->is_figure ? padding : 0);
	if (*text) {
		fprintf(out, "%*s%s", *owed, "", text);
		*owed = 0;
	}
	*owed += column->is_figure ? 0 : padding;
}

void grid_write(struct grid *grid, FILE *out)
{
	const char *cell = grid->cells;
	bool has_headings = grid->column_count > 0 && grid->columns[0].heading[0];
	int owed = grid->indent;

	for (size_t i = 0; has_headings && i < grid->column_count; i++)
		write_cell(out, &grid->columns[i], grid->columns[i].heading, &owed);
	if (has_headings)
		fputc('\n', out);
	for (size_t row = 0; row < grid->row_count; row++) {
		owed = grid->indent;
		for (size_t i = 0; i < grid->column_count; i++, cell += strlen(cell) + 1)
			write_cell(out, &grid->columns[i], cell, &owed);
		fputc('\n', out);
	}
	free(grid->cells);
	*grid = (struct grid){ 0 };
}
