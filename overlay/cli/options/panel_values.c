#include "panel_values.h"

#include "value.h"

#include <stdlib.h>
#include <string.h>

static const char separators[] = ", \t";

static void add_field(struct field_list *list, int field)
{
	if (!memchr(list->items, field, list->count))
		list->items[list->count++] = (uint8_t)field;
}

bool read_fields(struct field_list *list, const char *text, struct error *error)
{
	*list = (struct field_list){ .is_chosen = true };
	while (*(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);
		int field = find_choice(field_names, text, length);

		if (field >= 0)
			add_field(list, field);
		else if (is_word(text, length, "all"))
			for (int i = 0; field_names[i]; i++)
				add_field(list, i);
		else if (!is_word(text, length, "none"))
			return error_set(error, "expected all, none, or some of %s",
					 list_choices(field_names, ", ", " and ").text);
		text += length;
	}
	return true;
}

bool read_colours(struct colour_settings *colours, const char *text, struct error *error)
{
	enum { DIGITS = 6 };

	while (*(text += strspn(text, separators))) {
		size_t length = strcspn(text, "=:, \t");
		int ink = find_choice(colour_names, text, length);
		const char *digits = text + length + strspn(text + length, "=:# \t");

		if (ink < 0)
			return error_set(error, "expected NAME=RRGGBB, where NAME is %s",
					 list_choices(colour_names, ", ", " or ").text);
		if (strspn(digits, "0123456789abcdefABCDEF") != DIGITS ||
		    strcspn(digits, separators) != DIGITS)
			return error_set(error, "expected six hexadecimal digits, as in %s=ff8800",
					 colour_names[ink]);
		colours->rgb[ink] = (uint32_t)strtoul(digits, NULL, 16);
		colours->chosen |= 1U << ink;
		text = digits + DIGITS;
	}
	return true;
}
