/* A descriptor read through a buffer in which records are parsed in place. */
#ifndef INPUT_H
#define INPUT_H

#include "input/source.h"

#include <iconv.h>

/* The bytes read and not yet taken are those from `start` to `end`. */
struct buffer {
	char *bytes;
	size_t start, end, capacity;
};

static inline size_t buffer_size(const struct buffer *buffer)
{
	return buffer->end - buffer->start;
}

static inline const char *buffer_data(const struct buffer *buffer)
{
	return buffer->bytes + buffer->start;
}

/* Moves what is held to the front, and leaves room to add a good amount. */
void buffer_make_room(struct buffer *buffer);

struct input {
	struct buffer buffer;
	struct buffer encoded; /* read, and not yet converted; unused without input_convert() */
	iconv_t converter;
	char *name; /* for messages */
	int fd;
	bool may_block;
	bool reads_at_once; /* a read cannot block */
	int64_t file_size;  /* 0 unless it is a regular file, read from its start */
	int64_t offset;     /* of the next byte to be read */
	int64_t limit;      /* the offset at which it ends early */
};

/* The offset of the first byte that has not been taken. */
static inline int64_t input_position(const struct input *input)
{
	return input->offset - (int64_t)buffer_size(&input->buffer);
}

/* Owns `fd`. */
void input_init(struct input *input, int fd, const char *name, bool may_block);
void input_finish(struct input *input);

/* Hands the input on, and leaves one behind that needs no finishing. */
struct input input_move(struct input *input);

/* Adds to the buffer, and then gives SOURCE_RECORD. Pointers into it become stale. */
enum source_step input_read(struct input *input, struct error *error);

/* From now on the buffer gets UTF-8, also for what it holds. `encoding` is iconv's name. */
bool input_convert(struct input *input, const char *encoding, struct error *error);

/* For files only: from now on the input is just this part. */
bool input_select(struct input *input, uint64_t offset, uint64_t size);

/* Sets "NAME: " and the message, and gives SOURCE_FAILED. */
enum source_step input_fail(const struct input *input, struct error *error, const char *format, ...)
	PRINTF_LIKE(3);

#endif
