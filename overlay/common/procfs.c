#include "common/procfs.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COMM_LENGTH = 15, PF_KTHREAD = 0x00200000 };

/* Returns how many bytes it read, and puts a NUL after them. */
static size_t read_file(const char *procfs, int32_t pid, const char *name, char *text, size_t size)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d/%s", procfs, pid, name);

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t length = fd < 0 ? 0 : max_i64(read(fd, text, size - 1), 0);

	if (fd >= 0)
		close(fd);
	text[length] = '\0';
	return (size_t)length;
}

static void copy_name(char name[NAME_SIZE], const char *start, size_t length)
{
	snprintf(name, NAME_SIZE, "%.*s", (int)length, start);
}

/* "PID (COMM) STATE PPID ...", where COMM may hold anything, brackets included. */
bool procfs_read_status(const char *procfs, int32_t pid, struct process_status *status)
{
	enum { STATE = 3, PARENT = 4, FLAGS = 9, START_TIME = 22, START_STACK = 28 };
	char text[1024];

	read_file(procfs, pid, "stat", text, sizeof(text));

	char *opening = strchr(text, '('), *closing = strrchr(text, ')'), *rest;

	*status = (struct process_status){ 0 };
	if (!opening || !closing || closing < opening)
		return false;
	copy_name(status->comm, opening + 1, (size_t)(closing - opening - 1));

	char *field = strtok_r(closing + 1, " ", &rest);

	for (int number = STATE; field; field = strtok_r(NULL, " ", &rest), number++) {
		if (number == PARENT)
			status->parent_pid = (int32_t)strtol(field, NULL, 10);
		else if (number == FLAGS)
			status->is_kernel_thread = strtoull(field, NULL, 10) & PF_KTHREAD;
		else if (number == START_TIME)
			status->start_ticks = strtoull(field, NULL, 10);
		else if (number == START_STACK)
			status->start_stack = strtoull(field, NULL, 10);
	}
	return true;
}

bool procfs_read_comm(const char *procfs, int32_t pid, int32_t tid, char comm[NAME_SIZE])
{
	char name[32];

	snprintf(name, sizeof(name), "task/%d/comm", tid);

	size_t length = read_file(procfs, pid, tid == pid ? "comm" : name, comm, NAME_SIZE);

	if (length && comm[length - 1] == '\n')
		comm[length - 1] = '\0';
	return length != 0;
}

static const char *base_name(const char *path, const char *end)
{
	while (end > path && end[-1] != '/' && end[-1] != '\\')
		end--;
	return end;
}

static const char *file_name(const char *path)
{
	return base_name(path, path + strlen(path));
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* "" where it cannot be read, as for another user's process. */
static const char *read_executable(const char *procfs, int32_t pid, char *target, size_t size)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d/exe", procfs, pid);
	target[max_i64(readlink(path, target, size - 1), 0)] = '\0';

	char *deleted = strstr(target, " (deleted)");

	if (deleted)
		*deleted = '\0';
	return file_name(target);
}

static bool is_wine_loader(const char *name)
{
	static const char *const loaders[] = { "wine", "wine64", "wine-preloader",
					       "wine64-preloader", "wine64-preloade" };

	for (size_t i = 0; i < ARRAY_LENGTH(loaders); i++) {
		if (strcmp(name, loaders[i]) == 0)
			return true;
	}
	return false;
}

/* Wine makes the Windows program the first argument; for a moment before, its loaders are. */
static bool name_windows_program(const char *arguments, size_t size, bool is_wine,
				 char name[NAME_SIZE])
{
	const char *path = arguments;

	for (; path < arguments + size && is_wine_loader(file_name(path)); is_wine = true)
		path += strlen(path) + 1;
	if (path >= arguments + size || path[0] == '-')
		return false;
	if (!is_wine && !(isalpha((unsigned char)path[0]) && starts_with(path + 1, ":\\")))
		return false;
	/* The first ".exe" that ends a word, in case the arguments are part of the same string. */
	for (const char *end = path; (end = strcasestr(end, ".exe"));) {
		end += strlen(".exe");
		if (*end == '\0' || *end == ' ') {
			const char *start = base_name(path, end);

			copy_name(name, start, (size_t)(end - start));
			return true;
		}
	}
	return false;
}

/* The kernel cut `comm` from the file that was run: a program, a link to one, or a script. */
static bool name_in_full(const char *arguments, size_t size, const char *executable,
			 const char *comm, char name[NAME_SIZE])
{
	const char *path = arguments;

	if (starts_with(executable, comm)) {
		copy_name(name, executable, strlen(executable));
		return true;
	}
	for (int i = 0; i < 2 && path < arguments + size; i++, path += strlen(path) + 1) {
		const char *file = file_name(path);

		/* Some programs join all their arguments into the first, with blanks. */
		if (starts_with(file, comm)) {
			copy_name(name, file, COMM_LENGTH + strcspn(file + COMM_LENGTH, " "));
			return true;
		}
	}
	return false;
}

/* What game engines and runtimes call their main thread, whatever the program. */
static bool says_nothing(const char *comm)
{
	static const char *const names[] = { "",         "main",        "MainThread",
					     "MainThrd", "Main Thread", "GameThread" };

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		if (strcasecmp(comm, names[i]) == 0)
			return true;
	}
	return false;
}

void procfs_read_name(const char *procfs, int32_t pid, const char *comm, char name[NAME_SIZE])
{
	char arguments[PATH_MAX], target[PATH_MAX];
	size_t size = read_file(procfs, pid, "cmdline", arguments, sizeof(arguments));
	const char *executable = read_executable(procfs, pid, target, sizeof(target));
	bool is_wine = is_wine_loader(executable) || is_wine_loader(comm);

	if (name_windows_program(arguments, size, is_wine, name))
		return;
	if (strlen(comm) == COMM_LENGTH && name_in_full(arguments, size, executable, comm, name))
		return;
	if (says_nothing(comm) && *executable)
		comm = executable;
	copy_name(name, comm, strlen(comm));
}
