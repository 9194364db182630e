/* Paragraphs for a terminal. */
#ifndef WRAP_H
#define WRAP_H

#include <stdio.h>

/*
 * Breaks clean text at spaces, and ends the line. It starts at `column`, and each later line
 * starts with `margin`. A word wider than `width` is left whole.
 */
void write_wrapped(FILE *out, const char *text, size_t column, const char *margin, size_t width);

#endif
