#include "payload.h"

#include <string.h>

static void add_key(struct layout *layout, const char *key, uint32_t field, bool is_pair)
{
	if (!key)
		return;

	struct text_key *added = &layout->keys[layout->key_count];

	*added = (struct text_key){ .field = (uint8_t)field, .is_pair = is_pair };
	for (; *key; key++, added->size++)
		added->tail = added->tail << 8 | (uint8_t)*key;
	layout->keys_by_ending[added->tail % KEY_ENDINGS] |= 1U << layout->key_count++;
}

static bool is_number_size(uint32_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* False for a field of another type than the spec's, such as a string stored as a pointer. */
static bool place_field(struct field_place *place, const struct field_spec *spec,
			const struct record_field *field)
{
	if (!field || field->offset > UINT16_MAX || field->size > UINT16_MAX)
		return false;
	*place = (struct field_place){ field->offset, field->size, field->shape, field->is_signed };
	if (spec->type == VALUE_STRING)
		return field->shape != FIELD_NUMBER;
	if (!spec->element)
		return field->shape == FIELD_NUMBER;
	if (field->shape != FIELD_ARRAY || !is_number_size(field->element_size) ||
	    spec->element >= field->size / field->element_size)
		return false;
	place->offset += spec->element * field->element_size;
	place->size = field->element_size;
	place->shape = FIELD_NUMBER;
	return true;
}

static void add_word(struct layout *layout, uint32_t field)
{
	const struct field_place *place = &layout->places[field];
	uint32_t end = place->offset + place->size;

	if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || layout->is_byte_swapped ||
	    place->shape != FIELD_NUMBER || !is_number_size(place->size) || end < sizeof(uint64_t))
		return;
	layout->words[layout->word_count++] = (struct word_place){
		.offset = end - (uint32_t)sizeof(uint64_t),
		.field = (uint8_t)field,
		.shift = (uint8_t)(64 - 8 * place->size),
		/* The sign of `char` differs between kernels, so a byte never has one. */
		.sign_bit = place->is_signed && place->size > 1
				    ? UINT64_C(1) << (8 * place->size - 1)
				    : 0,
	};
	layout->words_end = end > layout->words_end ? end : layout->words_end;
	layout->in_words |= 1U << field;
}

void layout_init(struct layout *layout, const struct field_spec *specs,
		 const struct record_format *format)
{
	*layout = (struct layout){ .specs = specs, .is_byte_swapped = format->is_byte_swapped };
	for (uint32_t i = 0; i < FIELD_LIMIT && specs[i].name; i++) {
		const struct field_spec *spec = &specs[i];
		const struct record_field *field = record_format_field(format, spec->name);

		if (!field && spec->alias)
			field = record_format_field(format, spec->alias);
		if (format->is_text || place_field(&layout->places[i], spec, field))
			layout->found |= 1U << i;
		if (!format->is_text && (layout->found >> i & 1))
			add_word(layout, i);
		if (!spec->is_optional)
			layout->required |= 1U << i;
		if (spec->type == VALUE_STRING)
			layout->strings |= 1U << i;
		add_key(layout, spec->name, i, false);
		add_key(layout, spec->alias, i, false);
		add_key(layout, spec->printed, i, spec->is_pair);
	}
}

static uint64_t load_number(const char *bytes, uint32_t size, bool is_signed, bool is_swapped)
{
	uint16_t half;
	uint32_t word;
	uint64_t whole;

	switch (size) {
	case 4:
		memcpy(&word, bytes, size);
		word = is_swapped ? __builtin_bswap32(word) : word;
		return is_signed ? (uint64_t)(int32_t)word : word;
	case 8:
		memcpy(&whole, bytes, size);
		return is_swapped ? __builtin_bswap64(whole) : whole;
	case 2:
		memcpy(&half, bytes, size);
		half = is_swapped ? __builtin_bswap16(half) : half;
		return is_signed ? (uint64_t)(int16_t)half : half;
	default:
		return (uint8_t)*bytes;
	}
}

static bool load_string(struct span *string, const struct field_place *place, struct span payload,
			bool is_swapped)
{
	uint32_t offset = place->offset, size = place->size;

	if (place->shape == FIELD_DYNAMIC_STRING) {
		uint64_t location = load_number(payload.start + offset, 4, false, is_swapped);

		offset = location & UINT16_MAX;
		size = (uint32_t)(location >> 16);
		if (offset + size > payload.size)
			return false;
	}
	*string = (struct span){ payload.start + offset,
				 size ? strnlen(payload.start + offset, size) : 0 };
	return true;
}

static inline void values_clear(struct values *values, const struct layout *layout)
{
	values->present = 0;
	memset(values->numbers, 0, sizeof(values->numbers));
	for (uint32_t left = layout->strings; left; left &= left - 1)
		values->strings[__builtin_ctz(left)] = (struct span){ "", 0 };
}

OUT_OF_LINE void read_fields(struct values *values, const struct layout *layout,
			     struct span payload, uint32_t left)
{
	for (; left; left &= left - 1) {
		int i = __builtin_ctz(left);
		const struct field_place *place = &layout->places[i];
		bool is_read = place->offset + place->size <= payload.size;

		if (is_read && place->shape == FIELD_NUMBER)
			values->numbers[i] = load_number(payload.start + place->offset, place->size,
							 place->is_signed, layout->is_byte_swapped);
		else if (!is_read ||
			 !load_string(&values->strings[i], place, payload, layout->is_byte_swapped))
			values->present &= ~(1U << i);
	}
}

void values_read_binary(struct values *values, const struct layout *layout, struct span payload)
{
	uint32_t left = layout->found;

	values_clear(values, layout);
	values->present = left;
	if (payload.size >= layout->words_end) {
		for (uint32_t i = 0; i < layout->word_count; i++) {
			const struct word_place *place = &layout->words[i];
			uint64_t word;

			memcpy(&word, payload.start + place->offset, sizeof(word));
			values->numbers[place->field] =
				((word >> place->shift) ^ place->sign_bit) - place->sign_bit;
		}
		left &= ~layout->in_words;
	}
	if (left)
		read_fields(values, layout, payload, left);
}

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

void span_copy(char *text, size_t size, struct span span)
{
	size_t length = span.size < size ? span.size : size - 1;

	if (length)
		memcpy(text, span.start, length);
	text[length] = '\0';
}
