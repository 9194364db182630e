#include "recording.h"

#include "decode.h"
#include "order.h"
#include "source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct source *open_bytes(const void *bytes, size_t size, struct error *error)
{
	int fd = memfd_create("recording", MFD_CLOEXEC);
	char path[32];

	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	struct source *source = source_open_recording(path, true, error);

	close(fd);
	return source;
}

static void put_event(void *account, const struct event *event)
{
	account_put(account, event);
}

struct snapshot *total_of_recording(const void *bytes, size_t size, struct error *error)
{
	struct source *source = open_bytes(bytes, size, error);

	if (!source)
		return NULL;

	struct account *account =
		account_create(&(struct account_options){ .stall_ns = 8 * NS_PER_MS });
	struct decoder *decoder = decoder_create((struct event_sink){ put_event, account });
	struct order *order = order_create();
	enum source_step step;

	do {
		struct record record;

		step = source_next(source, &record, error);
		if (step == SOURCE_RECORD)
			order_push(order, &record);
		else
			order_flush(order);
		while (order_pop(order, &record))
			decoder_put(decoder, &record);
	} while (step == SOURCE_RECORD);

	struct snapshot *snapshot = step == SOURCE_END ? account_take_total(account) : NULL;

	account_destroy(account);
	decoder_destroy(decoder);
	order_destroy(order);
	source_destroy(source);
	return snapshot;
}

const struct note *note_on(const struct snapshot *snapshot, const char *topic)
{
	for (size_t i = 0; i < snapshot->note_count; i++) {
		if (strcmp(snapshot->notes[i].topic, topic) == 0)
			return &snapshot->notes[i];
	}
	return NULL;
}
