#include "perf_frames.h"

#include "perf_events.h"

#include <stdlib.h>
#include <zstd.h>

/* False where the buffer does not yet hold the whole record, or that is damaged. */
static inline bool take_frame(struct perf_frames *frames, struct buffer *buffer,
			      struct perf_frame *frame)
{
	struct perf_event_header header;

	if (buffer_size(buffer) < sizeof(header))
		return false;

	const char *bytes = buffer_data(buffer);

	memcpy(&header, bytes, sizeof(header));
	if (buffer_size(buffer) < header.size)
		return false;

	size_t skipped = sizeof(header), size = header.size;

	if (header.type == PERF_DATA_TRACING && size >= sizeof(header) + sizeof(uint32_t)) {
		skipped = size;
		size += load_u32(bytes + sizeof(header));
		frames->is_past_limit = size - skipped > TRACING_DATA_LIMIT;
	}
	if (size < sizeof(header) || frames->is_past_limit) {
		frames->is_damaged = true;
		return false;
	}
	if (buffer_size(buffer) < size)
		return false;
	buffer->start += size;
	*frame = (struct perf_frame){ header.type,
				      header.misc,
				      { .at = bytes + skipped, .left = size - skipped } };
	return true;
}

/* All compressed records together are one zstd stream, whose records may span them. */
static void unpack_more(struct perf_frames *frames)
{
	struct buffer *unpacked = &frames->unpacked;

	buffer_make_room(unpacked);
	if (!frames->unpacker)
		frames->unpacker = ZSTD_createDStream();

	ZSTD_inBuffer from = { frames->packed.at, frames->packed.left, 0 };
	ZSTD_outBuffer to = { unpacked->bytes, unpacked->capacity, unpacked->end };

	if (!frames->unpacker ||
	    ZSTD_isError(ZSTD_decompressStream(frames->unpacker, &to, &from))) {
		frames->is_damaged = true;
		return;
	}
	cursor_take(&frames->packed, from.pos);
	unpacked->end = to.pos;
	frames->may_unpack_more = frames->packed.left || to.pos == to.size;
}

/* Whether the frame was only about framing. */
static inline bool absorb_frame(struct perf_frames *frames, struct perf_frame *frame)
{
	switch (frame->type) {
	case PERF_DATA_COMPRESSED_PADDED:
	case PERF_DATA_COMPRESSED:
		if (frame->type == PERF_DATA_COMPRESSED_PADDED) {
			uint64_t size = cursor_u64(&frame->body);

			frames->is_damaged = size > frame->body.left;
			frame->body.left = (size_t)size;
		}
		frames->packed = frame->body;
		frames->may_unpack_more = true;
		return true;
	case PERF_DATA_AUXTRACE:
		frames->bytes_to_skip = cursor_u64(&frame->body);
		return true;
	default:
		return false;
	}
}

enum source_step perf_frames_next(struct perf_frames *frames, struct perf_frame *frame,
				  struct error *error)
{
	struct buffer *buffer = &frames->input.buffer;

	while (!frames->is_damaged) {
		if (frames->unpacker && take_frame(frames, &frames->unpacked, frame))
			return SOURCE_RECORD;
		if (frames->may_unpack_more) {
			unpack_more(frames);
			continue;
		}
		if (frames->bytes_to_skip) {
			size_t size = frames->bytes_to_skip < buffer_size(buffer)
					      ? (size_t)frames->bytes_to_skip
					      : buffer_size(buffer);

			buffer->start += size;
			frames->bytes_to_skip -= size;
		}
		if (take_frame(frames, buffer, frame)) {
			if (!absorb_frame(frames, frame))
				return SOURCE_RECORD;
		} else if (!frames->is_damaged) {
			enum source_step step = input_read(&frames->input, error);

			if (step != SOURCE_RECORD)
				return step;
		}
	}
	return SOURCE_END;
}

bool perf_frames_are_cut_off(const struct perf_frames *frames)
{
	return frames->bytes_to_skip || buffer_size(&frames->input.buffer) ||
	       buffer_size(&frames->unpacked);
}

void perf_frames_finish(struct perf_frames *frames)
{
	input_finish(&frames->input);
	ZSTD_freeDStream(frames->unpacker);
	free(frames->unpacked.bytes);
}
