/* Cuts perf.data's stream into records, and unpacks those that are compressed. */
#ifndef PERF_FRAMES_H
#define PERF_FRAMES_H

#include "common/perf_data.h"
#include "cursor.h"
#include "input.h"

struct perf_frame {
	uint32_t type;
	uint16_t misc;
	struct cursor body; /* for tracing data, the data that follows the record */
};

/* Zeroed but for its input, it is ready. */
struct perf_frames {
	struct input input;
	uint64_t bytes_to_skip;
	struct ZSTD_DCtx_s *unpacker;
	struct cursor packed; /* within the input, which stays put until this is used up */
	struct buffer unpacked;
	bool may_unpack_more;
	bool is_damaged;    /* it ended because the next record cannot be found */
	bool is_past_limit; /* with `is_damaged`: the next one has too much tracing data */
};

/* A shortcut past perf_frames_next(), if a whole plain sample is next. Gives its body, or NULL. */
static inline const char *perf_frames_take_sample(struct perf_frames *frames, size_t *size)
{
	struct buffer *buffer = frames->unpacker ? &frames->unpacked : &frames->input.buffer;
	const char *bytes = buffer_data(buffer);
	struct perf_event_header header;

	if (buffer_size(buffer) < sizeof(header) || frames->bytes_to_skip)
		return NULL;
	memcpy(&header, bytes, sizeof(header));
	if (header.type != PERF_RECORD_SAMPLE || header.size < sizeof(header) ||
	    header.size > buffer_size(buffer))
		return NULL;
	buffer->start += header.size;
	*size = header.size - sizeof(header);
	return bytes + sizeof(header);
}

/* The frame is valid until the next call. */
enum source_step perf_frames_next(struct perf_frames *frames, struct perf_frame *frame,
				  struct error *error);

/* After SOURCE_END: whether that came in the middle of a record. */
bool perf_frames_are_cut_off(const struct perf_frames *frames);

void perf_frames_finish(struct perf_frames *frames);

#endif
