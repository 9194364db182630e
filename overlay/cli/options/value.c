#include "value.h"

#include "panel_values.h"
#include "placement.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(enum sort_key) == sizeof(int32_t), "a choice is stored as 32 bits");

/* Not tolower(), to which I is no i in a Turkish locale. */
static int fold(int character)
{
	if (character == '_')
		return '-';
	return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

bool is_word(const char *typed, size_t length, const char *word)
{
	if (length != strlen(word))
		return false;
	for (size_t i = 0; i < length; i++) {
		if (fold(typed[i]) != fold(word[i]))
			return false;
	}
	return true;
}

int find_choice(const char *const *choices, const char *typed, size_t length)
{
	for (int i = 0; choices[i]; i++) {
		if (is_word(typed, length, choices[i]))
			return i;
	}
	return -1;
}

static bool read_switch(bool *is_on, const char *text, struct error *error)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off",
					     "on", "0",   "1",     NULL };
	int index = find_choice(words, text, strlen(text));

	*is_on = index % 2 == 1;
	return index >= 0 || error_set(error, "expected yes or no");
}

static bool read_choice(int32_t *index, const struct option_spec *spec, const char *text,
			struct error *error)
{
	const char *const *choices = spec->choices;

	for (size_t i = 0; spec->former_choices && spec->former_choices[i][0]; i++) {
		if (is_word(text, strlen(text), spec->former_choices[i][0]))
			text = spec->former_choices[i][1];
	}
	*index = find_choice(choices, text, strlen(text));
	return *index >= 0 ||
	       error_set(error, "expected %s", list_choices(choices, ", ", " or ").text);
}

static bool read_list(uint32_t *bits, const char *const *choices, const char *text,
		      struct error *error)
{
	static const char separators[] = ", \t";

	*bits = 0;
	while (*(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);
		int index = find_choice(choices, text, length);

		if (index >= 0)
			*bits |= 1U << index;
		else if (is_word(text, length, "all"))
			for (size_t i = 0; choices[i]; i++)
				*bits |= 1U << i;
		else if (!is_word(text, length, "none"))
			return error_set(error, "expected all, none, or some of %s",
					 list_choices(choices, ", ", " and ").text);
		text += length;
	}
	return true;
}

/* In nanoseconds; 0 if it is no unit of time. */
static int64_t time_unit(const char *name)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = {
		{ "us", NS_PER_US },      { "µs", NS_PER_US },      { "ms", NS_PER_MS },
		{ "s", NS_PER_S },        { "sec", NS_PER_S },      { "m", 60 * NS_PER_S },
		{ "min", 60 * NS_PER_S }, { "h", 3600 * NS_PER_S },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
		if (is_word(name, strlen(name), units[i].name))
			return units[i].ns;
	}
	return 0;
}

/* Turns a number that was typed with `unit` into the option's own unit, if it can. */
static bool convert(double *number, const char *unit, const struct option_spec *spec)
{
	const char *own = spec->unit_name ? spec->unit_name : "";

	if (spec->kind == VALUE_REAL && strcmp(unit, "%") == 0)
		*number /= 100;
	else if (spec->kind == VALUE_REAL)
		return !*unit || is_word(unit, strlen(unit), "x");
	else if (time_unit(own) && time_unit(unit))
		*number = *number * (double)time_unit(unit) / (double)time_unit(own);
	else
		return !*unit || is_word(unit, strlen(unit), own);
	return true;
}

/* As few as show it, since %g would print a microsecond as 1e-06. */
static int decimals_of(double limit)
{
	int decimals = 0;

	for (long long millionths = llround(limit * 1e6) % 1000000; millionths; decimals++)
		millionths = millionths * 10 % 1000000;
	return decimals;
}

/* A number has a decimal point in every locale, and may be followed by a unit. */
static bool read_number(double *number, const struct option_spec *spec, const char *text,
			struct error *error)
{
	bool is_whole = spec->kind == VALUE_INTEGER || spec->kind == VALUE_COUNT;
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	char *end;

	*number = strtod_l(text, &end, plain);
	freelocale(plain);
	if (end > text && convert(number, end + strspn(end, " "), spec) && *number >= spec->min &&
	    *number <= spec->max && (!is_whole || *number == floor(*number)))
		return true;
	if (*end == ',')
		return error_set(error, "expected one number without a comma, as in %s",
				 is_whole ? "1000" : "1000 or 0.5");
	return error_set(error, "expected a %snumber from %.*f to %.10g%s%s",
			 is_whole ? "whole " : "", decimals_of(spec->min), spec->min, spec->max,
			 spec->unit_name ? " " : "", spec->unit_name ? spec->unit_name : "");
}

static bool store_number(void *target, const struct option_spec *spec, const char *text,
			 struct error *error)
{
	double number;

	if (!read_number(&number, spec, text, error))
		return false;
	if (spec->kind == VALUE_INTEGER)
		*(int32_t *)target = (int32_t)number;
	else if (spec->kind == VALUE_REAL)
		*(double *)target = number;
	else if (spec->kind == VALUE_HERTZ)
		*(int64_t *)target = llround((double)NS_PER_S / number);
	else
		*(int64_t *)target = llround(number * (double)max_i64(spec->unit, 1));
	return true;
}

bool value_store(struct options *options, const struct option_spec *spec, const char *text,
		 struct error *error)
{
	void *target = (char *)options + spec->offset;

	switch (spec->kind) {
	case VALUE_IGNORED:
	case VALUE_HELP:
	case VALUE_VERSION:
	case VALUE_CONFIG:
		return true;
	case VALUE_SWITCH:
		return read_switch(target, text, error);
	case VALUE_TEXT:
	case VALUE_FILE:
	case VALUE_FOLDER:
		*(const char **)target = text;
		return true;
	case VALUE_CHOICE:
		return read_choice(target, spec, text, error);
	case VALUE_LIST:
		return read_list(target, spec->choices, text, error);
	case VALUE_FIELDS:
		return read_fields(target, text, error);
	case VALUE_COLOURS:
		return read_colours(target, text, error);
	case VALUE_HOTKEY:
		return hotkey_parse(target, text, error);
	case VALUE_POSITION:
		return read_position(target, text, error);
	case VALUE_SIZE:
		return read_size(target, text, error);
	case VALUE_GEOMETRY:
		return read_geometry(target, text, error);
	default:
		return store_number(target, spec, text, error);
	}
}
