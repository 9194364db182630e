/* An attribute that is read at every refresh. It stays open, since opening costs more than reading.
 */
#ifndef SENSORS_KEPT_FILE_H
#define SENSORS_KEPT_FILE_H

#include "common/base.h"

/* A zeroed one is closed and ready. */
struct kept_file {
	bool is_open;
	int fd;
};

/* As attribute_text. `folder` and `path` must stay the same until it is closed. */
bool kept_file_text(struct kept_file *file, int folder, const char *path, char *text, size_t size);
void kept_file_close(struct kept_file *file);

#endif
