/*
 * What the kernel has no tracepoint for travels as tracepoints of our own group, so that it is
 * ordered, recorded and replayed like the rest, and `perf script` prints it. One table gives the
 * format text, the encoder and, by field name, the decoder. Users keep recordings: add events and
 * fields, but never rename or remove one.
 */
#ifndef OWN_EVENTS_H
#define OWN_EVENTS_H

#include "common/event.h"
#include "common/record.h"

#define OWN_EVENT_SYSTEM "gpu_overlay"

enum own_field_type { OWN_U32, OWN_S32, OWN_S64, OWN_STRING };

enum { OWN_FIELD_LIMIT = 8, OWN_STRING_LIMIT = 512 };

struct own_field {
	const char *name; /* NULL after the last */
	enum own_field_type type;
	size_t event_offset; /* of its member in struct event; a string is a const char * */
};

struct own_event {
	const char *name;
	struct event blank; /* the kind, and the members that no field carries */
	struct own_field fields[OWN_FIELD_LIMIT];
};

size_t own_event_count(void);
const struct own_event *own_event_at(size_t index);
const struct own_event *own_event_of_kind(enum event_kind kind); /* or NULL */

/* Lives as long as the process. Ids start far above the kernel's. */
const struct record_format *own_event_format(size_t index);

/* Whether this format, from any source or release, is our `tick`. */
bool own_event_is_tick(const struct record_format *format);

/* Hands `event` to `sink` as a sample on CPU 0. Its kind must be in the table. */
void own_event_put(const struct record_sink *sink, const struct event *event);

/* The same for an EVENT_NOTE. A NULL `brief` keeps it off the panel. */
void own_note_put(const struct record_sink *sink, int64_t time_ns, const char *topic,
		  const char *brief, const char *text);

#endif
