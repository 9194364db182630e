/* A table of text with aligned columns. */
#ifndef OUTPUT_GRID_H
#define OUTPUT_GRID_H

#include "common/base.h"
#include "common/text.h"

#include <stdio.h>

enum { GRID_COLUMN_LIMIT = 16 };

struct grid_column {
	char heading[32];
	size_t width; /* of its widest cell */
	bool is_figure;
};

/* A zeroed grid is empty. Every row has the same columns, each of which a cell names. */
struct grid {
	struct grid_column columns[GRID_COLUMN_LIMIT];
	size_t column_count, next_column, row_count;
	char *cells; /* one after another, each with its NUL */
	size_t size, capacity;
	int indent; /* beyond the usual two spaces */
};

/* Each takes clean text. Figures are aligned to the right. */
void grid_text(struct grid *grid, const char *heading, const char *text);
void grid_figure(struct grid *grid, const char *heading, struct short_text figure);
void grid_end_row(struct grid *grid);

/* Leaves out columns whose cells are all empty, and frees the grid. Without rows, writes nothing.
 */
void grid_write(struct grid *grid, FILE *out);

#endif
