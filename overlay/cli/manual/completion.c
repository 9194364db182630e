/* Tab completion for bash, zsh and fish. */
#include "manual.h"

#include <string.h>

static struct option_text words_of(const char *const *choices)
{
	return list_choices(choices, " ", " ");
}

static bool is_offered(const struct option_spec *spec, enum command command)
{
	return option_is_flag_of(spec, command) && !option_repeats_flag(spec);
}

static bool names_file(const struct option_spec *spec)
{
	return spec->kind == VALUE_FILE || spec->kind == VALUE_CONFIG;
}

/* For use within single quotes. Each of `special` gets a backslash. */
static void write_quoted(FILE *out, const char *text, const char *special)
{
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\''", out);
		else
			fprintf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
	}
}

/* Each command's cases come in the order of the table, and the live overlay's catch the rest. */
static void for_each_command(FILE *out, void (*write)(FILE *out, enum command command))
{
	for (enum command command = COMMAND_LIVE + 1; command < COMMAND_COUNT; command++) {
		fprintf(out, "\t%s)\n", command_specs[command].name);
		write(out, command);
		fputs("\t\t;;\n", out);
	}
	fputs("\t*)\n", out);
	write(out, COMMAND_LIVE);
	fputs("\t\t;;\n", out);
}

static void write_bash_value(FILE *out, const struct option_spec *spec)
{
	fprintf(out, "\t\t--%s", spec->flag);
	if (spec->letter)
		fprintf(out, " | -%c", spec->letter);
	if (spec->choices)
		fprintf(out, ") words='%s' ;;\n", words_of(spec->choices).text);
	else if (names_file(spec))
		fputs(") kind=file ;;\n", out);
	else
		fputs(spec->kind == VALUE_FOLDER ? ") kind=directory ;;\n" : ") return ;;\n", out);
}

static void write_bash_command(FILE *out, enum command command)
{
	enum operand operand = command_specs[command].operand;

	fputs("\t\tflags='", out);
	for (size_t i = 0; i < option_spec_count; i++) {
		if (is_offered(&option_specs[i], command))
			fprintf(out, " --%s", option_specs[i].flag);
	}
	fputs("'\n\t\tcase $previous in\n", out);
	for (size_t i = 0; i < option_spec_count; i++) {
		if (is_offered(&option_specs[i], command) && option_specs[i].value_name)
			write_bash_value(out, &option_specs[i]);
	}
	if (operand == OPERAND_FILE)
		fputs("\t\t*) kind=file ;;\n", out);
	else if (operand == OPERAND_PROGRAM)
		fputs("\t\t*) kind=command ;;\n", out);
	else if (operand == OPERAND_ACTION)
		fprintf(out, "\t\t*) words='%s' ;;\n", words_of(action_words).text);
	else if (command == COMMAND_LIVE)
		fprintf(out, "\t\t*) ((COMP_CWORD == 1)) && words='%s' || words=$flags ;;\n",
			list_commands(" ", " ").text);
	else
		fputs("\t\t*) words=$flags ;;\n", out);
	fputs("\t\tesac\n", out);
}

void write_bash_completion(FILE *out)
{
	fputs("# bash completion for gpu-overlay\n"
	      "_gpu_overlay() {\n"
	      "\tlocal current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
	      "\tlocal flags='' words='' kind=''\n"
	      "\tCOMPREPLY=()\n"
	      "\t# bash splits --flag=value into three words.\n"
	      "\t[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
	      "\t[[ $current == = ]] && current=''\n"
	      "\tcase ${COMP_WORDS[1]} in\n",
	      out);
	for_each_command(out, write_bash_command);
	fputs("\tesac\n"
	      "\tif [[ $previous != -- && \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; "
	      "then\n"
	      "\t\tkind=file\n"
	      "\telif [[ $current == -* ]]; then\n"
	      "\t\tkind='' words=$flags\n"
	      "\tfi\n"
	      "\tif [[ $kind ]]; then\n"
	      "\t\tcompopt -o filenames 2>/dev/null\n"
	      "\t\tmapfile -t COMPREPLY < <(compgen -A \"$kind\" -- \"$current\")\n"
	      "\telse\n"
	      "\t\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
	      "\tfi\n"
	      "}\n"
	      "complete -F _gpu_overlay gpu-overlay\n",
	      out);
}

static void write_zsh_flag(FILE *out, const struct option_spec *spec)
{
	bool has_value = spec->value_name != NULL;

	if (spec->letter)
		fprintf(out, " \\\n\t\t\t{-%c%s,--%s%s}'[", spec->letter, has_value ? "+" : "",
			spec->flag, has_value ? "=" : "");
	else
		fprintf(out, " \\\n\t\t\t'--%s%s[", spec->flag, has_value ? "=" : "");
	write_quoted(out, spec->help, "[]");
	fputc(']', out);
	if (has_value)
		fprintf(out, ":%s:", spec->value_name);
	if (spec->kind == VALUE_LIST || spec->kind == VALUE_FIELDS)
		fprintf(out, "_sequence compadd - %s", words_of(spec->choices).text);
	else if (spec->choices)
		fprintf(out, "(%s)", words_of(spec->choices).text);
	else if (names_file(spec))
		fputs("_files", out);
	else if (spec->kind == VALUE_FOLDER)
		fputs("_files -/", out);
	fputc('\'', out);
}

static void write_zsh_command(FILE *out, enum command command)
{
	enum operand operand = command_specs[command].operand;

	if (command == COMMAND_LIVE)
		fputs("\t\t((CURRENT == 2)) && _describe command subcommands\n", out);
	else
		fputs("\t\tshift words\n\t\t((CURRENT--))\n", out);
	fputs("\t\t_arguments -S", out);
	for (size_t i = 0; i < option_spec_count; i++) {
		if (is_offered(&option_specs[i], command))
			write_zsh_flag(out, &option_specs[i]);
	}
	if (operand == OPERAND_FILE)
		fputs(" \\\n\t\t\t':recording:_files'", out);
	else if (operand == OPERAND_PROGRAM)
		fputs(" \\\n\t\t\t'(-):command:_command_names -e' '*:argument:_files'", out);
	else if (operand == OPERAND_ACTION)
		fprintf(out, " \\\n\t\t\t':action:(%s)'", words_of(action_words).text);
	fputc('\n', out);
}

void write_zsh_completion(FILE *out)
{
	fputs("#compdef gpu-overlay\n\nlocal -a subcommands=(\n", out);
	for (enum command command = COMMAND_LIVE + 1; command < COMMAND_COUNT; command++) {
		fprintf(out, "\t'%s:", command_specs[command].name);
		write_quoted(out, command_specs[command].summary, ":");
		fputs("'\n", out);
	}
	fputs(")\n\ncase ${${words[2,CURRENT-1]}[1]} in\n", out);
	for_each_command(out, write_zsh_command);
	fputs("esac\n", out);
}

static void start_fish_line(FILE *out, enum command command)
{
	fprintf(out, "complete -c gpu-overlay -n '__gpu_overlay_is \"%s\"'",
		command_specs[command].name);
}

static void end_fish_line(FILE *out, const char *description)
{
	fputs(" -d '", out);
	write_quoted(out, description, "");
	fputs("'\n", out);
}

static void write_fish_flag(FILE *out, const struct option_spec *spec, enum command command)
{
	start_fish_line(out, command);
	fprintf(out, " -l %s", spec->flag);
	if (spec->letter)
		fprintf(out, " -s %c", spec->letter);
	if (spec->choices)
		fprintf(out, " -x -a '%s'", words_of(spec->choices).text);
	else if (spec->kind == VALUE_FOLDER)
		fputs(" -x -a '(__fish_complete_directories)'", out);
	else if (spec->value_name)
		fputs(names_file(spec) ? " -r -F" : " -x", out);
	end_fish_line(out, spec->help);
}

static void write_fish_command(FILE *out, enum command command)
{
	const struct command_spec *spec = &command_specs[command];

	fputc('\n', out);
	if (command != COMMAND_LIVE) {
		fprintf(out,
			"complete -c gpu-overlay -n 'test (count (commandline -opc)) = 1' -a %s",
			spec->name);
		end_fish_line(out, spec->summary);
	}
	if (spec->operand != OPERAND_NONE)
		start_fish_line(out, command);
	if (spec->operand == OPERAND_FILE)
		fputs(" -F\n", out);
	else if (spec->operand == OPERAND_PROGRAM)
		fputs(" -a '(__fish_complete_subcommand --fcs-skip=2)'\n", out);
	else if (spec->operand == OPERAND_ACTION)
		fprintf(out, " -a '%s'\n", words_of(action_words).text);
	for (size_t i = 0; i < option_spec_count; i++) {
		if (is_offered(&option_specs[i], command))
			write_fish_flag(out, &option_specs[i], command);
	}
}

void write_fish_completion(FILE *out)
{
	fprintf(out,
		"# fish completion for gpu-overlay\n"
		"function __gpu_overlay_is -a wanted\n"
		"\tset -l given (commandline -opc)[2]\n"
		"\tcontains -- \"$given\" %s; or set given ''\n"
		"\ttest \"$given\" = \"$wanted\"\n"
		"end\n\n"
		"complete -c gpu-overlay -f\n",
		list_commands(" ", " ").text);
	for (enum command command = 0; command < COMMAND_COUNT; command++)
		write_fish_command(out, command);
}
