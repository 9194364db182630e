/* What the fuzz targets of recordings share. */
#ifndef TESTS_FUZZ_RECORDING_H
#define TESTS_FUZZ_RECORDING_H

#include "recording.h"
#include "view/output.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Any bytes give an error with a text, or totals that can be written and that make sense. */
static inline int fuzz_recording(const void *bytes, size_t size)
{
	static FILE *nowhere;
	struct error error = { "" };
	struct snapshot *total = total_of_recording(bytes, size, &error);

	if (!total && !error.text[0])
		abort();
	if (!total)
		return 0;
	for (size_t i = 0; i < total->client_count; i++) {
		const struct client_figures *client = &total->clients[i];

		if (!client->is_folded && client->blocked_ns > total->duration_ns)
			abort();
		if (client->waits > 0 && (client->wait_min_ns > client->wait_max_ns ||
					  client->wait_max_ns > client->wait_total_ns))
			abort();
	}
	nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
	output_json(nowhere, total, SORT_HEAVIEST);
	snapshot_destroy(total);
	return 0;
}

/* Keeps the search within one format. libFuzzer drops an input for which the result is -1. */
static inline int fuzz_recording_of(const char *magic, const uint8_t *data, size_t size)
{
	return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0
		       ? fuzz_recording(data, size)
		       : -1;
}

#endif
