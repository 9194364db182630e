/* Reading a process's map holds up its own changes to it, so that is done seldom. */
#include "libraries.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SOONEST_NS (100 * NS_PER_MS)
/* A library can be unloaded, and another take its place. */
#define STALE_NS (30 * NS_PER_S)

struct mapping {
	uint64_t start, end;
	bool is_code;
	const char *name; /* "" for anonymous memory */
};

/* "start-end permissions offset device inode   path" */
static bool parse_mapping(char *line, struct mapping *mapping)
{
	char *at = line;

	line[strcspn(line, "\n")] = '\0';
	mapping->start = strtoull(at, &at, 16);
	if (*at != '-')
		return false;
	mapping->end = strtoull(at + 1, &at, 16);
	if (strlen(at) < strlen(" r-xp"))
		return false;
	mapping->is_code = at[3] == 'x';
	at += strcspn(at, "/[");
	mapping->name = *at == '/' && strncmp(at, "/memfd:", strlen("/memfd:")) != 0
				? strrchr(at, '/') + 1
				: "";

	char *deleted = strstr(at, " (deleted)");

	if (deleted)
		*deleted = '\0';
	return true;
}

static bool is_windows_image(const char *name)
{
	return fnmatch("*.dll", name, FNM_CASEFOLD) == 0 ||
	       fnmatch("*.exe", name, FNM_CASEFOLD) == 0;
}

/*
 * Wine copies the sections of an image that are not aligned to pages in its file. Then only the
 * header is mapped from the file, and the code is the anonymous range that follows it.
 */
static void read_map(struct libraries *libraries, FILE *file)
{
	struct code_range header = { 0 };
	struct mapping mapping;
	char *line = NULL;
	size_t size = 0, count = 0;

	while (getline(&line, &size, file) > 0 && parse_mapping(line, &mapping)) {
		if (mapping.is_code) {
			bool follows_header = !mapping.name[0] && mapping.start == header.end;
			struct code_range range = { mapping.start, mapping.end, "" };

			snprintf(range.name, NAME_SIZE, "%s",
				 follows_header ? header.name : mapping.name);
			libraries->ranges = grow_array(libraries->ranges, &libraries->capacity,
						       count + 1, sizeof(range));
			libraries->ranges[count++] = range;
		} else if (is_windows_image(mapping.name)) {
			header.end = mapping.end;
			snprintf(header.name, NAME_SIZE, "%s", mapping.name);
		}
	}
	/* A game that has just ended has an empty map. */
	if (count)
		libraries->count = count;
	free(line);
}

static int compare_with_range(const void *key, const void *item)
{
	const struct code_range *range = item;
	uint64_t address = *(const uint64_t *)key;

	return (address >= range->end) - (address < range->start);
}

static const struct code_range *find_range(const struct libraries *libraries, uint64_t address)
{
	return libraries->count ? bsearch(&address, libraries->ranges, libraries->count,
					  sizeof(struct code_range), compare_with_range)
				: NULL;
}

void libraries_cover(struct libraries *libraries, const char *procfs, int32_t pid,
		     const struct path_reply *reply, int64_t now_ns)
{
	int64_t age_ns = now_ns - libraries->read_at_ns;
	bool is_needed = false;
	char path[PATH_MAX];

	for (uint32_t i = 0; i < reply->sample_count; i++) {
		uint64_t page = reply->samples[i].page;

		is_needed |= page && (age_ns >= STALE_NS || !find_range(libraries, page));
	}
	if (!is_needed || age_ns < SOONEST_NS)
		return;
	libraries->read_at_ns = now_ns;
	snprintf(path, sizeof(path), "%s/%d/maps", procfs ? procfs : "/proc", pid);

	FILE *file = fopen(path, "re");

	if (file) {
		read_map(libraries, file);
		fclose(file);
	}
}

const char *libraries_name(const struct libraries *libraries, uint64_t address)
{
	const struct code_range *range = find_range(libraries, address);

	return range ? range->name : "";
}

void libraries_finish(struct libraries *libraries)
{
	free(libraries->ranges);
	*libraries = (struct libraries){ 0 };
}
