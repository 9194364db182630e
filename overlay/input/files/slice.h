/* A piece of text within a buffer. */
#ifndef SLICE_H
#define SLICE_H

#include "common/base.h"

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

static inline bool slice_take_number(struct slice *slice, int64_t *number)
{
	enum { MOST_DIGITS = 18 };
	const char *at = slice->start;

	for (*number = 0; at < slice->end && is_digit(*at); at++) {
		if (at - slice->start == MOST_DIGITS)
			return false;
		*number = *number * 10 + (*at - '0');
	}
	if (at == slice->start)
		return false;
	slice->start = at;
	return true;
}

#endif
