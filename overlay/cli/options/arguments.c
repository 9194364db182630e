/* Reads the command line. */
#include "agreement.h"
#include "config.h"
#include "help.h"
#include "value.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long() returns for an operand, and for the first flag of the table. */
enum { GOT_OPERAND = 1, GOT_FIRST_FLAG = 256 };

struct parser {
	struct options *options;
	char **argv; /* from the command's name on */
	int argc;
	struct option *flags;
	char letters[64];
	bool has_operand, wants_help, wants_version;
	struct error error;
};

static enum command find_command(const char *word)
{
	for (enum command command = COMMAND_LIVE + 1; command < COMMAND_COUNT; command++) {
		if (strcmp(word, command_specs[command].name) == 0)
			return command;
	}
	return COMMAND_LIVE;
}

static void declare_flags(struct parser *parser)
{
	/* Operands come in their place, and getopt prints nothing. */
	char *letter = stpcpy(parser->letters, "-:");
	struct option *flag = parser->flags = allocate(option_spec_count + 1, sizeof(*flag));

	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];
		/* --hidden=no overrules the config file. */
		int without_value = spec->kind == VALUE_SWITCH ? optional_argument : no_argument;

		if (!option_is_flag_of(spec, parser->options->command))
			continue;
		*flag++ = (struct option){ spec->flag,
					   spec->value_name ? required_argument : without_value,
					   NULL, GOT_FIRST_FLAG + (int)i };
		if (spec->letter)
			*letter++ = spec->letter;
		if (spec->letter && spec->value_name)
			*letter++ = ':';
	}
}

static bool spells_flag(const char *argument, const struct option_spec *spec)
{
	size_t length = strcspn(argument, "=");

	return spec->flag && length == 2 + strlen(spec->flag) && argument[1] == '-' &&
	       strncmp(argument + 2, spec->flag, length - 2) == 0;
}

/* The flag that was meant by -json, --JSON or --stall_ms. NULL if there is none. */
static const struct option_spec *misspelt_flag(const struct parser *parser, const char *argument)
{
	const char *name = argument + strspn(argument, "-");

	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];

		if (option_is_flag_of(spec, parser->options->command) &&
		    is_word(name, strcspn(name, "="), spec->flag))
			return spells_flag(argument, spec) ? NULL : spec;
	}
	return NULL;
}

/* `letter` is 0 for a long flag. */
static bool refuse_flag(struct parser *parser, const char *argument, int letter)
{
	enum command command = parser->options->command;
	const char *owners[COMMAND_COUNT + 1] = { NULL };
	size_t owner_count = 0;
	uint32_t commands = 0;
	char name[80];

	if (letter)
		snprintf(name, sizeof(name), "-%c", letter);
	else
		snprintf(name, sizeof(name), "%.*s", (int)strcspn(argument, "="), argument);
	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];

		if (letter ? spec->letter == letter : spells_flag(argument, spec))
			commands |= spec->commands;
	}
	if (!commands)
		return error_set(&parser->error, "unknown option %s", name);
	if (commands >> command & 1)
		return error_set(&parser->error, "%s takes no value", name);
	for (enum command owner = 0; owner < COMMAND_COUNT; owner++) {
		if (commands >> owner & 1)
			owners[owner_count++] = owner == COMMAND_LIVE ? "the live overlay"
								      : command_specs[owner].name;
	}
	return error_set(&parser->error, "%s is an option of %s%s", name,
			 list_choices(owners, ", ", " and ").text,
			 command == COMMAND_LIVE ? ", and goes after the command" : " only");
}

/* As intel-gpu-overlay does, -c takes settings too. They count as flags. */
static bool is_config_text(const char *value)
{
	return value[strcspn(value, "=/")] == '=';
}

/* export's --to has two rows: the format, and then the time, which a number selects. */
static const struct option_spec *row_for_value(const struct option_spec *spec, const char *value)
{
	const struct option_spec *next = spec + 1;
	bool is_number = value && value[0] && strchr("0123456789.", value[0]);

	return is_number && next < option_specs + option_spec_count && option_repeats_flag(next)
		       ? next
		       : spec;
}

static bool take_flag(struct parser *parser, const struct option_spec *spec, const char *value)
{
	struct settings *settings = &parser->options->from_flags;
	char name[40];

	parser->wants_help |= spec->kind == VALUE_HELP;
	parser->wants_version |= spec->kind == VALUE_VERSION;
	if (!value)
		value = spec->implied ? spec->implied : "";
	if (spec->kind == VALUE_CONFIG && is_config_text(value)) {
		struct config_mistake mistake =
			config_parse(settings, value, parser->options->command);

		return !mistake.line ||
		       error_set(&parser->error, "--config: %s", mistake.error.text);
	}
	snprintf(name, sizeof(name), "--%s", spec->flag);
	return settings_add(settings, spec, name, value, &parser->error);
}

static bool take_run(struct parser *parser, const char *path)
{
	struct options *options = parser->options;

	if (options->runs.count == RUN_LIMIT)
		return error_set(&parser->error, "compare takes at most %d runs", RUN_LIMIT);
	options->runs.paths[options->runs.count++] = path;
	return true;
}

static bool take_operand(struct parser *parser, const char *word)
{
	struct options *options = parser->options;
	enum operand operand = command_specs[options->command].operand;
	int action = find_choice(action_words, word, strlen(word));

	if (options->command == COMMAND_LIVE && find_command(word) != COMMAND_LIVE)
		return error_set(&parser->error,
				 "the command comes before the options: "
				 "gpu-overlay %s ...",
				 word);
	if (options->command == COMMAND_LIVE)
		return error_set(&parser->error, "unknown command '%s': expected %s", word,
				 list_commands(", ", " or ").text);
	if (options->command == COMMAND_COMPARE)
		return take_run(parser, word);
	if (options->input)
		return error_set(&parser->error,
				 "unexpected argument '%s': '%s' is the recording to read", word,
				 options->input);
	if (operand == OPERAND_PROGRAM)
		return error_set(
			&parser->error,
			"unexpected argument '%s': a file goes after -o, and a command after --",
			word);
	if (operand == OPERAND_NONE || parser->has_operand)
		return error_set(&parser->error, "unexpected argument '%s'", word);
	parser->has_operand = true;
	if (operand == OPERAND_FILE) {
		options->input = word;
		return true;
	}
	if (action < 0)
		return error_set(&parser->error, "unknown action '%s': expected %s", word,
				 list_choices(action_words, ", ", " or ").text);
	options->ctl_action = (enum action)action;
	return true;
}

static const struct option_spec *find_spec(const struct parser *parser, int got)
{
	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];

		if (option_is_flag_of(spec, parser->options->command) &&
		    (got == GOT_FIRST_FLAG + (int)i || got == spec->letter))
			return spec;
	}
	return NULL;
}

/* `argument` is the one in which getopt found it. */
static bool take(struct parser *parser, int got, const char *argument)
{
	if (got == GOT_OPERAND)
		return take_operand(parser, argument);

	const struct option_spec *spec = find_spec(parser, got == ':' ? optopt : got);
	const struct option_spec *meant = misspelt_flag(parser, argument);
	bool is_long = argument[1] == '-';

	/* Else -compact would be taken for -c ompact. -help needs no correcting. */
	if (meant && !(meant == spec && spec->kind == VALUE_HELP && !is_long))
		return error_set(&parser->error, "unknown option %.*s: did you mean --%s?",
				 (int)strcspn(argument, "="), argument, meant->flag);
	/* Abbreviations are refused, since a later flag could take their meaning away. */
	if (!spec || (is_long && !spells_flag(argument, spec)))
		return refuse_flag(parser, argument, is_long ? 0 : optopt);

	const char *value = got == ':' ? NULL : optarg;

	return take_flag(parser, row_for_value(spec, value), value);
}

static void take_program(struct parser *parser, int index)
{
	parser->has_operand = index < parser->argc;
	if (parser->has_operand)
		parser->options->run_command = parser->argv + index;
}

static bool take_arguments(struct parser *parser)
{
	const struct command_spec *command = &command_specs[parser->options->command];

	optind = 0;
	while (!parser->wants_help && !parser->wants_version) {
		int index = optind ? optind : 1;
		int got = getopt_long(parser->argc, parser->argv, parser->letters, parser->flags,
				      NULL);

		/* A stray word after `record` is more likely a file name than a program. */
		if (command->operand == OPERAND_PROGRAM &&
		    (got < 0 || (got == GOT_OPERAND && !command->is_operand_optional))) {
			take_program(parser, got < 0 ? optind : index);
			return true;
		}
		if (got < 0)
			break;
		if (!take(parser, got, parser->argv[index]))
			return false;
	}
	for (int i = optind; i < parser->argc && !parser->wants_help && !parser->wants_version;
	     i++) {
		if (!take_operand(parser, parser->argv[i]))
			return false;
	}
	return true;
}

static bool is_given(const struct options *options, const struct option_spec *spec)
{
	for (size_t i = 0; i < options->from_flags.count; i++) {
		if (options->from_flags.items[i].spec == spec)
			return true;
	}
	return false;
}

static bool check_nothing_is_missing(struct parser *parser)
{
	static const char *const operands[] = {
		[OPERAND_FILE] = "a recording to read, or - for standard input",
		[OPERAND_PROGRAM] = "a command to start",
		[OPERAND_ACTION] = "an action",
	};
	const struct options *options = parser->options;
	const struct command_spec *command = &command_specs[options->command];

	if (options->command == COMMAND_COMPARE)
		return options->runs.count >= 2 ||
		       error_set(&parser->error, "compare needs two or more recordings or logs");
	if (command->operand != OPERAND_NONE && !command->is_operand_optional &&
	    !parser->has_operand)
		return error_set(&parser->error, "%s needs %s", command->name,
				 operands[command->operand]);
	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];

		if (spec->is_required && option_applies(spec, options->command) &&
		    !is_given(options, spec))
			return error_set(&parser->error, "%s needs --%s %s", command->name,
					 spec->flag, spec->value_name);
	}
	return true;
}

static int answer(const struct parser *parser)
{
	if (parser->wants_help)
		help_write(stdout, parser->options->command);
	else
		puts("gpu-overlay " GPU_OVERLAY_VERSION);
	if (fflush(stdout) == 0)
		return EXIT_SUCCESS;
	complain("cannot write standard output: %s", strerror(errno));
	return EXIT_FAILURE;
}

bool options_parse(struct options *options, int argc, char **argv, int *status)
{
	bool says_help = argc > 1 && strcmp(argv[1], "help") == 0;
	enum command command =
		argc > 1 + says_help ? find_command(argv[1 + says_help]) : COMMAND_LIVE;
	int skipped = command != COMMAND_LIVE;
	struct parser parser = {
		.options = options,
		.argv = argv + skipped,
		.argc = argc - skipped,
		.wants_help = says_help,
	};

	*options = (struct options){ .command = command };
	options_store_defaults(options);
	declare_flags(&parser);

	bool is_valid = take_arguments(&parser);

	free(parser.flags);
	if (parser.wants_help || parser.wants_version) {
		*status = answer(&parser);
		return false;
	}
	settings_apply(&options->from_flags, options);
	if (is_valid && check_nothing_is_missing(&parser) &&
	    check_flags_agree(options, &parser.error))
		return true;
	complain("%s", parser.error.text);
	fprintf(stderr, "Try '%s --help'.\n", command_title(command, " ").text);
	*status = EXIT_USAGE;
	return false;
}
