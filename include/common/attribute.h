/* The small files of sysfs and procfs, each named relative to an open folder. Needs only libc. */
#ifndef ATTRIBUTE_H
#define ATTRIBUTE_H

#include "common/base.h"

#include <dirent.h>

/* Returned by value, so that `path_of(...).text` can be an argument. */
struct attribute_path {
	char text[320];
};

struct attribute_path path_of(const char *format, ...) PRINTF_LIKE(1);

/* For use as `folder` below. -1 on failure, from which nothing can be read. */
int folder_open(int folder, const char *path);
void folder_close(int folder);
DIR *folder_list(int folder, const char *path);

/* The first entry, in version order, that begins with `prefix`. */
bool folder_first(int folder, const char *path, const char *prefix, char *name, size_t size);

/* Calls `visit` for each entry that begins with `prefix`, in version order. */
void folder_visit(int folder, const char *path, const char *prefix,
		  void (*visit)(void *context, const char *name), void *context);

/* Without white space at the end. On failure `text` is empty and errno is set. */
bool attribute_text(int folder, const char *path, char *text, size_t size);
bool attribute_number(int folder, const char *path, int64_t *number);
bool attribute_equals(int folder, const char *path, const char *expected);
bool attribute_exists(int folder, const char *path);

/* The steps of attribute_text. Reading a failed open's -1 fails, and leaves errno as it is. */
int attribute_open(int folder, const char *path);
bool attribute_read(int fd, char *text, size_t size);

/* The last part of what a link points to. */
bool attribute_link(int folder, const char *path, char *name, size_t size);

/* All of `text`, in decimal or after "0x". */
bool number_of_text(const char *text, int64_t *number);

/* The number that follows `prefix` and ends `name`, or -1. */
int32_t number_in_name(const char *name, const char *prefix);

static inline void copy_text(char *copy, size_t size, const char *text)
{
	size_t length = 0;

	for (; length + 1 < size && text[length]; length++)
		copy[length] = text[length];
	copy[length] = '\0';
}

bool has_prefix(const char *text, const char *prefix);

#endif
