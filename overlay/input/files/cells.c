#include "cells.h"

#include <math.h>
#include <strings.h>

static struct slice bare(struct slice cell)
{
	while (cell.start < cell.end && (is_blank(*cell.start) || *cell.start == '"'))
		cell.start++;
	while (cell.start < cell.end && (is_blank(cell.end[-1]) || cell.end[-1] == '"'))
		cell.end--;
	return cell;
}

void cells_split(struct cells *cells, struct slice line, char separator)
{
	const char *at = line.start;

	cells->count = 0;
	for (size_t index = 0; index < CELL_LIMIT; index++, at++) {
		const char *start = at;

		for (bool is_quoted = false; at < line.end && (is_quoted || *at != separator); at++)
			is_quoted ^= *at == '"';
		cells->items[index] = bare((struct slice){ start, at });
		if (slice_size(cells->items[index]))
			cells->count = index + 1;
		if (at == line.end)
			break;
	}
}

int cells_find(const struct cells *cells, const char *name)
{
	for (size_t i = 0; i < cells->count; i++) {
		if (slice_size(cells->items[i]) == strlen(name) &&
		    strncasecmp(cells->items[i].start, name, strlen(name)) == 0)
			return (int)i;
	}
	return -1;
}

static bool take_exponent(struct slice rest, int64_t *exponent)
{
	*exponent = 0;
	if (!slice_size(rest))
		return true;
	if (!slice_take_word(&rest, "e") && !slice_take_word(&rest, "E"))
		return false;

	bool is_negative = !slice_take_word(&rest, "+") && slice_take_word(&rest, "-");

	if (!slice_take_number(&rest, exponent) || slice_size(rest))
		return false;
	*exponent = is_negative ? -*exponent : *exponent;
	return true;
}

/* Not strtod(), which knows one mark only. */
bool cell_to_number(struct slice cell, double *number)
{
	double digits = 0, divisor = 1;
	bool has_digit = false, is_in_fraction = false;
	char mark = 0;
	int64_t exponent;

	for (; cell.start < cell.end; cell.start++) {
		char each = *cell.start;

		if (is_digit(each)) {
			digits = digits * 10 + (each - '0');
			divisor *= is_in_fraction ? 10 : 1;
			has_digit = true;
		} else if (each == '.' || each == ',') {
			/* What came since the last mark was a group, which has three digits. */
			if (is_in_fraction && divisor != 1000)
				return false;
			is_in_fraction = each != mark;
			mark = each;
			divisor = 1;
		} else if (each != ' ' && each != '\'') {
			break;
		}
	}
	if (!has_digit || !take_exponent(cell, &exponent))
		return false;
	*number = digits / divisor * (exponent ? pow(10, (double)exponent) : 1);
	return isfinite(*number);
}
