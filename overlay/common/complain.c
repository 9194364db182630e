#include "common/base.h"

#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>

void complain(const char *format, ...)
{
	char hostile[1024], clean[3 * sizeof(hostile)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(hostile, sizeof(hostile), format, arguments);
	va_end(arguments);
	text_clean(clean, sizeof(clean), hostile);
	fprintf(stderr, "gpu-overlay: %s\n", clean);
}
