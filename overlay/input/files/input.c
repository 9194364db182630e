#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Small enough that what was read is still in the CPU's cache when it is parsed. */
enum { READ_SIZE = 128 << 10 };

void buffer_make_room(struct buffer *buffer)
{
	if (buffer->start) {
		memmove(buffer->bytes, buffer_data(buffer), buffer_size(buffer));
		buffer->end -= buffer->start;
		buffer->start = 0;
	}
	if (buffer->capacity - buffer->end < READ_SIZE / 2)
		buffer->bytes =
			grow_array(buffer->bytes, &buffer->capacity, buffer->end + READ_SIZE, 1);
}

void input_init(struct input *input, int fd, const char *name, bool may_block)
{
	struct stat status;

	*input = (struct input){
		.name = duplicate_text(name), .fd = fd, .may_block = may_block, .limit = INT64_MAX
	};
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0)
		input->file_size = status.st_size;
	input->reads_at_once = input->file_size || (!may_block && fcntl(fd, F_GETFL) & O_NONBLOCK);
	buffer_make_room(&input->buffer);
}

void input_finish(struct input *input)
{
	if (input->fd >= 0)
		close(input->fd);
	if (input->encoded.bytes)
		iconv_close(input->converter);
	free(input->encoded.bytes);
	free(input->buffer.bytes);
	free(input->name);
}

struct input input_move(struct input *input)
{
	struct input moved = *input;

	*input = (struct input){ .fd = -1 };
	return moved;
}

/* Asks first, because O_NONBLOCK on standard input would change it for the shell as well. */
static bool is_ready(const struct input *input)
{
	struct pollfd request = { .fd = input->fd, .events = POLLIN };

	return input->reads_at_once || poll(&request, 1, input->may_block ? -1 : 0) > 0;
}

static enum source_step read_into(struct input *input, struct buffer *buffer, struct error *error)
{
	buffer_make_room(buffer);
	do {
		if (!is_ready(input))
			continue;

		int64_t room = (int64_t)(buffer->capacity - buffer->end);
		ssize_t size = read(input->fd, buffer->bytes + buffer->end,
				    (size_t)min_i64(room, input->limit - input->offset));

		if (size >= 0) {
			buffer->end += (size_t)size;
			input->offset += size;
			return size ? SOURCE_RECORD : SOURCE_END;
		}
		if (errno != EINTR && errno != EAGAIN)
			return input_fail(input, error, "cannot read it: %s", strerror(errno));
	} while (input->may_block);
	return SOURCE_AGAIN;
}

/* Leaves only a character that is not yet whole. */
static bool convert(struct input *input, struct error *error)
{
	struct buffer *from = &input->encoded, *to = &input->buffer;

	buffer_make_room(to);
	to->bytes = grow_array(to->bytes, &to->capacity, to->end + 2 * buffer_size(from), 1);

	char *next_in = from->bytes + from->start, *next_out = to->bytes + to->end;
	size_t left = buffer_size(from), room = to->capacity - to->end;
	size_t result = iconv(input->converter, &next_in, &left, &next_out, &room);

	from->start = from->end - left;
	to->end = to->capacity - room;
	if (result != (size_t)-1 || errno == EINVAL)
		return true;
	input_fail(input, error, "its text is damaged at byte %lld",
		   (long long)input->offset - (long long)left);
	return false;
}

bool input_convert(struct input *input, const char *encoding, struct error *error)
{
	input->converter = iconv_open("UTF-8", encoding);
	if ((intptr_t)input->converter == -1) {
		input_fail(input, error, "cannot convert %s: %s", encoding, strerror(errno));
		return false;
	}
	input->encoded = input->buffer;
	input->buffer = (struct buffer){ 0 };
	return convert(input, error);
}

enum source_step input_read(struct input *input, struct error *error)
{
	if (!input->encoded.bytes)
		return read_into(input, &input->buffer, error);

	enum source_step step = read_into(input, &input->encoded, error);

	return step != SOURCE_RECORD || convert(input, error) ? step : SOURCE_FAILED;
}

bool input_select(struct input *input, uint64_t offset, uint64_t size)
{
	uint64_t file_size = (uint64_t)input->file_size;

	if (offset > file_size || size > file_size - offset ||
	    lseek(input->fd, (off_t)offset, SEEK_SET) < 0)
		return false;
	input->buffer.start = input->buffer.end = 0;
	input->offset = (int64_t)offset;
	input->limit = (int64_t)(offset + size);
	return true;
}

enum source_step input_fail(const struct input *input, struct error *error, const char *format, ...)
{
	struct error cause;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause.text, sizeof(cause.text), format, arguments);
	va_end(arguments);
	error_set(error, "%.200s: %s", input->name, cause.text);
	return SOURCE_FAILED;
}
