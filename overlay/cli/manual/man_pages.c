#include "manual.h"

static const char config_syntax[] =
	"An INI file in UTF-8, of at most 1 MiB. Each key stands in its [section], or is written "
	"as section.key; before any section, the key alone will do. Letter case does not matter, "
	"and _ may stand for -. A comment starts with # or ; at the start of a line or after a "
	"space. A value may be quoted, and a folder may start with ~ or $HOME. A switch is yes or "
	"no. A time may name its unit: us, ms, s, min or h. Of two keys that set the same thing "
	"the later holds, and flags win over the file. A wrong key or value is reported with its "
	"line.";

static const char config_changes[] =
	"A section [game NAME] holds keys for the game that the panel shows by that name, and wins "
	"over the other sections. A running overlay reads the file again when it changes; after a "
	"wrong edit it keeps the old settings, and says so. Keys marked as read at the start take "
	"part in neither.";

/* Without the backslash, a dash may be printed as a hyphen that no shell takes for one. */
static void write_escaped(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '-')
			fputs("\\-", out);
		else if (*text == '\'')
			fputs("\\(aq", out);
		else if (*text == '~')
			fputs("\\(ti", out);
		else
			fputc(*text, out);
	}
}

static void write_line(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	write_escaped(out, text);
	fprintf(out, "%s\n", after);
}

static void write_head(FILE *out, const char *title, int section, const char *summary)
{
	fprintf(out,
		".TH %s %d \"\" \"gpu-overlay " GPU_OVERLAY_VERSION "\"\n.nh\n.ad l\n.SH NAME\n",
		title, section);
	write_escaped(out, title);
	write_line(out, " \\- ", summary, "");
}

static void write_options(FILE *out, enum command command)
{
	enum option_group group = GROUP_COUNT;

	fputs(".SH OPTIONS\n", out);
	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];

		if (!option_is_flag_of(spec, command))
			continue;
		if (spec->group != group)
			write_line(out, ".SS ", group_specs[spec->group].heading, "");
		group = spec->group;
		write_line(out, ".TP\n\\fB", option_synopsis(spec).text, "\\fR");
		write_line(out, "", option_description(spec).text, "");
	}
}

static void write_main_sections(FILE *out)
{
	fputs(".SH COMMANDS\n", out);
	for (enum command command = COMMAND_LIVE + 1; command < COMMAND_COUNT; command++) {
		write_line(out, ".TP\n.BR ", command_title(command, "-").text, " (1)");
		write_line(out, "", command_specs[command].summary, "");
	}
	fputs(".SH SIGNALS\n"
	      ".TP\n.B SIGUSR1\nsaves a screenshot, as the key does\n"
	      ".TP\n.BR SIGINT \", \" SIGTERM\n"
	      "end the overlay, which first writes what was asked for at exit\n"
	      ".SH FILES\n"
	      ".TP\n.I \\(ti/.config/gpu\\-overlay/config\nthe config file\n"
	      ".TP\n.I share/doc/gpu\\-overlay\n"
	      "under /usr or /usr/local: an example config, and the manual, which defines each "
	      "figure\n",
	      out);
}

static const char *exit_status_of(enum command command)
{
	if (command == COMMAND_RUN)
		return "That of COMMAND; 2 for a mistake in the command line.";
	if (command == COMMAND_DOCTOR)
		return "0 if the GPU can be traced, 1 if it cannot, 2 for a mistake in the command "
		       "line.";
	return "0 on success, 1 on failure, 2 for a mistake in the command line.";
}

void write_command_page(FILE *out, enum command command)
{
	const struct command_spec *spec = &command_specs[command];

	write_head(out, command_title(command, "-").text, 1, spec->summary);
	write_line(out, ".SH SYNOPSIS\n.B ", command_title(command, " ").text, "");
	write_line(out, "", spec->synopsis, "");
	write_line(out, ".SH DESCRIPTION\n", spec->description, "");
	write_options(out, command);
	if (command == COMMAND_LIVE)
		write_main_sections(out);
	write_line(out, ".SH EXIT STATUS\n", exit_status_of(command), "");
	write_line(out, ".SH EXAMPLES\n.EX\n", spec->examples, "\n.EE");
	fputs(".SH SEE ALSO\n", out);
	fputs(command == COMMAND_LIVE ? ".BR gpu\\-overlay\\-capture (1),\n"
				      : ".BR gpu\\-overlay (1),\n",
	      out);
	fputs(".BR gpu\\-overlay (5)\n", out);
}

void write_config_page(FILE *out)
{
	enum option_group group = GROUP_COUNT;

	write_head(out, "gpu-overlay", 5, "the config file of gpu-overlay");
	write_line(out, ".SH SYNOPSIS\n.I ", "$XDG_CONFIG_HOME/gpu-overlay/config", "");
	write_line(out, ".br\n.I ", "~/.config/gpu-overlay/config", "");
	write_line(out, ".SH DESCRIPTION\n", config_syntax, "");
	write_line(out, ".PP\n", config_changes, "");
	fputs(".SH KEYS\n", out);
	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];

		if (!is_documented_key(spec))
			continue;
		if (spec->group != group)
			write_line(out, ".SS [", group_specs[spec->group].section, "]");
		group = spec->group;
		fputs(".TP\n\\fB", out);
		write_escaped(out, spec->key);
		write_line(out, "\\fR = ", spec->value_name ? spec->value_name : "yes|no", "");
		write_line(out, "", option_description(spec).text,
			   spec->is_fixed ? "; read at the start" : "");
	}
	fputs(".SH SEE ALSO\n.BR gpu\\-overlay (1)\n", out);
}
