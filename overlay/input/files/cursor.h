/* Reads untrusted bytes in order. Past their end it gives zeros, and remembers having done so. */
#ifndef CURSOR_H
#define CURSOR_H

#include "common/base.h"

#include <string.h>

struct cursor {
	const char *at;
	size_t left;
	bool has_overrun;
};

static inline uint32_t load_u32(const char *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static inline uint64_t load_u64(const char *bytes)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

/* The next `size` bytes, or NULL. */
static inline const char *cursor_take(struct cursor *cursor, uint64_t size)
{
	const char *bytes = cursor->at;

	if (size > cursor->left) {
		cursor->left = 0;
		cursor->has_overrun = true;
		return NULL;
	}
	cursor->at += size;
	cursor->left -= (size_t)size;
	return bytes;
}

static inline void cursor_skip_items(struct cursor *cursor, uint64_t count, uint32_t size)
{
	cursor_take(cursor, count > UINT32_MAX ? UINT64_MAX : count * size);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	const char *bytes = cursor_take(cursor, sizeof(uint32_t));

	return bytes ? load_u32(bytes) : 0;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	const char *bytes = cursor_take(cursor, sizeof(uint64_t));

	return bytes ? load_u64(bytes) : 0;
}

static inline const char *cursor_string(struct cursor *cursor)
{
	const char *string = cursor_take(cursor, strnlen(cursor->at, cursor->left) + 1);

	return string ? string : "";
}

#endif
