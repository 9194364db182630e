/* Files that appear whole or not at all. */
#ifndef WHOLE_FILE_H
#define WHOLE_FILE_H

#include "common/base.h"

#include <stdio.h>

struct whole_file {
	FILE *stream;
	char *path;
	char *draft_path; /* NULL for "-", a pipe or a device, which are written directly */
	bool may_replace;
};

/*
 * "-" is standard output. Without `may_replace`, an existing file is refused. A file that is
 * replaced keeps its permissions.
 */
bool whole_file_open(struct whole_file *file, const char *path, bool may_replace,
		     struct error *error);

/* Puts the file in place if every write succeeded, and otherwise leaves nothing behind. */
bool whole_file_commit(struct whole_file *file, struct error *error);

/* Leaves nothing behind. Harmless after a commit, and on a zeroed file. */
void whole_file_abandon(struct whole_file *file);

#endif
