#include "common/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(struct whole_file *file, int cause, struct error *error)
{
	if (cause == EEXIST)
		error_set(error, "%s exists already: choose another name, or add --force",
			  file->path);
	else
		error_set(error, "cannot write %s: %s",
			  strcmp(file->path, "-") == 0 ? "standard output" : file->path,
			  strerror(cause));
	whole_file_abandon(file);
	return false;
}

/* Beside the file, since a rename cannot cross file systems. */
static FILE *open_draft(struct whole_file *file)
{
	const char *slash = strrchr(file->path, '/');
	int folder_length = slash ? (int)(slash + 1 - file->path) : 0;
	size_t size = (size_t)folder_length + 64;
	char *path = allocate(size, 1);

	snprintf(path, size, "%.*s.gpu-overlay-%d-%" PRIx64 ".part", folder_length, file->path,
		 (int)getpid(), (uint64_t)monotonic_ns());

	FILE *stream = fopen(path, "wxe");

	if (stream)
		file->draft_path = path;
	else
		free(path);
	return stream;
}

/* As /dev/stdout does. Replacing that file would lose what `>>` was to keep. */
static bool names_standard_output(const char *path)
{
	struct stat named, output;

	return strcmp(path, "-") == 0 ||
	       (stat(path, &named) == 0 && S_ISREG(named.st_mode) &&
		fstat(STDOUT_FILENO, &output) == 0 && named.st_dev == output.st_dev &&
		named.st_ino == output.st_ino);
}

bool whole_file_open(struct whole_file *file, const char *path, bool may_replace,
		     struct error *error)
{
	struct stat status;

	*file = (struct whole_file){ .path = duplicate_text(path), .may_replace = may_replace };
	if (names_standard_output(path)) {
		file->stream = stdout;
		return true;
	}

	bool exists = stat(path, &status) == 0;

	if (exists && S_ISREG(status.st_mode)) {
		if (!may_replace)
			return fail(file, EEXIST, error);

		/* Replace what a link points to, and not the link. */
		char *target = realpath(path, NULL);

		if (!target)
			return fail(file, errno, error);
		free(file->path);
		file->path = target;
	}
	file->stream = exists && !S_ISREG(status.st_mode) ? fopen(path, "we") : open_draft(file);
	return file->stream || fail(file, errno, error);
}

static int put_in_place(const struct whole_file *file)
{
	if (file->may_replace)
		return rename(file->draft_path, file->path);
	if (renameat2(AT_FDCWD, file->draft_path, AT_FDCWD, file->path, RENAME_NOREPLACE) == 0)
		return 0;
	/* NFS and some FUSE file systems lack RENAME_NOREPLACE, but have links. */
	return errno == EINVAL ? link(file->draft_path, file->path) : -1;
}

bool whole_file_commit(struct whole_file *file, struct error *error)
{
	FILE *stream = file->stream;

	/* After an earlier failed write, errno most likely still holds its cause. */
	if (fflush(stream) != 0 || ferror(stream))
		return fail(file, errno ? errno : EIO, error);
	file->stream = NULL;
	if (stream != stdout && fclose(stream) != 0)
		return fail(file, errno, error);
	if (file->draft_path && put_in_place(file) != 0)
		return fail(file, errno, error);
	whole_file_abandon(file);
	return true;
}

void whole_file_abandon(struct whole_file *file)
{
	if (file->stream && file->stream != stdout)
		fclose(file->stream);
	if (file->draft_path)
		unlink(file->draft_path);
	free(file->draft_path);
	free(file->path);
	*file = (struct whole_file){ 0 };
}
