#include "common/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

bool error_set(struct error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->text, sizeof(error->text), format, arguments);
	va_end(arguments);
	return false;
}

static void *require_memory(void *memory)
{
	if (!memory) {
		fputs("gpu-overlay: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return require_memory(calloc(count ? count : 1, size));
}

void *reallocate(void *items, size_t count, size_t size)
{
	return require_memory(reallocarray(items, count ? count : 1, size));
}

char *duplicate_text(const char *text)
{
	return require_memory(strdup(text));
}

void *grow_array(void *items, size_t *capacity, size_t needed, size_t size)
{
	if (needed <= *capacity)
		return items;

	size_t grown = *capacity * 2 > needed ? *capacity * 2 : needed;
	char *moved = reallocate(items, grown, size);

	memset(moved + *capacity * size, 0, (grown - *capacity) * size);
	*capacity = grown;
	return moved;
}

int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
