/* Text for people: hostile names made harmless, and figures with their units. */
#ifndef TEXT_H
#define TEXT_H

#include <stddef.h>
#include <stdint.h>

/*
 * Copies arbitrary bytes as one line of valid UTF-8, cut at a character to fit `size`. Broken
 * sequences, control characters and direction overrides become U+FFFD.
 */
void text_clean(char *clean, size_t size, const char *hostile);

/* The terminal cells that clean text takes. */
size_t text_width(const char *clean);

/* How many bytes of clean text fit in `cells`, ending at a character. */
size_t text_bytes_within(const char *clean, size_t cells);

/* Returned by value, so that `format_duration(ns).text` can be an argument. */
struct short_text {
	char text[32];
};

/* Each gives "n/a" for a negative figure, and ignores the locale. */
struct short_text format_duration(int64_t ns);               /* "940 µs", "18.2 ms", "1.50 s" */
struct short_text format_count(int64_t count);               /* "12,345" */
struct short_text format_bytes(int64_t bytes);               /* "44.5 MiB" */
struct short_text format_share(int64_t part, int64_t whole); /* "41%"; "<1%" above zero */
struct short_text format_rate(int64_t count, int64_t ns);    /* a second: "412", "0.4" */

#endif
