#include "line_reader.h"

#include <errno.h>
#include <stdlib.h>

/* Lines end in LF or CRLF, or all of them in CR alone. */
static void find_line_ending(struct line_reader *reader)
{
	if (memchr(buffer_data(reader->text), '\n', buffer_size(reader->text)))
		reader->line_ending = '\n';
	else if (buffer_size(reader->text) > LINE_LIMIT || reader->has_ended)
		reader->line_ending = '\r';
}

/* Web pages and mail keep their columns with these. */
static void replace_no_break_spaces(struct buffer *buffer)
{
	char *end = buffer->bytes + buffer->end;
	char *to = memchr(buffer->bytes + buffer->start, '\xc2', buffer_size(buffer));

	if (!to)
		return;
	for (const char *from = to; from < end; from++, to++) {
		*to = *from;
		if (from[0] == '\xc2' && from + 1 < end && from[1] == '\xa0') {
			*to = ' ';
			from++;
		}
	}
	buffer->end = (size_t)(to - buffer->bytes);
}

/* Leaves in the input only a character that is not yet whole. */
static bool convert(struct line_reader *reader)
{
	struct buffer *from = &reader->input.buffer, *to = &reader->converted;

	buffer_make_room(to);
	/* Two bytes become at most three. */
	to->bytes = grow_array(to->bytes, &to->capacity, to->end + 2 * buffer_size(from), 1);

	char *next_in = from->bytes + from->start, *next_out = to->bytes + to->end;
	size_t left = buffer_size(from), room = to->capacity - to->end;
	bool is_sound =
		iconv(reader->from_utf16, &next_in, &left, &next_out, &room) != (size_t)-1 ||
		errno == EINVAL;

	from->start = from->end - left;
	to->end = to->capacity - room;
	return is_sound;
}

static bool take_in(struct line_reader *reader, struct error *error)
{
	const struct input *input = &reader->input;

	if (reader->text == &reader->converted && !convert(reader)) {
		input_fail(input, error, "it is UTF-16 text that is damaged at byte %lld",
			   (long long)input_position(input));
		return false;
	}
	replace_no_break_spaces(reader->text);
	if (!reader->line_ending)
		find_line_ending(reader);
	return true;
}

bool line_reader_init(struct line_reader *reader, struct input input, struct error *error)
{
	*reader = (struct line_reader){ .input = input, .text = &reader->input.buffer };
	if (buffer_starts_as_utf16(&input.buffer)) {
		reader->from_utf16 = iconv_open("UTF-8", "UTF-16");
		if ((intptr_t)reader->from_utf16 == -1) {
			input_fail(&input, error, "cannot convert UTF-16 text: %s",
				   strerror(errno));
			return false;
		}
		reader->text = &reader->converted;
	}
	return take_in(reader, error);
}

void line_reader_finish(struct line_reader *reader)
{
	if (reader->text == &reader->converted)
		iconv_close(reader->from_utf16);
	free(reader->converted.bytes);
	input_finish(&reader->input);
}

/* As `cat -n`, `nl` and `grep -n` put it. */
static bool take_line_number(struct slice *line)
{
	struct slice rest = *line;
	int64_t number;

	while (slice_take_word(&rest, " "))
		;
	if (!slice_take_number(&rest, &number) ||
	    !(slice_take_word(&rest, "\t") || slice_take_word(&rest, ":") || !slice_size(rest)))
		return false;
	*line = rest;
	return true;
}

bool line_reader_take(struct line_reader *reader, struct slice *line)
{
	struct buffer *buffer = reader->text;
	const char *start = buffer_data(buffer);
	const char *end = reader->line_ending
				  ? memchr(start, reader->line_ending, buffer_size(buffer))
				  : NULL;

	reader->line_number++;
	if (end) {
		buffer->start += (size_t)(end - start) + 1;
	} else if (buffer_size(buffer) > LINE_LIMIT + 1) {
		*line = (struct slice){ start, start + buffer_size(buffer) };
		return true;
	} else if (reader->has_ended && buffer_size(buffer)) {
		end = start + buffer_size(buffer);
		buffer->start = buffer->end;
		reader->lacks_last_line_ending = true;
	} else {
		reader->line_number--;
		return false;
	}
	while (end > start && (end[-1] == '\r' || is_blank(end[-1])))
		end--;
	*line = (struct slice){ start, end };
	slice_take_word(line, "\xef\xbb\xbf");
	while (slice_take_word(line, ">"))
		slice_take_word(line, " ");
	if (reader->is_numbered || reader->line_number == 1)
		reader->is_numbered |= take_line_number(line);
	return true;
}

enum source_step line_reader_read(struct line_reader *reader, struct error *error)
{
	if (reader->has_ended) {
		reader->lacks_last_line_ending |= buffer_size(&reader->input.buffer) != 0;
		return SOURCE_END;
	}

	enum source_step step = input_read(&reader->input, error);

	if (step == SOURCE_AGAIN || step == SOURCE_FAILED)
		return step;
	reader->has_ended = step == SOURCE_END;
	return take_in(reader, error) ? SOURCE_RECORD : SOURCE_FAILED;
}
