#ifndef OUTPUT_CSV_H
#define OUTPUT_CSV_H

#include <stdio.h>

/* A comma, and then clean text as a cell that a spreadsheet keeps as text. */
void csv_write_name(FILE *out, const char *name);

#endif
