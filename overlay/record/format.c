/* Tracepoint formats, read through libtraceevent and kept as plain field lists. */
#include "record.h"

#include <event-parse.h>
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

struct record_format *record_format_parse(const char *system, const char *text, size_t size,
					  struct error *error)
{
	static const char print_line[] = "\nprint fmt:";
	static const char empty_print_line[] = "\nprint fmt: \"\"\n";

	if (size > FORMAT_TEXT_LIMIT) {
		error_set(error, "a format file of %s is larger than the limit of 1 MiB", system);
		return NULL;
	}

	/* We never print, and libtraceevent evaluates the print line, divisions included. */
	const char *print = memmem(text, size, print_line, strlen(print_line));
	size_t kept = print ? (size_t)(print - text) : size;
	char *layout = allocate(kept + sizeof(empty_print_line), 1);
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;
	struct record_format *format = NULL;

	memcpy(layout, text, kept);
	memcpy(layout + kept, empty_print_line, sizeof(empty_print_line));
	tep_set_loglevel(TEP_LOG_NONE);
	if (tep && tep_parse_format(tep, &event, layout, strlen(layout), system) == 0) {
		format = record_format_from_tep(event);
		format->is_byte_swapped = false;
		format->text = memcpy(allocate(size + 1, 1), text, size);
	} else {
		error_set(error, "a format file of %s is damaged", system);
	}
	tep_free(tep);
	free(layout);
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
