#include "line.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void line_add(struct line *line, const char *separator, const char *format, ...)
{
	size_t length = strlen(line->text);
	struct line part;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(part.text, sizeof(part.text), format, arguments);
	va_end(arguments);
	if (snprintf(line->text + length, sizeof(line->text) - length, "%s%s",
		     length ? separator : "", part.text) < 0)
		line->text[length] = '\0';
}
