#include "stream/redactor.h"

#include "common/own_events.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { USER, HOST, SHORT_HOST, NAME_COUNT };

struct redactor {
	char *home, *names[NAME_COUNT]; /* "" for none */
	struct record_sink next;
	char payload[RECORD_SIZE_LIMIT + 1];
};

static size_t length_as_word(const char *at, const char *word)
{
	size_t length = strlen(word);

	return length && strncmp(at, word, length) == 0 && !isalnum((unsigned char)at[length])
		       ? length
		       : 0;
}

/* Another user's too: after `su`, the home that holds the program is not ours. */
static size_t length_of_home(const struct redactor *redactor, const char *at)
{
	size_t own = length_as_word(at, redactor->home), parent = strlen("/home/");

	if (own || strncmp(at, "/home/", parent) != 0)
		return own;
	return parent + strcspn(at + parent, "/ \n");
}

/* A user may be called "game". In a sentence of ours that is only a word, unlike in a path. */
static bool stands_alone(char before, const char *after)
{
	after += strspn(after, ".,;:");
	return (!before || isspace((unsigned char)before)) &&
	       (!*after || isspace((unsigned char)*after));
}

static size_t length_of_name(const struct redactor *redactor, char before, const char *at,
			     bool is_sentence)
{
	for (int i = 0; i < NAME_COUNT && !isalnum((unsigned char)before); i++) {
		size_t length = length_as_word(at, redactor->names[i]);

		if (length && !(is_sentence && stands_alone(before, at + length)))
			return length;
	}
	return 0;
}

/* In place, with NULs where it shrank. Returns the new length. */
static size_t redact(const struct redactor *redactor, char *text, bool is_sentence)
{
	char *from = text, *to = text, before = '\0';

	while (*from) {
		size_t home = length_of_home(redactor, from);
		size_t length = home ? home : length_of_name(redactor, before, from, is_sentence);
		char shown = home ? '~' : '*';

		if (!length) {
			shown = *from;
			length = 1;
		}
		from += length;
		before = from[-1];
		*to++ = shown;
	}
	memset(to, 0, (size_t)(from - to));
	return (size_t)(to - text);
}

/* These tie events to each other, and only ever hold the kernel's words or ours. */
static bool is_identifier(const char *field)
{
	return strcmp(field, "topic") == 0 || strcmp(field, "device") == 0 ||
	       strcmp(field, "engine") == 0 || strcmp(field, "driver") == 0;
}

static void redact_fields(struct redactor *redactor, const struct record *record)
{
	const struct record_format *format = record->format;
	bool is_note = strcmp(format->name, "note") == 0;

	for (size_t i = 0; i < format->field_count; i++) {
		const struct record_field *field = &format->fields[i];
		uint32_t location;

		if (field->shape != FIELD_DYNAMIC_STRING || is_identifier(field->name) ||
		    field->offset + sizeof(location) > record->size)
			continue;
		memcpy(&location, redactor->payload + field->offset, sizeof(location));
		if ((location & UINT16_MAX) < record->size)
			redact(redactor, redactor->payload + (location & UINT16_MAX), is_note);
	}
}

static void put(void *context, const struct record *record)
{
	struct redactor *redactor = context;
	struct record redacted = *record;
	bool is_name = record->kind == RECORD_COMM || record->kind == RECORD_EXEC;
	bool is_own = record->kind == RECORD_SAMPLE &&
		      strcmp(record->format->system, OWN_EVENT_SYSTEM) == 0;

	if (record->size && (is_name || is_own)) {
		memcpy(redactor->payload, record->data, record->size);
		redactor->payload[record->size] = '\0';
		redacted.data = redactor->payload;
		if (is_name)
			redacted.size = (uint32_t)redact(redactor, redactor->payload, false);
		else
			redact_fields(redactor, record);
	}
	redactor->next.put(redactor->next.context, &redacted);
}

/* Every machine has a root and a localhost, so those give nobody away. */
static char *copy_if_telling(const char *name)
{
	bool is_common = !name || strcmp(name, "root") == 0 || strcmp(name, "localhost") == 0;

	return duplicate_text(is_common ? "" : name);
}

struct redactor *redactor_create(struct private_names names, struct record_sink next)
{
	struct redactor *redactor = allocate(1, sizeof(*redactor));
	char *home = duplicate_text(names.home && names.home[0] == '/' ? names.home : "");

	for (size_t length = strlen(home); length && home[length - 1] == '/';)
		home[--length] = '\0';
	redactor->home = home;
	redactor->names[USER] = copy_if_telling(names.user);
	redactor->names[HOST] = copy_if_telling(names.host);
	redactor->names[SHORT_HOST] = copy_if_telling(names.host);
	redactor->names[SHORT_HOST][strcspn(redactor->names[SHORT_HOST], ".")] = '\0';
	redactor->next = next;
	return redactor;
}

struct redactor *redactor_create_for_user(struct record_sink next)
{
	const struct passwd *user = getpwuid(getuid());
	const char *home = getenv("HOME");
	struct utsname system = { 0 };

	uname(&system);
	return redactor_create((struct private_names){ home || !user ? home : user->pw_dir,
						       user ? user->pw_name : getenv("USER"),
						       system.nodename },
			       next);
}

void redactor_destroy(struct redactor *redactor)
{
	free(redactor->home);
	for (int i = 0; i < NAME_COUNT; i++)
		free(redactor->names[i]);
	free(redactor);
}

struct record_sink redactor_sink(struct redactor *redactor)
{
	return (struct record_sink){ put, redactor };
}
