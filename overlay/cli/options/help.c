/* Words the table of options for people. */
#include "help.h"

#include "common/wrap.h"
#include "option_table.h"

#include <stdarg.h>
#include <string.h>

static const char help_margin[] = "                              ";

static void PRINTF_LIKE(2) append(struct option_text *out, const char *format, ...)
{
	size_t used = strlen(out->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(out->text + used, sizeof(out->text) - used, format, arguments);
	va_end(arguments);
}

struct option_text command_title(enum command command, const char *separator)
{
	struct option_text out = { "gpu-overlay" };

	if (command != COMMAND_LIVE)
		append(&out, "%s%s", separator, command_specs[command].name);
	return out;
}

struct option_text list_choices(const char *const *choices, const char *separator,
				const char *last_separator)
{
	struct option_text out = { "" };

	append(&out, "%s", choices[0]);
	for (size_t i = 1; choices[i]; i++)
		append(&out, "%s%s", choices[i + 1] ? separator : last_separator, choices[i]);
	return out;
}

struct option_text list_commands(const char *separator, const char *last_separator)
{
	const char *names[COMMAND_COUNT] = { NULL };

	for (enum command command = COMMAND_LIVE + 1; command < COMMAND_COUNT; command++)
		names[command - 1] = command_specs[command].name;
	return list_choices(names, separator, last_separator);
}

struct option_text option_synopsis(const struct option_spec *spec)
{
	struct option_text out = { "" };

	if (spec->letter)
		append(&out, "-%c, ", spec->letter);
	append(&out, "--%s", spec->flag);
	if (spec->value_name)
		append(&out, " %s", spec->value_name);
	return out;
}

struct option_text option_description(const struct option_spec *spec)
{
	struct option_text out = { "" };

	append(&out, "%s", spec->help);
	if (spec->kind == VALUE_CHOICE)
		append(&out, ": %s", list_choices(spec->choices, ", ", " or ").text);
	if (spec->kind == VALUE_LIST)
		append(&out, ": all, none, or some of %s",
		       list_choices(spec->choices, ", ", " and ").text);
	if (spec->kind == VALUE_COLOURS)
		append(&out, ", where NAME is %s", list_choices(colour_names, ", ", " or ").text);
	for (size_t i = 0; spec->choice_helps && spec->choices[i]; i++)
		append(&out, "%s%s (%s)", i ? ", " : ". They are all, none, or some of ",
		       spec->choices[i], spec->choice_helps[i]);
	if (spec->initial && spec->value_name)
		append(&out, " (default: %s)", spec->initial);
	return out;
}

static void write_commands(FILE *out)
{
	fputs("\nCommands:\n", out);
	for (enum command command = COMMAND_LIVE + 1; command < COMMAND_COUNT; command++)
		fprintf(out, "  %-8s%s\n", command_specs[command].name,
			command_specs[command].summary);
}

static void write_options(FILE *out, enum command command)
{
	enum option_group group = GROUP_COUNT;

	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];
		int indent = spec->letter ? 2 : 6, column = (int)strlen(help_margin);

		if (!option_is_flag_of(spec, command))
			continue;
		if (spec->group != group)
			fprintf(out, "\n%s:\n", group_specs[spec->group].heading);
		group = spec->group;

		int used = fprintf(out, "%*s%s", indent, "", option_synopsis(spec).text);

		if (used + 2 > column)
			fprintf(out, "\n%s", help_margin);
		else
			fprintf(out, "%*s", column - used, "");
		write_wrapped(out, option_description(spec).text, (size_t)column, help_margin,
			      HELP_WIDTH);
	}
}

void help_write(FILE *out, enum command command)
{
	const struct command_spec *spec = &command_specs[command];

	fprintf(out, "Usage: %s %s\n", command_title(command, " ").text, spec->synopsis);
	if (command == COMMAND_LIVE)
		fputs("       gpu-overlay COMMAND [OPTION...] ...\n", out);
	fputc('\n', out);
	write_wrapped(out, spec->description, 0, "", HELP_WIDTH);
	if (command == COMMAND_LIVE)
		write_commands(out);
	write_options(out, command);
	fputs("\nExamples:\n", out);
	for (const char *line = spec->examples; *line; line += strspn(line, "\n")) {
		int length = (int)strcspn(line, "\n");

		fprintf(out, "  %.*s\n", length, line);
		line += length;
	}
	if (command == COMMAND_LIVE)
		fputs("\nFor a command's own options: gpu-overlay COMMAND --help\n", out);
}
