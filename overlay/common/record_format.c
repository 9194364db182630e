/* Tracepoint formats, read through libtraceevent and kept as plain field lists. */
#include "common/record.h"

#include <event-parse.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

struct record_format *record_format_for_text(const char *system, const char *name)
{
	struct record_format *format = allocate(1, sizeof(*format));

	format->system = duplicate_text(system);
	format->name = duplicate_text(name);
	format->is_text = true;
	return format;
}

static enum field_shape shape_of(const struct tep_format_field *field)
{
	if ((field->flags & TEP_FIELD_IS_DYNAMIC) && !(field->flags & TEP_FIELD_IS_RELATIVE) &&
	    field->size == 4)
		return FIELD_DYNAMIC_STRING;
	if (field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC))
		return FIELD_ARRAY;
	return field->size == 1 || field->size == 2 || field->size == 4 || field->size == 8
		       ? FIELD_NUMBER
		       : FIELD_ARRAY;
}

struct record_format *record_format_from_tep(struct tep_event *event)
{
	struct record_format *format = record_format_for_text(event->system, event->name);
	size_t capacity = 0;

	format->is_text = false;
	format->is_byte_swapped =
		tep_is_file_bigendian(event->tep) != tep_is_local_bigendian(event->tep);
	format->id = (uint32_t)event->id;
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next) {
		format->fields = grow_array(format->fields, &capacity, format->field_count + 1,
					    sizeof(*format->fields));
		format->fields[format->field_count++] = (struct record_field){
			.name = duplicate_text(field->name),
			.offset = (uint32_t)field->offset,
			.size = (uint32_t)field->size,
			.element_size = field->elementsize,
			.shape = shape_of(field),
			.is_signed = (field->flags & TEP_FIELD_IS_SIGNED) != 0,
			.is_pointer = (field->flags & TEP_FIELD_IS_POINTER) != 0,
		};
	}
	return format;
}

#define WORD "[A-Za-z_][A-Za-z0-9_]*"
#define NUMBER(name) "\t" name ":[0-9]+;"

/* The head of a format file, and a field of a plain type: "u32 a", "char *b[4]", "char[] c". */
static bool is_well_formed(const char *text, size_t size, bool is_head)
{
	static const char *const patterns[] = {
		"^\tfield:" WORD "(( | ?\\*+ ?)" WORD ")+(\\[[A-Za-z0-9_]*\\]|\\[\\] " WORD
		")?;" NUMBER("offset") NUMBER("size") "(" NUMBER("signed") ")?$",
		"^name: " WORD "\nID: [0-9]+\nformat:\n",
	};
	static regex_t compiled[ARRAY_LENGTH(patterns)];
	static bool is_compiled[ARRAY_LENGTH(patterns)];
	char start[256];

	if (!is_compiled[is_head])
		is_compiled[is_head] = regcomp(&compiled[is_head], patterns[is_head],
					       REG_EXTENDED | REG_NOSUB) == 0;
	size = size < sizeof(start) ? size : sizeof(start) - 1;
	memcpy(start, text, size);
	start[size] = '\0';
	return is_compiled[is_head] &&
	       (is_head || (strlen(start) == size && size < sizeof(start) - 1)) &&
	       regexec(&compiled[is_head], start, 0, NULL, 0) == 0;
}

/*
 * libtraceevent leaks or crashes on some damaged lines, and evaluates the print line, divisions
 * included. So it gets only the head and the well-formed fields after the common ones.
 */
static char *keep_what_is_safe(const char *text, size_t size)
{
	static const char head_end[] = "\nformat:\n", tail[] = "\nprint fmt: \"\"\n";
	const char *end = text + size, *line = memmem(text, size, "\n\n", 2);

	if (!line || !is_well_formed(text, size, true))
		return NULL;

	char *safe = allocate(size + sizeof(tail) + 1, 1);
	const char *fields =
		(char *)memmem(text, size, head_end, strlen(head_end)) + strlen(head_end);
	char *next = mempcpy(safe, text, (size_t)(fields - text));

	*next++ = '\n';
	for (const char *line_end; (line_end = memchr(line, '\n', (size_t)(end - line)));
	     line = line_end + 1) {
		if (is_well_formed(line, (size_t)(line_end - line), false))
			next = mempcpy(next, line, (size_t)(line_end + 1 - line));
	}
	memcpy(next, tail, sizeof(tail));
	return safe;
}

struct record_format *record_format_parse(const char *system, const char *text, size_t size,
					  struct error *error)
{
	if (size > FORMAT_TEXT_LIMIT) {
		error_set(error, "a format file of %s is larger than the limit of 1 MiB", system);
		return NULL;
	}

	char *safe = keep_what_is_safe(text, size);
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;
	struct record_format *format = NULL;

	tep_set_loglevel(TEP_LOG_NONE);
	if (safe && tep && tep_parse_format(tep, &event, safe, strlen(safe), system) == 0) {
		format = record_format_from_tep(event);
		format->is_byte_swapped = false;
		format->text = memcpy(allocate(size + 1, 1), text, size);
	} else {
		error_set(error, "a format file of %s is damaged", system);
	}
	tep_free(tep);
	free(safe);
	return format;
}

void record_format_destroy(struct record_format *format)
{
	if (!format)
		return;
	for (size_t i = 0; i < format->field_count; i++)
		free(format->fields[i].name);
	free(format->fields);
	free(format->text);
	free(format->name);
	free(format->system);
	free(format);
}

const struct record_field *record_format_field(const struct record_format *format, const char *name)
{
	for (size_t i = 0; i < format->field_count; i++) {
		if (strcmp(format->fields[i].name, name) == 0)
			return &format->fields[i];
	}
	return NULL;
}
