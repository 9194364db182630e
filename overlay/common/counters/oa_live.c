#include "common/oa_live.h"

#include "common/own_events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Nothing but old reports for this long means that the GPU's clock began again, as on resume. */
#define OLD_REPORT_TIMEOUT_NS (2 * NS_PER_S)

/* One call reads no more than the kernel's buffer holds. */
enum { CHUNK_SIZE = 32 << 10, CHUNK_LIMIT = 600 };

struct oa_live {
	int fd; /* -1 after a failure */
	struct oa_reader *reader;
	int64_t only_old_since_ns;
	struct error failure; /* "" once it has been put */
};

static void stop(struct oa_live *live, const char *cause)
{
	error_set(&live->failure, "the OA stream cannot be read: %s", cause);
	close(live->fd);
	live->fd = -1;
}

struct oa_live *oa_live_create(int fd, const struct oa_device *device)
{
	struct oa_live *live = allocate(1, sizeof(*live));
	struct error error;

	live->fd = fd;
	live->reader = oa_reader_create(device, &error);
	if (!live->reader)
		stop(live, error.text);
	return live;
}

void oa_live_destroy(struct oa_live *live)
{
	if (!live)
		return;
	if (live->fd >= 0)
		close(live->fd);
	oa_reader_destroy(live->reader);
	free(live);
}

/* The kernel never splits a record between reads. */
static bool take_chunk(struct oa_reader *reader, const char *bytes, size_t size)
{
	struct oa_record record;

	for (size_t at = 0; at < size; at += OA_RECORD_HEADER_SIZE + record.payload_size) {
		if (oa_record_parse(bytes + at, size - at, &record) != OA_RECORD_WHOLE ||
		    !oa_reader_take(reader, &record))
			return false;
	}
	return true;
}

static void drain(struct oa_live *live)
{
	char chunk[CHUNK_SIZE];

	for (int i = 0; i < CHUNK_LIMIT && live->fd >= 0; i++) {
		ssize_t size = read(live->fd, chunk, sizeof(chunk));

		if (size < 0 && (errno == EAGAIN || errno == EINTR))
			return;
		if (size <= 0)
			stop(live, size ? strerror(errno) : "the driver closed it");
		else if (!take_chunk(live->reader, chunk, (size_t)size))
			stop(live, "its reports are in an unknown format");
	}
}

static void watch_old_reports(struct oa_live *live, int64_t time_ns)
{
	struct oa_progress progress = oa_reader_progress(live->reader);

	if (progress.reports) {
		live->only_old_since_ns = 0;
	} else if (progress.old_reports && !live->only_old_since_ns) {
		live->only_old_since_ns = time_ns;
	} else if (progress.old_reports &&
		   time_ns - live->only_old_since_ns >= OLD_REPORT_TIMEOUT_NS) {
		oa_reader_restart(live->reader);
	}
}

void oa_live_collect(struct oa_live *live, int64_t time_ns, const struct record_sink *sink)
{
	if (live->fd >= 0) {
		drain(live);
		watch_old_reports(live, time_ns);
		oa_reader_close_window(live->reader, time_ns, sink);
	}
	if (live->failure.text[0])
		own_note_put(sink, time_ns, "oa", "no OA counters: the stream cannot be read",
			     live->failure.text);
	live->failure.text[0] = '\0';
}

/* Before each payload of a message. */
struct header {
	uint32_t own_event, size;
};

static void append(void *context, const struct record *record)
{
	struct oa_message *message = context;
	struct header header = { .size = record->size };

	while (strcmp(own_event_at(header.own_event)->name, record->format->name) != 0)
		header.own_event++;
	if (message->size + sizeof(header) + header.size > sizeof(message->bytes))
		return;
	memcpy(message->bytes + message->size, &header, sizeof(header));
	memcpy(message->bytes + message->size + sizeof(header), record->data, header.size);
	message->size += sizeof(header) + header.size;
}

struct record_sink oa_message_sink(struct oa_message *message)
{
	return (struct record_sink){ append, message };
}

void oa_message_put(const struct oa_message *message, int64_t time_ns,
		    const struct record_sink *sink)
{
	struct header header;

	for (size_t at = 0; at + sizeof(header) <= message->size; at += header.size) {
		memcpy(&header, message->bytes + at, sizeof(header));
		at += sizeof(header);
		if (header.own_event >= own_event_count() || header.size > message->size - at)
			return;
		sink->put(sink->context,
			  &(struct record){ .kind = RECORD_SAMPLE,
					    .time_ns = time_ns,
					    .format = own_event_format(header.own_event),
					    .data = message->bytes + at,
					    .size = header.size });
	}
}
