/*
 * Which graphics drivers and which Wine a process has loaded. It reads the list of the process's
 * mapped files, and those files on disk: never the process's memory. No path is passed on.
 */
#ifndef SETUP_SOFTWARE_H
#define SETUP_SOFTWARE_H

#include "common/map.h"
#include "line.h"

/* Empty where there is none, or where the process is another user's. */
struct software {
	struct line graphics, wine;
};

/* `versions` remembers what each file held, so that it is read once. Free its values at the end. */
struct software software_find(const char *procfs, int32_t pid, struct map *versions);

#endif
