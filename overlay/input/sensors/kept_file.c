#include "kept_file.h"

#include "common/attribute.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where sysfs and procfs fail a read of what has gone, other file systems give the old text. */
static bool is_still_there(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && status.st_nlink > 0;
}

bool kept_file_text(struct kept_file *file, int folder, const char *path, char *text, size_t size)
{
	if (file->is_open && is_still_there(file->fd) && attribute_read(file->fd, text, size))
		return true;

	/* The name may have passed to a new file, as when a pid is used again. */
	kept_file_close(file);
	file->fd = attribute_open(folder, path);
	file->is_open = file->fd >= 0;
	if (attribute_read(file->fd, text, size))
		return true;
	kept_file_close(file);
	return false;
}

void kept_file_close(struct kept_file *file)
{
	int cause = errno;

	if (file->is_open)
		close(file->fd);
	file->is_open = false;
	errno = cause;
}
