#include "phrase.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char ellipsis[] = "…";

/* The start of the character that `offset` falls in. */
static size_t character_start(const char *text, size_t offset)
{
	while (offset > 0 && (text[offset] & 0xc0) == 0x80)
		offset--;
	return offset;
}

static bool continues_last_span(const struct phrase *phrase, enum ink ink, unsigned flags)
{
	if (phrase->count == 0 || flags != 0)
		return false;
	return phrase->spans[phrase->count - 1].ink == ink &&
	       phrase->spans[phrase->count - 1].flags == 0;
}

/* Each span is followed by room for an ellipsis, so that it can be cut in place. */
void phrase_add_styled(struct phrase *phrase, enum ink ink, unsigned flags, const char *text)
{
	bool continues = continues_last_span(phrase, ink, flags);
	size_t start = continues ? phrase->used - sizeof(ellipsis) : phrase->used;

	if (!*text || start + sizeof(ellipsis) >= PHRASE_TEXT_SIZE ||
	    (!continues && phrase->count == PHRASE_SPAN_LIMIT))
		return;

	size_t length =
		character_start(text, strnlen(text, PHRASE_TEXT_SIZE - start - sizeof(ellipsis)));

	if (!continues)
		phrase->spans[phrase->count++] =
			(struct span){ (uint16_t)start, (uint8_t)ink, (uint8_t)flags };
	memcpy(phrase->text + start, text, length);
	phrase->text[start + length] = '\0';
	phrase->used = start + length + sizeof(ellipsis);
}

static void add_formatted(struct phrase *phrase, enum ink ink, const char *format,
			  va_list arguments)
{
	char text[PHRASE_TEXT_SIZE];

	vsnprintf(text, sizeof(text), format, arguments);
	phrase_add_styled(phrase, ink, 0, text);
}

void phrase_add(struct phrase *phrase, enum ink ink, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_formatted(phrase, ink, format, arguments);
	va_end(arguments);
}

void phrase_add_item(struct phrase *phrase, enum ink ink, const char *format, ...)
{
	va_list arguments;

	if (phrase->count > 0)
		phrase_add_styled(phrase, INK_DIM, 0, " · ");
	va_start(arguments, format);
	add_formatted(phrase, ink, format, arguments);
	va_end(arguments);
}

void client_name(char name[NAME_SIZE], const struct client_label *client)
{
	if (client->name[0])
		memcpy(name, client->name, NAME_SIZE);
	else
		snprintf(name, NAME_SIZE, "pid %d", client->pid);
}

void phrase_add_client(struct phrase *phrase, const struct client_label *client, unsigned flags)
{
	char name[NAME_SIZE];

	client_name(name, client);
	phrase_add_styled(phrase, ink_of_colour(client->colour), flags | SPAN_ELASTIC, name);
}

void phrase_append(struct phrase *phrase, const struct phrase *more)
{
	for (size_t i = 0; i < more->count; i++)
		phrase_add_styled(phrase, more->spans[i].ink, more->spans[i].flags,
				  phrase_text(more, i));
}

static int span_width(const struct phrase *phrase, size_t span, const struct ruler *ruler)
{
	return ruler->measure(ruler, phrase_text(phrase, span),
			      phrase->spans[span].flags & SPAN_BOLD);
}

int phrase_width(const struct phrase *phrase, const struct ruler *ruler)
{
	int width = 0;

	for (size_t i = 0; i < phrase->count; i++)
		width += span_width(phrase, i, ruler);
	return width;
}

/* How many bytes of `text` fit. By halving, since measuring a shaped script is slow. */
static size_t bytes_within(const char *text, bool is_bold, const struct ruler *ruler, int width)
{
	size_t low = 0, high = strnlen(text, PHRASE_TEXT_SIZE - sizeof(ellipsis));

	while (low < high) {
		char start[PHRASE_TEXT_SIZE];
		size_t middle = (low + high + 1) / 2, length = character_start(text, middle);

		memcpy(start, text, length);
		start[length] = '\0';
		if (ruler->measure(ruler, start, is_bold) <= width)
			low = middle;
		else
			high = middle - 1;
	}
	return character_start(text, low);
}

static void cut_span(struct phrase *phrase, size_t span, const struct ruler *ruler, int width)
{
	char *text = phrase->text + phrase->spans[span].offset;
	bool is_bold = phrase->spans[span].flags & SPAN_BOLD;
	int room = width - ruler->measure(ruler, ellipsis, is_bold);

	if (room < 0) {
		text[0] = '\0';
		return;
	}

	/* A span that was cut before has used its spare room, but then it loses its ellipsis. */
	size_t length = bytes_within(text, is_bold, ruler, room);

	while (length > 0 && text[length - 1] == ' ')
		length--;
	memcpy(text + length, ellipsis, sizeof(ellipsis));
}

int phrase_fit(struct phrase *phrase, const struct ruler *ruler, int width)
{
	int excess = phrase_width(phrase, ruler) - width;

	if (excess <= 0)
		return width + excess;

	int shortest_name = ruler->measure(ruler, "nnnnnn…", false);

	for (size_t i = 0; i < phrase->count && excess > 0; i++) {
		int before = span_width(phrase, i, ruler);

		if (!(phrase->spans[i].flags & SPAN_ELASTIC) || before <= shortest_name)
			continue;
		cut_span(phrase, i, ruler, (int)max_i64(before - excess, shortest_name));
		excess -= before - span_width(phrase, i, ruler);
	}
	for (size_t i = phrase->count; i-- > 0 && excess > 0;) {
		int before = span_width(phrase, i, ruler);

		cut_span(phrase, i, ruler, before - excess);
		excess -= before - span_width(phrase, i, ruler);
	}
	return width + excess;
}

struct phrase phrase_wrap(const char **text, enum ink ink, const struct ruler *ruler, int width)
{
	struct phrase line = { 0 };
	const char *start = *text;
	size_t length = bytes_within(start, false, ruler, width);
	char part[PHRASE_TEXT_SIZE];

	if (start[length]) {
		const char *space = memrchr(start, ' ', length + 1);

		/* A long path is broken where it must be, and not pushed whole to the next line. */
		if (space && (size_t)(space - start) > length / 2)
			length = (size_t)(space - start);
	}
	memcpy(part, start, length);
	part[length] = '\0';
	phrase_add_styled(&line, ink, 0, part);
	*text = start + length + strspn(start + length, " ");
	return line;
}
