/* What programs write to tracefs's `trace_marker`. */
#include "driver.h"

enum { TEXT };

/* Printed, it has no key. */
static const struct field_spec fields[] = {
	[TEXT] = { .name = "buf", .type = VALUE_STRING, .is_optional = true },
	{ 0 },
};

/* In `print`, the text follows the name or address of the kernel's function that stored it. */
static struct span without_function(struct span text)
{
	const char *colon = memchr(text.start, ':', text.size);

	if (!colon || memchr(text.start, ' ', (size_t)(colon - text.start)))
		return text;

	size_t skipped = (size_t)(colon - text.start) + 1;

	skipped += skipped < text.size && text.start[skipped] == ' ';
	return (struct span){ text.start + skipped, text.size - skipped };
}

static void decode_marker(struct decoder *decoder, const struct sample *sample)
{
	const struct record *record = sample->record;
	struct span text = sample->values.strings[TEXT];
	char copy[MARKER_SIZE];
	struct event event = { .marker = copy };

	if (record->format->is_text && record->size) {
		text = (struct span){ record->data, record->size };
		if (sample->variant)
			text = without_function(text);
	}
	while (text.size && text.start[text.size - 1] == '\n')
		text.size--;
	span_copy(copy, sizeof(copy), text);
	event_init(&event, record, EVENT_MARKER);
	emit(decoder, &event);
}

static const struct tracepoint tracepoints[] = {
	{ "print", decode_marker, fields, true, 0, NULL },
	/* tracefs prints the function in place of the event's name. */
	{ "tracing_mark_write", decode_marker, fields, false, 0, NULL },
	{ 0 },
};

const struct driver ftrace_driver = { "ftrace", tracepoints };
