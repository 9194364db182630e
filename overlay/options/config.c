#include "config.h"

#include "value.h"

#include <ini.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct parser {
	struct settings *settings;
	const char *rest;
	int line;
	bool has_failed;
	struct error *error;
};

/*
 * Feeds inih, so that lines can be counted. Indentation goes, because inih would take an indented
 * key for more of the value above; so do comments, which may be longer than its buffer.
 */
static char *next_line(char *buffer, int size, void *context)
{
	struct parser *parser = context;

	if (!*parser->rest || parser->has_failed)
		return NULL;

	const char *start = parser->rest + strspn(parser->rest, " \t");
	size_t length = strcspn(start, "\r\n");
	const char *end = start + length;

	parser->rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : strnlen(end, 1));
	parser->line++;
	if (*start == '#' || *start == ';')
		length = 0;
	if (length + 2 > (size_t)size) {
		parser->has_failed = true;
		error_set(parser->error, "the line is longer than %d bytes", size - 2);
		return NULL;
	}
	snprintf(buffer, (size_t)size, "%.*s\n", (int)length, start);
	return buffer;
}

/* Keys are unique across sections, so that one without a section is still understood. */
static const struct option_spec *find_key(const char *section, const char *name,
					  struct error *error)
{
	const char *dot = strchr(name, '.');
	const char *key = dot ? dot + 1 : name;
	size_t section_length = dot ? (size_t)(dot - name) : strlen(section);
	const struct option_spec *flag = NULL;

	if (dot)
		section = name;
	for (; section_length > 0 && *section == ' '; section_length--)
		section++;
	while (section_length > 0 && section[section_length - 1] == ' ')
		section_length--;
	for (size_t i = 0; i < option_spec_count; i++) {
		const struct option_spec *spec = &option_specs[i];
		const char *home = group_specs[spec->group].section;

		if (spec->flag && is_word(key, strlen(key), spec->flag))
			flag = spec;
		if (!spec->key || !is_word(key, strlen(key), spec->key))
			continue;
		if (section_length == 0 || is_word(section, section_length, home))
			return spec;
		error_set(error, "%s belongs in [%s], not in [%.*s]", key, home,
			  (int)section_length, section);
		return NULL;
	}
	if (flag && flag->key)
		error_set(error, "%s is a flag; its key is %s in [%s]", key, flag->key,
			  group_specs[flag->group].section);
	else if (flag)
		error_set(error, "%s can only be given on the command line", key);
	else
		error_set(error, "unknown key '%s'; man 5 gpu-overlay lists the keys", name);
	return NULL;
}

/* Without its quotes or a # comment after it, and with the home folder for ~. */
static void read_value(char *text, size_t size, const struct option_spec *spec, const char *value)
{
	const char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
	const char *home = getenv("HOME");
	size_t length = 0;

	for (const char *at = closing ? closing : value; *at; at++) {
		if (*at == '#' && (at == value || at[-1] == ' ' || at[-1] == '\t'))
			break;
		if (*at != ' ' && *at != '\t')
			length = (size_t)(at + 1 - value);
	}
	if (closing && value + length == closing + 1) {
		value++;
		length -= 2;
	}

	bool is_in_home = spec->kind == VALUE_FOLDER && home && length > 0 && *value == '~' &&
			  (length == 1 || value[1] == '/');

	snprintf(text, size, "%s%.*s", is_in_home ? home : "", (int)(length - is_in_home),
		 value + is_in_home);
}

static int take_key(void *context, const char *section, const char *name, const char *value)
{
	struct parser *parser = context;
	const struct option_spec *spec = find_key(section, name, parser->error);
	char text[PATH_MAX];

	if (spec)
		read_value(text, sizeof(text), spec, value);
	parser->has_failed =
		!spec || !settings_add(parser->settings, spec, name, text, parser->error);
	return 1;
}

bool config_parse(struct settings *settings, const char *text, int *line, struct error *error)
{
	struct parser parser = { .settings = settings, .rest = text, .error = error };
	int malformed_line = ini_parse_stream(next_line, &parser, take_key, &parser);

	*line = malformed_line ? malformed_line : parser.line;
	if (malformed_line)
		return error_set(error, "expected [section], key = value, or a comment after #");
	return !parser.has_failed;
}
