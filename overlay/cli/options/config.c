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

/* Leaves `*value` and `*length` without its quotes, and without a # comment after it. */
static bool unquote(const char **value, size_t *length)
{
	const char *start = *value;
	const char *closing = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;

	*length = 0;
	for (const char *at = closing ? closing : start; *at; at++) {
		if (*at == '#' && (at == start || at[-1] == ' ' || at[-1] == '\t'))
			break;
		if (*at != ' ' && *at != '\t')
			*length = (size_t)(at + 1 - start);
	}
	if (closing && start + *length == closing + 1) {
		*value += 1;
		*length -= 2;
		return true;
	}
	/* Else these would quietly become part of a folder's name. */
	return *start != '"' && strncmp(start, "“", strlen("“")) != 0;
}

/* How many bytes at the start of a path stand for the home folder. */
static size_t home_mark_length(const char *path, size_t length)
{
	static const char *const marks[] = { "~", "$HOME", "${HOME}" };

	for (size_t i = 0; i < ARRAY_LENGTH(marks); i++) {
		size_t mark = strlen(marks[i]);

		if (length >= mark && strncmp(path, marks[i], mark) == 0 &&
		    (length == mark || path[mark] == '/'))
			return mark;
	}
	return 0;
}

static bool add_key(struct parser *parser, const struct option_spec *spec, const char *name,
		    const char *value)
{
	const char *home = getenv("HOME");
	char text[PATH_MAX];
	size_t length;

	if (!unquote(&value, &length))
		return error_set(parser->error,
				 "%s needs a plain \" at both ends of its value, or at neither",
				 name);

	size_t mark = spec->kind == VALUE_FOLDER && home ? home_mark_length(value, length) : 0;

	snprintf(text, sizeof(text), "%s%.*s", mark ? home : "", (int)(length - mark),
		 value + mark);
	return settings_add(parser->settings, spec, name, text, parser->error);
}

static int take_key(void *context, const char *section, const char *name, const char *value)
{
	struct parser *parser = context;
	const struct option_spec *spec = find_key(section, name, parser->error);

	parser->has_failed = !spec || !add_key(parser, spec, name, value);
	return 1;
}

/* Text that is pasted from a web page brings no-break spaces, which nobody can see. */
static char *with_plain_spaces(const char *text)
{
	char *plain = allocate(strlen(text) + 1, 1);

	for (char *end = plain; *text; text++) {
		bool is_no_break = strncmp(text, "\u00a0", 2) == 0;

		*end++ = (char)(is_no_break ? ' ' : *text);
		text += is_no_break;
	}
	return plain;
}

bool config_parse(struct settings *settings, const char *text, int *line, struct error *error)
{
	char *plain = with_plain_spaces(text);
	struct parser parser = { .settings = settings, .rest = plain, .error = error };
	int malformed_line = ini_parse_stream(next_line, &parser, take_key, &parser);

	free(plain);
	*line = malformed_line ? malformed_line : parser.line;
	if (malformed_line)
		return error_set(error, "expected [section], key = value, or a comment after #");
	return !parser.has_failed;
}
