/*
 * cut_recording FILE [STRIDE]: reads FILE cut at every byte, or at every STRIDE-th. For each cut
 * it prints the length, and "error", "noted", "whole" (the file's own totals) or "silent".
 */
#include "tests/support/recording.h"

#include <stdio.h>
#include <stdlib.h>

static int64_t sum_of_figures(const struct snapshot *total)
{
	int64_t sum = total->events + total->lost_events;

	for (size_t i = 0; i < total->client_count; i++)
		sum += total->clients[i].requests + total->clients[i].wait_total_ns;
	return sum;
}

static const char *outcome_of(const struct snapshot *part, const struct snapshot *whole)
{
	if (!part)
		return "error";
	if (part->events > whole->events)
		return "invented";
	if (note_on(part, "cut-off"))
		return "noted";
	return sum_of_figures(part) == sum_of_figures(whole) ? "whole" : "silent";
}

int main(int argc, char **argv)
{
	static char bytes[1 << 20];
	struct error error = { "usage: cut_recording FILE [STRIDE]" };
	FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
	size_t stride = argc > 2 ? strtoul(argv[2], NULL, 10) : 1;
	size_t size = file ? fread(bytes, 1, sizeof(bytes), file) : 0;
	struct snapshot *whole = file ? total_of_recording(bytes, size, &error) : NULL;

	if (file)
		fclose(file);
	if (!whole) {
		fprintf(stderr, "%s\n", error.text);
		return EXIT_FAILURE;
	}
	for (size_t length = size % stride; length <= size; length += stride) {
		struct snapshot *part = total_of_recording(bytes, length, &error);

		printf("%zu %s\n", length, outcome_of(part, whole));
		snapshot_destroy(part);
	}
	snapshot_destroy(whole);
	return EXIT_SUCCESS;
}
