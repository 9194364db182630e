#include "tracefs.h"

#include "../rights.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

/* An id from anywhere else could stand for any tracepoint, so only the kernel's word counts. */
static bool is_on_tracefs(int fd)
{
	struct statfs status;

	return fstatfs(fd, &status) == 0 && status.f_type == TRACEFS_MAGIC;
}

/* Each of these returns a descriptor of tracefs's `events` folder, or -1 with errno set. */

static int open_events_in(int parent, const char *path)
{
	int top = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (top < 0)
		return -1;

	bool is_genuine = is_on_tracefs(top);
	int events = is_genuine ? openat(top, "events", O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	int error = is_genuine ? errno : EMEDIUMTYPE;

	close(top);
	errno = error;
	return events;
}

/* The mount is attached nowhere, so the machine's mounts stay as they were. */
static int open_events_privately(void)
{
	int mount = -1, events = -1;

	rights_raise(CAP_SYS_ADMIN);

	int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);

	if (context >= 0 && syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
		mount = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	if (mount >= 0) {
		events = open_events_in(mount, ".");
		close(mount);
	}
	if (context >= 0)
		close(context);
	rights_lower(CAP_SYS_ADMIN);
	return events;
}

/* Whether another place is worth a try. */
static bool is_absence(int error)
{
	return error != EACCES && error != EMFILE;
}

static int find_events(const char *path, enum tracefs_place *place)
{
	*place = path[0] ? TRACEFS_GIVEN : TRACEFS_USUAL;
	if (path[0])
		return open_events_in(AT_FDCWD, path);

	int events = open_events_in(AT_FDCWD, "/sys/kernel/tracing");

	if (events >= 0 || !is_absence(errno))
		return events;
	*place = TRACEFS_IN_DEBUGFS;
	events = open_events_in(AT_FDCWD, "/sys/kernel/debug/tracing");
	if (events >= 0 || !is_absence(errno))
		return events;
	*place = TRACEFS_PRIVATE;
	events = open_events_privately();
	if (events < 0) {
		*place = TRACEFS_NOWHERE;
		errno = ENOENT;
	}
	return events;
}

/* Returns 0 or an errno. */
static int read_format(int events, const struct catalog_entry *entry, struct record_format **format)
{
	char path[128];
	struct error ignored;

	snprintf(path, sizeof(path), "%s/%s/format", entry->system, entry->name);

	int fd = openat(events, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return errno;

	char *text = allocate(FORMAT_TEXT_LIMIT, 1);
	size_t size = 0;
	ssize_t count = is_on_tracefs(fd) ? 1 : -1;

	while (count > 0 && (count = read(fd, text + size, FORMAT_TEXT_LIMIT - size)) > 0)
		size += (size_t)count;
	close(fd);
	if (count == 0)
		*format = record_format_parse(entry->system, text, size, &ignored);
	free(text);
	return *format ? 0 : EIO;
}

int tracefs_read_formats(const char *path, struct record_format *formats[CATALOG_LIMIT],
			 uint64_t *damaged, enum tracefs_place *place)
{
	rights_raise(CAP_DAC_READ_SEARCH);

	int events = find_events(path, place);
	int failure = events < 0 ? errno : 0;

	for (size_t i = 0; !failure && i < catalog_count(); i++) {
		int error = read_format(events, catalog_at(i), &formats[i]);

		if (error == EIO)
			*damaged |= UINT64_C(1) << i;
		else if (error != ENOENT)
			failure = error;
	}
	if (events >= 0)
		close(events);
	rights_lower(CAP_DAC_READ_SEARCH);
	return failure;
}
