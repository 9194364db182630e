/*
 * print_presents OPCODE COMMAND: runs the shell command under the capture program, which must lie
 * beside this one, and prints each present that it tells of.
 */
#include "common/own_events.h"
#include "input/live_capture.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t field_of(const struct record *record, const char *name)
{
	uint32_t value;

	memcpy(&value,
	       (const char *)record->data + record_format_field(record->format, name)->offset,
	       sizeof(value));
	return value;
}

static bool print_all(struct source *source)
{
	for (;;) {
		struct record record;
		struct error error;
		enum source_step step = source_next(source, &record, &error);

		if (step == SOURCE_END || step == SOURCE_FAILED)
			return step == SOURCE_END;
		if (step == SOURCE_AGAIN)
			poll(&(struct pollfd){ .fd = source->fd, .events = POLLIN }, 1, -1);
		else if (record.kind == RECORD_LOST)
			return false;
		else if (record.kind == RECORD_SAMPLE &&
			 strcmp(record.format->name, "present") == 0)
			printf("%d %d %s %u\n", record.pid, record.tid,
			       field_of(&record, "protocol") == PRESENT_PROTOCOL_X11 ? "x11"
										     : "wayland",
			       field_of(&record, "surface"));
	}
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return EXIT_USAGE;

	struct capture *capture = capture_spawn();
	struct capture_options options = { .tick_ns = NS_PER_S,
					   .present_opcode = (uint8_t)strtol(argv[1], NULL, 10) };
	struct capture_obstacle obstacle;

	capture_start(capture, &options, &obstacle);
	if (capture_presents_obstacle(capture)) {
		fprintf(stderr, "%s\n", capture_presents_obstacle(capture));
		return EXIT_FAILURE;
	}

	bool is_good = system(argv[2]) == 0;

	capture_stop(capture);
	is_good &= print_all(capture_source(capture));
	capture_destroy(capture);
	return is_good ? EXIT_SUCCESS : EXIT_FAILURE;
}
