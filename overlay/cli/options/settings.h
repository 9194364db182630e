/* Options that were given, kept so that flags can be applied again on top of the config file. */
#ifndef OPTIONS_SETTINGS_H
#define OPTIONS_SETTINGS_H

#include "option_table.h"

struct setting {
	const struct option_spec *spec;
	char *text;
	char *game; /* the only one that it is for, or NULL */
};

/* Checks the value and keeps a copy. The error starts with `name`, as the user typed it. */
bool settings_add(struct settings *settings, const struct option_spec *spec, const char *name,
		  const char *text, struct error *error);

/* Leaves out those that the command does not take, and those of single games. */
void settings_apply(const struct settings *settings, struct options *options);

void settings_finish(struct settings *settings);

void options_store_defaults(struct options *options);

/* Reads the files that --config names, or else the usual one. */
bool settings_read_files(struct settings *settings, const struct options *options,
			 struct error *error);

/* Changes whenever one of those files does. 0 if one is a pipe, which cannot be read again. */
uint64_t settings_stamp_of_files(const struct options *options);

/* Whether a section is for this game. */
bool settings_have_game(const struct settings *settings, const char *game);

/*
 * Makes the options anew: defaults, `of_files`, its sections for `game` unless that is NULL, and
 * flags. Keys that are fixed keep what the files held at the start. The options point into all
 * these.
 */
void options_settle(struct options *options, const struct settings *of_files, const char *game);

#endif
