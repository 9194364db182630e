#include "common/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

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

/* What this process's time namespace adds to clock_gettime(). */
static int64_t namespace_offset_ns;

/* Before main(), since a process that has confined itself can open no file. */
__attribute__((constructor)) static void read_namespace_offset(void)
{
	char own[64] = "", childrens[64] = "", seconds[24], nanoseconds[24];

	/* The file describes the children's namespace, which after unshare() is not ours. */
	if (readlink("/proc/self/ns/time", own, sizeof(own) - 1) < 0 ||
	    readlink("/proc/self/ns/time_for_children", childrens, sizeof(childrens) - 1) < 0 ||
	    strcmp(own, childrens) != 0)
		return;

	FILE *file = fopen("/proc/self/timens_offsets", "re");

	if (!file)
		return;
	if (fscanf(file, "%*s %23s %23s", seconds, nanoseconds) == 2)
		namespace_offset_ns =
			strtoll(seconds, NULL, 10) * NS_PER_S + strtoll(nanoseconds, NULL, 10);
	fclose(file);
}

int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec - namespace_offset_ns;
}

size_t memory_page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}
