/* The prefix of one line of trace text: who, where, when and which event. */
#ifndef TEXT_LINE_H
#define TEXT_LINE_H

#include "record.h"

#include <string.h>

/* Not NUL-terminated. */
struct slice {
	const char *start, *end;
};

static inline size_t slice_size(struct slice slice)
{
	return (size_t)(slice.end - slice.start);
}

static inline bool is_blank(char character)
{
	return character == ' ' || character == '\t';
}

static inline bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static inline void slice_skip_blanks(struct slice *slice)
{
	while (slice->start < slice->end && is_blank(*slice->start))
		slice->start++;
}

/* These move the slice's start past what they find, if they find it there. */
static inline bool slice_take_word(struct slice *slice, const char *word)
{
	if (slice_size(*slice) < strlen(word) || memcmp(slice->start, word, strlen(word)) != 0)
		return false;
	slice->start += strlen(word);
	return true;
}

bool slice_take_number(struct slice *slice, int64_t *number);

/* What stands before the time. */
struct text_task {
	struct slice name; /* NULL where the line does not know it */
	int32_t pid, tid, cpu;
};

struct text_line {
	struct slice task; /* for text_task_parse() */
	int64_t time_ns;
	struct slice rest; /* after the time, from its first word */
};

/* Finds the time. `text` has no line ending. */
bool text_line_split(struct slice text, struct text_line *line);

bool text_task_parse(struct slice text, struct text_task *task);

#endif
