#include "common/text.h"

#include "common/base.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

/* Reads one character of NUL-terminated text and returns its length in bytes. */
static size_t next_character(const char *text, utf8proc_int32_t *character)
{
	utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text,
						   (utf8proc_ssize_t)strnlen(text, 4), character);

	if (length > 0)
		return (size_t)length;
	*character = REPLACEMENT_CHARACTER;
	return 1;
}

static bool acts_on_its_surroundings(utf8proc_int32_t character)
{
	utf8proc_category_t category = utf8proc_category(character);
	/* Unicode's Bidi_Control. */
	bool sets_direction = character == 0x061c || character == 0x200e || character == 0x200f ||
			      (character >= 0x202a && character <= 0x202e) ||
			      (character >= 0x2066 && character <= 0x2069);

	return sets_direction || category == UTF8PROC_CATEGORY_CC ||
	       category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

void text_clean(char *clean, size_t size, const char *hostile)
{
	size_t used = 0;

	while (*hostile) {
		utf8proc_int32_t character;
		utf8proc_uint8_t bytes[4];

		hostile += next_character(hostile, &character);
		if (acts_on_its_surroundings(character))
			character = REPLACEMENT_CHARACTER;

		size_t length = (size_t)utf8proc_encode_char(character, bytes);

		if (used + length >= size)
			break;
		memcpy(clean + used, bytes, length);
		used += length;
	}
	clean[used] = '\0';
}

/* Walks at most `*cells`, and leaves there how many it did not need. */
static size_t walk_cells(const char *clean, size_t *cells)
{
	size_t used = 0;

	while (clean[used]) {
		utf8proc_int32_t character;
		size_t length = next_character(clean + used, &character);
		size_t width = (size_t)utf8proc_charwidth(character);

		if (width > *cells)
			break;
		*cells -= width;
		used += length;
	}
	return used;
}

size_t text_width(const char *clean)
{
	size_t left = SIZE_MAX;

	walk_cells(clean, &left);
	return SIZE_MAX - left;
}

size_t text_bytes_within(const char *clean, size_t cells)
{
	return walk_cells(clean, &cells);
}

static const struct short_text not_measured = { "n/a" };

/* Three significant digits, in the first unit that needs no fourth. */
static struct short_text format_scaled(int64_t amount, double step, const char *const *units,
				       size_t unit_count)
{
	struct short_text out;
	double value = (double)amount;
	size_t unit = 0;

	while (value >= 999.5 && unit + 1 < unit_count) {
		value /= step;
		unit++;
	}
	if (unit == 0 || value >= 99.95) {
		snprintf(out.text, sizeof(out.text), "%lld %s", llrint(value), units[unit]);
		return out;
	}

	/* Whole numbers only, because printf's decimal point follows the locale. */
	int decimals = value >= 9.995 ? 1 : 2;
	int scale = decimals == 1 ? 10 : 100;
	int digits = (int)((value * scale * 2 + 1) / 2);

	snprintf(out.text, sizeof(out.text), "%d.%0*d %s", digits / scale, decimals, digits % scale,
		 units[unit]);
	return out;
}

struct short_text format_duration(int64_t ns)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };

	if (ns == 0)
		return (struct short_text){ "0 ms" };
	return ns < 0 ? not_measured : format_scaled(ns, 1000, units, ARRAY_LENGTH(units));
}

struct short_text format_bytes(int64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };

	return bytes < 0 ? not_measured : format_scaled(bytes, 1024, units, ARRAY_LENGTH(units));
}

struct short_text format_count(int64_t count)
{
	if (count < 0)
		return not_measured;

	struct short_text out = { "" };
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRId64, count);
	size_t used = 0;

	for (int i = 0; i < length; i++) {
		if (i > 0 && (length - i) % 3 == 0)
			out.text[used++] = ',';
		out.text[used++] = digits[i];
	}
	return out;
}

struct short_text format_share(int64_t part, int64_t whole)
{
	if (part < 0 || whole <= 0)
		return not_measured;

	struct short_text out = { "<1%" };
	double percent = 100.0 * (double)part / (double)whole;

	if (part == 0 || percent > 0.5)
		snprintf(out.text, sizeof(out.text), "%lld%%", llrint(fmin(percent, 1e18)));
	return out;
}

struct short_text format_rate(int64_t count, int64_t ns)
{
	if (count < 0 || ns <= 0)
		return not_measured;

	struct short_text out = { "<0.1" };
	double rate = (double)count * (double)NS_PER_S / (double)ns;

	if (count == 0 || rate >= 0.95)
		return format_count(rate < 1e18 ? (int64_t)((rate * 2 + 1) / 2) : INT64_MAX);
	if (rate >= 0.05)
		snprintf(out.text, sizeof(out.text), "0.%d", (int)((rate * 20 + 1) / 2));
	return out;
}
