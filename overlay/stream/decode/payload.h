/* Reads the fields that a driver's table asks for, from a binary payload or from printed text. */
#ifndef DECODE_PAYLOAD_H
#define DECODE_PAYLOAD_H

#include "common/record.h"

#include <string.h>

enum { FIELD_LIMIT = 8, KEY_ENDINGS = 32 };

enum value_type {
	VALUE_NUMBER,
	VALUE_HEX, /* printed in hexadecimal, with or without 0x */
	VALUE_STRING,
};

struct field_spec {
	const char *name;    /* in the format file, and as a key in text; NULL after the last */
	const char *alias;   /* the field's name in other kernels */
	const char *printed; /* its key in text, where that is neither of those */
	const char *until; /* what follows a printed string that may hold blanks; "" for the end */
	enum value_type type;
	uint8_t element; /* of an array of numbers */
	bool is_pair;    /* `printed` is followed by "N:M", and M is the next field */
	bool is_optional;
};

/* Bytes of a payload, with no NUL at the end. */
struct span {
	const char *start;
	size_t size;
};

/* Indexed like the specs. A field that is absent reads as 0 or as an empty string. */
struct values {
	uint32_t present; /* a bit for each */
	uint64_t numbers[FIELD_LIMIT];
	struct span strings[FIELD_LIMIT];
};

struct text_key {
	uint64_t tail; /* its last eight bytes */
	uint8_t size, field;
	bool is_pair;
};

/* Where one format keeps the fields, worked out once. */
struct layout {
	const struct field_spec *specs;
	uint32_t required, found, strings; /* a bit for each field */
	bool is_byte_swapped;
	struct field_place {
		uint32_t offset, size;
		enum field_shape shape;
		bool is_signed;
	} places[FIELD_LIMIT];
	/* The shortcut for numbers: each is the top of the word that ends where it does. */
	struct word_place {
		uint32_t offset;
		uint8_t field, shift;
		uint64_t sign_bit; /* 0 for an unsigned field */
	} words[FIELD_LIMIT];
	uint32_t word_count, words_end, in_words; /* the last has a bit for each field */
	struct text_key keys[3 * FIELD_LIMIT];
	uint32_t key_count;
	uint32_t keys_by_ending[KEY_ENDINGS]; /* a bit for each key, by its last letter */
};

void layout_init(struct layout *layout, const struct field_spec *specs,
		 const struct record_format *format);

void values_read_binary(struct values *values, const struct layout *layout, struct span payload);
void values_read_text(struct values *values, const struct layout *layout, struct span text);

/* Takes the number that `text` begins with off it. False if there is none. */
bool span_take_number(struct span *text, enum value_type type, uint64_t *number);

/* Copies as much as fits, with a NUL. */
void span_copy(char *text, size_t size, struct span span);

static inline void values_clear(struct values *values, const struct layout *layout)
{
	values->present = 0;
	memset(values->numbers, 0, sizeof(values->numbers));
	for (uint32_t left = layout->strings; left; left &= left - 1)
		values->strings[__builtin_ctz(left)] = (struct span){ "", 0 };
}

static inline bool values_has(const struct values *values, unsigned field)
{
	return values->present >> field & 1;
}

static inline void values_set(struct values *values, unsigned field, uint64_t number)
{
	values->numbers[field] = number;
	values->present |= 1U << field;
}

#endif
