/* Options that were given, kept so that flags can be applied again on top of the config file. */
#ifndef OPTIONS_SETTINGS_H
#define OPTIONS_SETTINGS_H

#include "option_table.h"

struct setting {
	const struct option_spec *spec;
	char *text;
};

/* Checks the value and keeps a copy. The error starts with `name`, as the user typed it. */
bool settings_add(struct settings *settings, const struct option_spec *spec, const char *name,
		  const char *text, struct error *error);

/* Leaves out those that the command does not take. */
void settings_apply(const struct settings *settings, struct options *options);

void settings_finish(struct settings *settings);

#endif
