/* Turns ordered records into events. Whatever is particular to a driver ends here. */
#ifndef DECODE_H
#define DECODE_H

#include "common/event.h"
#include "common/record.h"

struct decoder;

/* Engines in events live as long as the decoder, so destroy it after the sink's owner. */
struct decoder *decoder_create(struct event_sink sink);
void decoder_destroy(struct decoder *decoder);

/*
 * Gives the sink none, one or several events. Unknown tracepoints are skipped. A known one that
 * cannot be read, for a missing field or a short payload, becomes a warning note.
 */
void decoder_put(struct decoder *decoder, const struct record *record);

/* Whether the decoder reads this tracepoint, so that a source may skip the others early. */
bool decoder_knows(const struct record_format *format);

/* Whether the task in this tracepoint's samples is a GPU client, and not a bystander. */
bool decoder_task_is_client(const struct record_format *format);

#endif
