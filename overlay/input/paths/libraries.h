/* Which library or program file each address of a game belongs to. */
#ifndef INPUT_LIBRARIES_H
#define INPUT_LIBRARIES_H

#include "common/capture_path.h"
#include "common/event.h"

struct code_range {
	uint64_t start, end;
	char name[NAME_SIZE]; /* without its folder; "" for code that is in no file */
};

/* Zeroed is empty. */
struct libraries {
	struct code_range *ranges; /* in order of address */
	size_t count, capacity;
	int64_t read_at_ns;
};

void libraries_finish(struct libraries *libraries);

/* Reads the game's memory map, unless what is known is recent and holds all of these samples. */
void libraries_cover(struct libraries *libraries, const char *procfs, int32_t pid,
		     const struct path_reply *reply, int64_t now_ns);

const char *libraries_name(const struct libraries *libraries, uint64_t address); /* or "" */

#endif
