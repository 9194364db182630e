#include "recording.h"

#include "overlay/cli/totals/totals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct snapshot *observe_recording(const void *bytes, size_t size, struct account_observer observer,
				   struct error *error)
{
	int fd = memfd_create("recording", MFD_CLOEXEC);
	char path[32];

	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	struct snapshot *total = totals_of_recording(
		path, &(struct account_options){ .stall_ns = 8 * NS_PER_MS, .observer = observer },
		error);

	close(fd);
	return total;
}

struct snapshot *total_of_recording(const void *bytes, size_t size, struct error *error)
{
	return observe_recording(bytes, size, (struct account_observer){ 0 }, error);
}

const struct note *note_on(const struct snapshot *snapshot, const char *topic)
{
	for (size_t i = 0; i < snapshot->note_count; i++) {
		if (strcmp(snapshot->notes[i].topic, topic) == 0)
			return &snapshot->notes[i];
	}
	return NULL;
}
