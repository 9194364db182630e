/* The text of one EVENT_SETUP. What does not fit is cut. */
#ifndef SETUP_LINE_H
#define SETUP_LINE_H

#include "common/base.h"

struct line {
	char text[256];
};

/* Appends to the line, after `separator` unless the line is empty. */
void line_add(struct line *line, const char *separator, const char *format, ...) PRINTF_LIKE(3);

#endif
