/* Works out where a format keeps its fields, and reads them from a binary payload. */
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
	} else if (!size) {
		/* A flexible array is the rest of the payload. */
		size = (uint32_t)payload.size - offset;
	}
	*string = (struct span){ payload.start + offset,
				 size ? strnlen(payload.start + offset, size) : 0 };
	return true;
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

void span_copy(char *text, size_t size, struct span span)
{
	size_t length = span.size < size ? span.size : size - 1;

	if (length)
		memcpy(text, span.start, length);
	text[length] = '\0';
}
