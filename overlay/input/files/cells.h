/* The cells of a table's line, as programs and spreadsheets in any locale write them. */
#ifndef CELLS_H
#define CELLS_H

#include "slice.h"

enum { CELL_LIMIT = 64 };

/* Each without its quotes and the blanks around it. Those past the limit are left out. */
struct cells {
	struct slice items[CELL_LIMIT];
	size_t count; /* up to the last that is not empty */
};

void cells_split(struct cells *cells, struct slice line, char separator);

/* The index of the cell with this text in any case, or -1. */
int cells_find(const struct cells *cells, const char *name);

/*
 * A number that is not negative. Of points and commas, one that stands last and only once is the
 * decimal mark, and the others group digits.
 */
bool cell_to_number(struct slice cell, double *number);

#endif
