/* Reads the value of one option, wherever it was typed. */
#ifndef OPTIONS_VALUE_H
#define OPTIONS_VALUE_H

#include "option_table.h"

/* `options` may keep pointing into `text`. The error says what was expected, and not for what. */
bool value_store(struct options *options, const struct option_spec *spec, const char *text,
		 struct error *error);

/* Whether the first `length` bytes of `typed` are `word`, in any letter case and with _ for -. */
bool is_word(const char *typed, size_t length, const char *word);

/* The index of that word among `choices`, or -1. */
int find_choice(const char *const *choices, const char *typed, size_t length);

#endif
