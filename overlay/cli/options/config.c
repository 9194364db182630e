#include "config.h"

#include "value.h"

#include <ini.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Room for any path and its key. */
enum { LINE_LIMIT = PATH_MAX + 256 };

struct parser {
	struct settings *settings;
	enum command command;
	char *rest;
	const char *whole_line; /* the one that inih is at */
	const char *game;       /* whose section this is, or NULL */
	int line;
	struct config_mistake *mistake;
};

/*
 * Only the overlay uses every key. Any other command goes on after a mistake, unless `spec` shows
 * that the key is one of its own. The first mistake is kept, or else the first fatal one.
 */
static void note_mistake(struct parser *parser, int line, const struct option_spec *spec,
			 const struct error *error)
{
	struct config_mistake *kept = parser->mistake;
	bool is_fatal = command_has_panel(parser->command) ||
			(spec && !parser->game && option_applies(spec, parser->command));

	if (!kept->line || is_fatal > kept->is_fatal ||
	    (is_fatal == kept->is_fatal && line < kept->line))
		*kept = (struct config_mistake){ line, is_fatal, *error };
}

static bool is_blank(char character)
{
	return character == ' ' || character == '\t';
}

/* Up to a comment, and without the blanks before that. Nothing before `from` starts one. */
static size_t length_without_comment(const char *text, const char *from)
{
	size_t length = 0;

	for (const char *at = from; *at; at++) {
		if ((*at == '#' && at == text) || (strchr("#;", *at) && is_blank(at[-1])))
			break;
		if (!is_blank(*at))
			length = (size_t)(at + 1 - text);
	}
	return length;
}

/* The NAME of [game NAME], [game: NAME] or [game "NAME"]; NULL for any other heading. */
static const char *cut_game_name(char *heading)
{
	static const char word[] = "game", separators[] = " \t:=\"'";
	char *name = heading + 1 + strspn(heading + 1, " \t");
	char *end = memrchr(heading, ']', length_without_comment(heading, heading));

	if (!end || strcspn(name, " \t:=\"']") != strlen(word) ||
	    !is_word(name, strlen(word), word))
		return NULL;
	name += strlen(word);
	name += strspn(name, separators);
	while (end > name && strchr(" \t\"'", end[-1]))
		end--;
	*end = '\0';
	return name;
}

/*
 * Feeds inih, so that lines can be counted. Indentation goes, because inih would take an indented
 * key for more of the value above. Most distributions build it for lines of 200 bytes and headings
 * of 50, so it sees only how a line begins: values and games' names come from the whole line.
 */
static char *next_line(char *buffer, int size, void *context)
{
	struct parser *parser = context;
	struct error error;

	if (!*parser->rest)
		return NULL;

	/* inih would take a line that starts with any space for more of the value above. */
	char *start = parser->rest + strspn(parser->rest, " \t\f\v");
	char *end = start + strcspn(start, "\r\n");

	parser->rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : strnlen(end, 1));
	parser->line++;
	*end = '\0';
	if (*start == '#' || *start == ';')
		start = end;
	if (end - start > LINE_LIMIT) {
		error_set(&error, "the line is longer than %d bytes", LINE_LIMIT);
		note_mistake(parser, parser->line, NULL, &error);
		start = end;
	}
	parser->whole_line = start;
	snprintf(buffer, (size_t)size, "%.*s\n", size - 2, start);
	if (*start == '[')
		parser->game = cut_game_name(start);
	return buffer;
}

/*
 * Keys are unique across sections, so that one without a section is still understood. `*found` is
 * set even for a key in the wrong section.
 */
static bool find_key(const struct option_spec **found, const char *section, const char *name,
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
		*found = spec;
		return section_length == 0 || is_word(section, section_length, home) ||
		       error_set(error, "%s belongs in [%s], not in [%.*s]%s", key, home,
				 (int)section_length, section,
				 spec->is_fixed ? "" : "; a game's own section is [game NAME]");
	}
	if (flag && flag->key)
		return error_set(error, "%s is a flag; its key is %s in [%s]", key, flag->key,
				 group_specs[flag->group].section);
	if (flag)
		return error_set(error, "%s can only be given on the command line", key);
	return error_set(error, "unknown key '%s'; man 5 gpu-overlay lists the keys", name);
}

/* Leaves `*value` and `*length` without its quotes, and without a comment after it. */
static bool unquote(const char **value, size_t *length)
{
	const char *start = *value;
	const char *closing = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;

	*length = length_without_comment(start, closing ? closing : start);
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
		    struct error *error)
{
	const char *value = parser->whole_line + strcspn(parser->whole_line, "=:") + 1;
	const char *home = getenv("HOME");
	char text[PATH_MAX];
	size_t length;

	if (parser->game && !*parser->game)
		return error_set(error,
				 "[game] needs the name that the panel shows, as in [game vkcube]");
	if (parser->game && spec->is_fixed)
		return error_set(error,
				 "%s is read before the game is known, so it belongs in [%s]", name,
				 group_specs[spec->group].section);
	value += strspn(value, " \t");
	if (!unquote(&value, &length))
		return error_set(error,
				 "%s needs a plain \" at both ends of its value, or at neither",
				 name);

	size_t mark = spec->kind == VALUE_FOLDER && home ? home_mark_length(value, length) : 0;

	if (snprintf(text, sizeof(text), "%s%.*s", mark ? home : "", (int)(length - mark),
		     value + mark) >= (int)sizeof(text))
		return error_set(error, "%s is longer than %d bytes", name, PATH_MAX - 1);
	if (!settings_add(parser->settings, spec, name, text, error))
		return false;
	if (parser->game)
		parser->settings->items[parser->settings->count - 1].game =
			duplicate_text(parser->game);
	return true;
}

static int take_key(void *context, const char *section, const char *name, const char *cut_value)
{
	struct parser *parser = context;
	const struct option_spec *spec = NULL;
	struct error error;

	(void)cut_value;
	if (!find_key(&spec, parser->game ? "" : section, name, &error) || !spec ||
	    !add_key(parser, spec, name, &error))
		note_mistake(parser, parser->line, spec, &error);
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

struct config_mistake config_parse(struct settings *settings, const char *text,
				   enum command command)
{
	static const char order_mark[] = "\ufeff";
	struct config_mistake mistake = { 0 };
	char *plain = with_plain_spaces(text);
	struct parser parser = {
		.settings = settings, .command = command, .rest = plain, .mistake = &mistake
	};

	if (strncmp(plain, order_mark, strlen(order_mark)) == 0)
		parser.rest += strlen(order_mark);

	int malformed_line = ini_parse_stream(next_line, &parser, take_key, &parser);

	if (malformed_line)
		note_mistake(
			&parser, malformed_line, NULL,
			&(struct error){ "expected [section], key = value, or a comment after #" });
	free(plain);
	return mistake;
}
