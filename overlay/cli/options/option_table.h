/*
 * The one declaration of every command and option. The parsers, --help, the man pages, the
 * completions and the example config are all made from it.
 */
#ifndef OPTION_TABLE_H
#define OPTION_TABLE_H

#include "options.h"

#include <string.h>

enum operand { OPERAND_NONE, OPERAND_FILE, OPERAND_PROGRAM, OPERAND_ACTION };

struct command_spec {
	const char *name;     /* "" for the live overlay */
	const char *synopsis; /* what follows the name */
	const char *summary;  /* a phrase */
	const char *description;
	const char *examples; /* lines */
	enum operand operand;
	bool is_operand_optional;
};

extern const struct command_spec command_specs[COMMAND_COUNT];

bool command_has_panel(enum command command);

/* Headings in the help, and sections of the config file. */
enum option_group {
	GROUP_GENERAL,
	GROUP_WINDOW,
	GROUP_KEYS,
	GROUP_SAMPLING,
	GROUP_SAVING,
	GROUP_OUTPUT,
	GROUP_X11,
	GROUP_COUNT,
};

struct group_spec {
	const char *section, *heading;
};

extern const struct group_spec group_specs[GROUP_COUNT];

/* How a value is read, and the type that it is stored as. */
enum value_kind {
	VALUE_IGNORED,
	VALUE_HELP,
	VALUE_VERSION,
	VALUE_CONFIG,
	VALUE_SWITCH, /* bool */
	VALUE_TEXT,   /* const char *, as are the next two */
	VALUE_FILE,
	VALUE_FOLDER,
	VALUE_CHOICE,   /* an enum, in the order of `choices` */
	VALUE_LIST,     /* uint32_t, a bit for each of `choices` */
	VALUE_FIELDS,   /* struct field_list */
	VALUE_COLOURS,  /* struct colour_settings */
	VALUE_INTEGER,  /* any 32-bit integer */
	VALUE_AMOUNT,   /* int64_t, the number times `unit` */
	VALUE_COUNT,    /* int64_t */
	VALUE_REAL,     /* double */
	VALUE_HERTZ,    /* int64_t, the period in nanoseconds */
	VALUE_HOTKEY,   /* struct hotkey */
	VALUE_POSITION, /* struct display_options, as are the next two */
	VALUE_SIZE,
	VALUE_GEOMETRY,
};

/* Texts are NULL where there is none. */
struct option_spec {
	const char *flag;                /* without the dashes */
	const char *key;                 /* in its group's section of the config file */
	const char *value_name;          /* NULL if the flag takes no value */
	const char *help;                /* a phrase */
	const char *initial;             /* the default, as a user would type it */
	const char *sample;              /* for the example config, where there is no default */
	const char *implied;             /* the value of a flag that takes none */
	const char *const *choices;      /* ends in NULL */
	const char *const *choice_helps; /* a phrase for each of them */
	/* Words in earlier releases' config files, each with the choice that it now means. */
	const char *const (*former_choices)[2];
	const char *unit_name; /* may follow the number */
	int64_t unit;
	double min, max;
	size_t offset; /* in struct options */
	enum value_kind kind;
	enum option_group group;
	uint32_t commands; /* a bit for each enum command */
	char letter;
	bool is_required;
	bool is_fixed; /* read only at the start, so neither for one game nor after an edit */
};

extern const struct option_spec option_specs[];
extern const size_t option_spec_count;

static inline bool option_applies(const struct option_spec *spec, enum command command)
{
	return spec->commands >> command & 1;
}

static inline bool option_is_flag_of(const struct option_spec *spec, enum command command)
{
	return spec->flag && option_applies(spec, command);
}

/* Whether the row is a second meaning of the flag in the row above it. */
static inline bool option_repeats_flag(const struct option_spec *spec)
{
	return spec > option_specs && spec->flag && spec[-1].flag &&
	       spec->commands == spec[-1].commands && strcmp(spec->flag, spec[-1].flag) == 0;
}

struct option_text {
	char text[1024];
};

/* "gpu-overlay report", or "gpu-overlay-report" with that separator. */
struct option_text command_title(enum command command, const char *separator);

/* "-P, --position WHERE" */
struct option_text option_synopsis(const struct option_spec *spec);

/* Its help, its choices and its default. */
struct option_text option_description(const struct option_spec *spec);

/* "a, b or c" */
struct option_text list_choices(const char *const *choices, const char *separator,
				const char *last_separator);
struct option_text list_commands(const char *separator, const char *last_separator);

enum { HELP_WIDTH = 79 };

#endif
