/* Finds a trace.dat's clocks, which libtracecmd has no public call for. See trace-cmd.dat(5). */
#include "trace_dat.h"

#include "common/perf_data.h"
#include "cursor.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { OPTION_DONE = 0, OPTION_BUFFER = 3, OPTION_CLOCK = 4, OPTION_LIMIT = 1 << 16 };

struct walk {
	struct cursor file, cursor;
	bool is_big_endian, has_clocks;
	uint64_t cpus;
	const char *found;
};

static uint64_t take_number(struct walk *walk, size_t size)
{
	const char *bytes = cursor_take(&walk->cursor, size);
	uint64_t number = 0;

	for (size_t i = 0; bytes && i < size; i++)
		number = number << 8 | (uint8_t)bytes[walk->is_big_endian ? i : size - 1 - i];
	return number;
}

/* Bytes that follow their count, which has `count_size` bytes. */
static struct cursor take_counted(struct walk *walk, size_t count_size)
{
	uint64_t size = take_number(walk, count_size);
	const char *bytes = cursor_take(&walk->cursor, size);

	return (struct cursor){ .at = bytes ? bytes : "", .left = bytes ? (size_t)size : 0 };
}

static void go_to(struct walk *walk, uint64_t offset)
{
	walk->cursor = walk->file;
	cursor_take(&walk->cursor, offset);
}

/* `text` is the name, or tracefs's list with the chosen one in brackets. */
static void check_clock(struct walk *walk, struct cursor text)
{
	static const char *const of_ticks[] = { "counter", "uptime", "x86-tsc", "ppc-tb" };
	const char *bracket = memchr(text.at, '[', text.left);

	if (bracket)
		cursor_take(&text, (size_t)(bracket + 1 - text.at));
	for (size_t i = 0; i < ARRAY_LENGTH(of_ticks); i++) {
		if (text.left >= strlen(of_ticks[i]) &&
		    memcmp(text.at, of_ticks[i], strlen(of_ticks[i])) == 0)
			walk->found = of_ticks[i];
	}
}

static void skip_formats(struct walk *walk)
{
	for (uint64_t count = take_number(walk, 4); count && walk->cursor.left; count--)
		take_counted(walk, 8);
}

/* The clock follows the places of the CPUs' data. */
static void check_flyrecord(struct walk *walk)
{
	cursor_string(&walk->cursor);
	cursor_skip_items(&walk->cursor, walk->cpus, 2 * sizeof(uint64_t));
	if (walk->has_clocks)
		check_clock(walk, take_counted(walk, 8));
}

static void walk_version_6(struct walk *walk)
{
	for (int header = 0; header < 2; header++) {
		cursor_string(&walk->cursor);
		take_counted(walk, 8);
	}
	skip_formats(walk);
	for (uint64_t systems = take_number(walk, 4); systems && walk->cursor.left; systems--) {
		cursor_string(&walk->cursor);
		skip_formats(walk);
	}
	take_counted(walk, 4); /* kallsyms */
	take_counted(walk, 4); /* printk formats */
	take_counted(walk, 8); /* names of tasks */
	walk->cpus = take_number(walk, 4);
	if (strcmp(cursor_string(&walk->cursor), "options  ") != 0)
		return;
	for (uint64_t option; (option = take_number(walk, 2)) != OPTION_DONE;) {
		struct cursor body = take_counted(walk, 4), next = walk->cursor;

		walk->has_clocks |= option == OPTION_CLOCK;
		if (option == OPTION_BUFFER) {
			walk->cursor = body;
			go_to(walk, take_number(walk, 8));
			check_flyrecord(walk);
		}
		walk->cursor = next;
	}
	check_flyrecord(walk);
}

/* Its options are in a chain of sections, each of which ends with the next one's offset. */
static void walk_version_7(struct walk *walk)
{
	enum { SECTION_HEADER_SIZE = 16 };

	cursor_string(&walk->cursor); /* the compression's name and version */
	cursor_string(&walk->cursor);
	go_to(walk, take_number(walk, 8) + SECTION_HEADER_SIZE);
	for (int i = 0; i < OPTION_LIMIT; i++) {
		uint64_t option = take_number(walk, 2);
		struct cursor body = take_counted(walk, 4), next = walk->cursor;

		walk->cursor = body;

		uint64_t offset = take_number(walk, 8);

		if (option == OPTION_BUFFER) {
			cursor_string(&walk->cursor); /* its name */
			check_clock(walk, walk->cursor);
		}
		walk->cursor = next;
		if (option == OPTION_DONE && !offset)
			return;
		if (option == OPTION_DONE)
			go_to(walk, offset + SECTION_HEADER_SIZE);
	}
}

const char *trace_dat_clock_of_ticks(int fd)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return NULL;

	void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	struct walk walk = { .file = { .at = bytes, .left = (size_t)status.st_size } };

	if (bytes == MAP_FAILED)
		return NULL;
	go_to(&walk, sizeof(TRACING_DATA_MAGIC) - 1);

	long version = strtol(cursor_string(&walk.cursor), NULL, 10);

	walk.is_big_endian = take_number(&walk, 1);
	cursor_take(&walk.cursor, 1 + 4); /* the sizes of a long and of a page */
	(version < 7 ? walk_version_6 : walk_version_7)(&walk);
	munmap(bytes, walk.file.left);
	return walk.found;
}
