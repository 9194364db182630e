/* Successive readings of one client, with a NUL between them, never give a negative figure. */
#include "overlay/input/sensors/usage.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_process(const struct client_usage *usage)
{
	struct process_usage process;

	process_usage_clear(&process);
	process_usage_add(&process, usage, "card0", true);
	process_usage_add(&process, usage, "card0", true);
	if (process.memory_bytes < -1 || usage->info.vram_bytes > usage->info.memory_bytes)
		abort();
	for (size_t i = 0; i < process.engine_count; i++) {
		const struct event *event = &process.engines[i];

		if (event->usage.busy_ns < 0 || event->usage.period_ns <= 0 ||
		    !event->usage.capacity || !event->usage.engine[0])
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *texts = memcpy(allocate(size + 1, 1), data, size);
	struct client_usage usage = { .is_known = false };
	int64_t time_ns = 0;

	for (char *text = texts, *next; text < texts + size; text = next) {
		struct fdinfo info;

		next = text + strlen(text) + 1;
		time_ns += NS_PER_S;
		if (fdinfo_parse(text, &info)) {
			client_usage_advance(&usage, &info, time_ns);
			check_process(&usage);
		}
	}
	free(texts);
	return 0;
}
