#include "line_reader.h"

#include "text_line.h"

/* Takes the first line off `text`, or returns false. A last CR may yet be followed by its LF. */
static inline bool cut_line(const struct line_reader *reader, struct slice *text,
			    struct slice *line)
{
	size_t size = slice_size(*text);
	const char *end = reader->is_plain ? memchr(text->start, '\n', size) : text->start;

	while (!reader->is_plain && end < text->end && *end != '\n' && *end != '\r')
		end++;
	if (!end || (end < text->end && end + 1 == text->end && *end == '\r' && !reader->has_ended))
		end = text->end;
	if (!size || (end == text->end && !reader->has_ended && size <= LINE_LIMIT + 1))
		return false;
	*line = (struct slice){ text->start, end };
	text->start = end;
	slice_take_word(text, "\r");
	slice_take_word(text, "\n");
	return true;
}

/* Only what grep and pagers write for a colour. Any other escape is part of somebody's name. */
static bool take_colour(struct slice *text)
{
	struct slice rest = *text;

	if (!slice_take_word(&rest, "\x1b["))
		return slice_take_word(text, "\x1b(B");
	while (rest.start < rest.end && (is_digit(*rest.start) || *rest.start == ';'))
		rest.start++;
	if (!slice_take_word(&rest, "m") && !slice_take_word(&rest, "K"))
		return false;
	*text = rest;
	return true;
}

/* Drops colours, and makes blanks of the no-break spaces that keep a web page's columns. */
static struct slice without_markup(struct slice line, char *to)
{
	const char *start = to;

	while (line.start < line.end) {
		if (slice_take_word(&line, "\xc2\xa0"))
			*to++ = ' ';
		else if (!take_colour(&line))
			*to++ = *line.start++;
	}
	return (struct slice){ start, to };
}

static inline void trim(struct slice *line)
{
	while (line->end > line->start && is_blank(line->end[-1]))
		line->end--;
	slice_take_word(line, "\xef\xbb\xbf");
	while (slice_take_word(line, ">"))
		slice_take_word(line, " ");
}

/* Gives the character that ends the number, or 0 if the line has none. */
static char take_line_number(struct slice *line, int64_t *number)
{
	struct slice rest = *line;
	char separator = '\t';

	slice_skip_blanks(&rest);
	if (!slice_take_number(&rest, number))
		return 0;
	if (slice_size(rest))
		separator = *rest.start++;
	if (!separator || !strchr("\t: .)|", separator))
		return 0;
	*line = rest;
	return separator;
}

static bool is_event(struct slice line)
{
	struct text_line parts;
	struct text_task task;

	return text_line_split(line, &parts) && text_task_parse(parts.task, &task);
}

enum numbering { UNNUMBERED, NUMBERED, NEEDS_NEXT_LINE };

/*
 * A line may also begin with a thread's id, which it cannot do without, or with a name such as
 * "0 A.D.". So unless a tab or a colon marks it, a number counts only if the next line's is higher.
 */
static enum numbering numbering_of(const struct line_reader *reader, struct slice line,
				   struct slice following)
{
	struct slice rest = line, next;
	int64_t number, next_number;
	char separator = take_line_number(&rest, &number);

	if (!separator || (is_event(line) && !is_event(rest)))
		return UNNUMBERED;
	if (separator == '\t' || separator == ':')
		return NUMBERED;
	do {
		if (!cut_line(reader, &following, &next))
			return reader->has_ended ? UNNUMBERED : NEEDS_NEXT_LINE;
		trim(&next);
	} while (!slice_size(next) && following.start - line.start < LINE_LIMIT);
	return take_line_number(&next, &next_number) && next_number > number ? NUMBERED
									     : UNNUMBERED;
}

bool line_reader_take(struct line_reader *reader, struct slice *line)
{
	struct buffer *buffer = &reader->input.buffer;
	char *start = buffer->bytes + buffer->start;
	struct slice text = { start, start + buffer_size(buffer) };
	int64_t number;

	if (!cut_line(reader, &text, line))
		return false;
	reader->lacks_last_line_ending = line->end == text.end;
	if (!reader->is_plain && slice_size(*line) <= LINE_LIMIT) {
		struct slice clean = without_markup(*line, start);

		/* So that the line can be taken again. */
		memset(start + slice_size(clean), ' ', slice_size(*line) - slice_size(clean));
	}
	if (slice_size(*line) <= LINE_LIMIT)
		trim(line);
	if (!reader->has_seen_event && slice_size(*line) <= LINE_LIMIT) {
		enum numbering numbering = numbering_of(reader, *line, text);

		if (numbering == NEEDS_NEXT_LINE)
			return false;
		reader->is_numbered = numbering == NUMBERED;
	}
	if (reader->is_numbered && slice_size(*line) <= LINE_LIMIT)
		take_line_number(line, &number);
	reader->has_seen_event = reader->has_seen_event || is_event(*line);
	reader->line_number++;
	buffer->start += (size_t)(text.start - start);
	return true;
}

enum source_step line_reader_read(struct line_reader *reader, struct error *error)
{
	const struct buffer *buffer = &reader->input.buffer;

	if (reader->has_ended) {
		reader->lacks_last_line_ending |= buffer_size(&reader->input.encoded) != 0;
		return SOURCE_END;
	}

	enum source_step step = input_read(&reader->input, error);

	if (step == SOURCE_AGAIN || step == SOURCE_FAILED)
		return step;
	reader->has_ended = step == SOURCE_END;
	reader->is_plain = true;
	for (const char *odd = "\r\x1b\xc2"; *odd; odd++)
		reader->is_plain &= !memchr(buffer_data(buffer), *odd, buffer_size(buffer));
	return SOURCE_RECORD;
}
