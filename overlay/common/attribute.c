#include "common/attribute.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct attribute_path path_of(const char *format, ...)
{
	struct attribute_path path;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path.text, sizeof(path.text), format, arguments);
	va_end(arguments);
	return path;
}

bool has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

int folder_open(int folder, const char *path)
{
	return openat(folder, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

void folder_close(int folder)
{
	if (folder >= 0)
		close(folder);
}

DIR *folder_list(int folder, const char *path)
{
	int fd = openat(folder, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *list = fd < 0 ? NULL : fdopendir(fd);

	if (!list)
		folder_close(fd);
	return list;
}

void folder_visit(int folder, const char *path, const char *prefix,
		  void (*visit)(void *context, const char *name), void *context)
{
	struct dirent **entries;
	int count = scandirat(folder, path, &entries, NULL, versionsort);

	if (count < 0)
		return;
	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.' && has_prefix(entries[i]->d_name, prefix))
			visit(context, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
}

static void keep_first(void *context, const char *name)
{
	char *first = context;

	if (!first[0])
		copy_text(first, NAME_MAX + 1, name);
}

bool folder_first(int folder, const char *path, const char *prefix, char *name, size_t size)
{
	char first[NAME_MAX + 1] = "";

	folder_visit(folder, path, prefix, keep_first, first);
	copy_text(name, size, first);
	return first[0];
}

int attribute_open(int folder, const char *path)
{
	return openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool attribute_read(int fd, char *text, size_t size)
{
	/* The kernel makes these files whole and anew for each read from the start. */
	ssize_t length = fd < 0 ? -1 : pread(fd, text, size - 1, 0);

	if (length < 0) {
		text[0] = '\0';
		return false;
	}
	while (length > 0 && (unsigned char)text[length - 1] <= ' ')
		length--;
	text[length] = '\0';
	return true;
}

bool attribute_text(int folder, const char *path, char *text, size_t size)
{
	int fd = attribute_open(folder, path);
	bool was_read = attribute_read(fd, text, size);
	int cause = errno;

	if (fd >= 0)
		close(fd);
	errno = cause;
	return was_read;
}

bool number_of_text(const char *text, int64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoll(text, &end, has_prefix(text, "0x") ? 16 : 10);
	if (end == text || *end)
		errno = EBADMSG;
	return errno == 0;
}

bool attribute_number(int folder, const char *path, int64_t *number)
{
	char text[32];

	return attribute_text(folder, path, text, sizeof(text)) && number_of_text(text, number);
}

bool attribute_equals(int folder, const char *path, const char *expected)
{
	char text[32];

	return attribute_text(folder, path, text, sizeof(text)) && strcmp(text, expected) == 0;
}

bool attribute_exists(int folder, const char *path)
{
	return faccessat(folder, path, F_OK, 0) == 0;
}

bool attribute_link(int folder, const char *path, char *name, size_t size)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(folder, path, target, sizeof(target) - 1);

	if (length < 0)
		return false;
	target[length] = '\0';
	copy_text(name, size, basename(target));
	return true;
}

int32_t number_in_name(const char *name, const char *prefix)
{
	if (!has_prefix(name, prefix))
		return -1;

	const char *digits = name + strlen(prefix);
	size_t count = strspn(digits, "0123456789");

	return count == 0 || count > 9 || digits[count] ? -1 : (int32_t)strtol(digits, NULL, 10);
}
