/* Reads fields from what a tracepoint prints, which is mostly "key=value". */
#include "payload.h"

#include <string.h>

enum { ENDS_VALUE = 1, ENDS_KEY = 2, SEPARATES = ENDS_VALUE | ENDS_KEY };

static const uint8_t roles[UINT8_MAX + 1] = {
	[' '] = SEPARATES, ['\t'] = SEPARATES, ['\r'] = SEPARATES, ['\n'] = SEPARATES,
	[','] = SEPARATES, ['('] = SEPARATES,  [')'] = SEPARATES,  ['\0'] = SEPARATES,
	['='] = ENDS_KEY,  [':'] = ENDS_KEY,
};

static const char *take_decimal(const char *at, const char *end, uint64_t *number)
{
	uint64_t value = 0;

	for (; at < end && (uint8_t)(*at - '0') < 10; at++)
		value = value * 10 + (uint8_t)(*at - '0');
	*number = value;
	return at;
}

static const char *take_hexadecimal(const char *at, const char *end, uint64_t *number)
{
	uint64_t value = 0;

	for (; at < end; at++) {
		uint8_t digit = (uint8_t)(*at - '0'), letter = (uint8_t)((*at | 0x20) - 'a');

		if (digit >= 10 && letter >= 6)
			break;
		value = value << 4 | (digit < 10 ? digit : letter + 10U);
	}
	*number = value;
	return at;
}

static inline bool ends_number(const char *start, const char *after, const char *end)
{
	return after != start && (after == end || roles[(uint8_t)*after]);
}

OUT_OF_LINE const char *take_any_number(const char *at, const char *end, enum value_type type,
					uint64_t *number)
{
	bool is_negative = at < end && *at == '-';

	at += is_negative;
	if (end - at > 2 && (at[1] | 0x20) == 'x' && at[0] == '0') {
		type = VALUE_HEX;
		at += 2;
	}

	const char *after = type == VALUE_HEX ? take_hexadecimal(at, end, number)
					      : take_decimal(at, end, number);

	if (!ends_number(at, after, end))
		return NULL;
	if (is_negative)
		*number = -*number;
	return after;
}

/* Returns where the number ends, or NULL if it is none. strtoull would need a NUL, and is slow. */
static inline const char *take_number(const char *at, const char *end, enum value_type type,
				      uint64_t *number)
{
	const char *after = type == VALUE_HEX ? at : take_decimal(at, end, number);

	return ends_number(at, after, end) ? after : take_any_number(at, end, type, number);
}

bool span_take_number(struct span *text, enum value_type type, uint64_t *number)
{
	const char *at = text->start, *end = at + text->size;

	while (at < end && roles[(uint8_t)*at])
		at++;
	at = take_number(at, end, type, number);
	if (at)
		*text = (struct span){ at, (size_t)(end - at) };
	return at != NULL;
}

static const char *skip_value(const char *at, const char *end)
{
	while (at < end && !(roles[(uint8_t)*at] & ENDS_VALUE))
		at++;
	return at;
}

static const char *end_of_string(const char *at, const char *end, const char *until)
{
	if (!until)
		return skip_value(at, end);

	const char *next = *until ? memmem(at, (size_t)(end - at), until, strlen(until)) : NULL;

	while (!next && end > at && (end[-1] == '\r' || end[-1] == '\n'))
		end--;
	return next ? next : end;
}

/* Returns where to look for the next key. */
static const char *take_value(struct values *values, const struct layout *layout,
			      const struct text_key *key, const char *at, const char *end)
{
	const struct field_spec *spec = &layout->specs[key->field];
	uint64_t first, second;

	if (spec->type == VALUE_STRING) {
		const char *after = end_of_string(at, end, spec->until);

		values->strings[key->field] = (struct span){ at, (size_t)(after - at) };
		values->present |= 1U << key->field;
		return after;
	}

	/* Only system calls print "key: value", and always in hexadecimal. */
	const char *after = take_number(at, end, at[-1] == ' ' ? VALUE_HEX : spec->type, &first);

	if (after && key->is_pair) {
		after = after < end && *after == ':'
				? take_number(after + 1, end, VALUE_NUMBER, &second)
				: NULL;
		if (after)
			values_set(values, key->field + 1U, second);
	}
	if (!after)
		return skip_value(at, end);
	values_set(values, key->field, first);
	return after;
}

/*
 * A key that two fields share fills them in turn. Otherwise its last value holds, because a task
 * can put "seqno=1" into its name, and names come before the numbers.
 */
static const struct text_key *find_key(const struct values *values, const struct layout *layout,
				       uint64_t tail, size_t size)
{
	const struct text_key *found = NULL;

	for (uint32_t left = layout->keys_by_ending[tail % KEY_ENDINGS]; left; left &= left - 1) {
		const struct text_key *key = &layout->keys[__builtin_ctz(left)];

		if (key->tail != tail || key->size != size)
			continue;
		found = key;
		if (!values_has(values, key->field))
			break;
	}
	return found;
}

void values_read_text(struct values *values, const struct layout *layout, struct span text)
{
	const char *at = text.start, *end = at + text.size;

	values_clear(values, layout);
	while (at < end) {
		const char *word = at;
		uint64_t tail = 0;

		while (at < end && !roles[(uint8_t)*at])
			tail = tail << 8 | (uint8_t)*at++;

		size_t size = (size_t)(at - word);

		if (at == end || roles[(uint8_t)*at++] != ENDS_KEY)
			continue;
		if (at[-1] == ':' && at < end && *at == ' ')
			at++;

		const struct text_key *key = find_key(values, layout, tail, size);

		at = key ? take_value(values, layout, key, at, end) : skip_value(at, end);
		while (at < end && roles[(uint8_t)*at])
			at++;
	}
}
