#include "own.h"

#include "common/own_events.h"

#include <stdio.h>
#include <string.h>

_Static_assert((int)OWN_FIELD_LIMIT <= (int)FIELD_LIMIT, "every field of ours must be readable");

int own_event_find(const char *name)
{
	for (size_t i = 0; i < own_event_count(); i++) {
		if (strcmp(own_event_at(i)->name, name) == 0)
			return (int)i;
	}
	return -1;
}

bool own_event_is_of_client(int index)
{
	enum event_kind kind = own_event_at((size_t)index)->blank.kind;

	return kind == EVENT_WAIT_BEGIN || kind == EVENT_WAIT_END || kind == EVENT_FRAME ||
	       kind == EVENT_USAGE || kind == EVENT_MEMORY;
}

static void decode_own(struct decoder *decoder, const struct sample *sample)
{
	const struct own_event *own = own_event_at((size_t)sample->variant);
	char strings[OWN_FIELD_LIMIT][OWN_STRING_LIMIT];
	struct event event = own->blank;

	event_init(&event, sample->record, own->blank.kind);
	for (unsigned i = 0; i < OWN_FIELD_LIMIT && own->fields[i].name; i++) {
		void *member = (char *)&event + own->fields[i].event_offset;
		uint64_t number = sample->values.numbers[i];

		if (own->fields[i].type == OWN_STRING) {
			span_copy(strings[i], OWN_STRING_LIMIT, sample->values.strings[i]);
			*(const char **)member = strings[i];
		} else if (own->fields[i].type == OWN_S64) {
			memcpy(member, &number, sizeof(number));
		} else if (values_has(&sample->values, i)) {
			*(uint32_t *)member = (uint32_t)number;
		}
	}
	if (event.kind == EVENT_FRAME && !frame_source_is_call(event.frame.source))
		event.tid = ID_UNKNOWN;
	emit(decoder, &event);
}

/* Every field is optional: an older release wrote fewer, and a newer one may write more. */
void own_tracepoint_init(struct own_tracepoint *own, int index)
{
	const struct own_event *event = own_event_at((size_t)index);

	*own = (struct own_tracepoint){
		.tracepoint = { event->name, decode_own, own->fields, index,
				/* The capture process never sends one end without the other. */
				event->blank.kind == EVENT_WAIT_BEGIN
					? ROLE_CALL_BEGIN | ROLE_CALL_END
					: 0,
				NULL },
	};
	for (unsigned i = 0; i < OWN_FIELD_LIMIT && event->fields[i].name; i++) {
		own->fields[i] = (struct field_spec){
			.name = event->fields[i].name,
			.until = own->separators[i],
			.type = event->fields[i].type == OWN_STRING ? VALUE_STRING : VALUE_NUMBER,
			.is_optional = true,
		};
		if (i > 0)
			snprintf(own->separators[i - 1], LABEL_SIZE, ", %s=", own->fields[i].name);
	}
}
