#include "common/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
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

/*
 * Gives the draft the owner, group, ACL and mode of the file that it replaces. A draft that cannot
 * have that group gives its own group nothing.
 */
static void copy_permissions(int draft, const char *path, const struct stat *old)
{
	static const char acl_name[] = "system.posix_acl_access";
	char *acl = allocate(XATTR_SIZE_MAX, 1);
	ssize_t acl_size = getxattr(path, acl_name, acl, XATTR_SIZE_MAX);
	bool keeps_group = fchown(draft, old->st_uid, old->st_gid) == 0 ||
			   fchown(draft, (uid_t)-1, old->st_gid) == 0;

	if (acl_size > 0)
		keeps_group &= fsetxattr(draft, acl_name, acl, (size_t)acl_size, 0) == 0;
	else
		fremovexattr(draft, acl_name);
	fchmod(draft, old->st_mode & (S_IRWXU | S_IRWXO | (keeps_group ? S_IRWXG : 0)));
	free(acl);
}

/* Beside the file, since a rename cannot cross file systems. `old` is NULL for a new file. */
static FILE *open_draft(struct whole_file *file, const struct stat *old)
{
	const char *slash = strrchr(file->path, '/');
	int folder_length = slash ? (int)(slash + 1 - file->path) : 0;
	size_t size = (size_t)folder_length + 64;
	char *path = allocate(size, 1);

	snprintf(path, size, "%.*s.gpu-overlay-%d-%" PRIx64 ".part", folder_length, file->path,
		 (int)getpid(), (uint64_t)monotonic_ns());

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      old ? S_IRUSR | S_IWUSR : DEFFILEMODE);

	if (fd < 0) {
		free(path);
		return NULL;
	}
	file->draft_path = path;
	if (old)
		copy_permissions(fd, file->path, old);

	FILE *stream = fdopen(fd, "w");

	if (!stream)
		close(fd);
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

	/* A link to nowhere would fail the commit, when the work is already done. */
	if (!exists && !may_replace && lstat(path, &status) == 0)
		return fail(file, EEXIST, error);
	if (exists && S_ISREG(status.st_mode)) {
		if (!may_replace)
			return fail(file, EEXIST, error);
		/* A rename would ignore that the file is write-protected. */
		if (access(path, W_OK) != 0)
			return fail(file, errno, error);

		/* Replace what a link points to, and not the link. */
		char *target = realpath(path, NULL);

		if (!target)
			return fail(file, errno, error);
		free(file->path);
		file->path = target;
	}
	file->stream = exists && !S_ISREG(status.st_mode)
			       ? fopen(path, "we")
			       : open_draft(file, exists ? &status : NULL);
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
