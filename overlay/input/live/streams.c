#include "streams.h"

#include "common/capture_protocol.h"
#include "common/own_events.h"

#include <string.h>

static void remember(struct streams *streams, const struct record_format *format)
{
	map_put(&streams->format_of_id, format->id, (void *)format);
}

void streams_add(struct streams *streams, int fd)
{
	if (streams->current != streams->first)
		source_destroy(streams->current);
	streams->current = source_open_perf_stream(fd);
	streams->has_untraced_cpu = false;
	if (streams->first)
		return;
	streams->first = streams->current;
	for (size_t i = 0; i < own_event_count(); i++) {
		remember(streams, own_event_format(i));
		if (own_event_at(i)->blank.kind == EVENT_NOTE)
			streams->note = own_event_format(i);
	}
}

void streams_finish(struct streams *streams)
{
	if (streams->current != streams->first)
		source_destroy(streams->current);
	source_destroy(streams->first);
	map_finish(&streams->format_of_id);
}

/* If its module was loaded again meanwhile, an id may stand for another event now. */
static void check_format(struct streams *streams, const struct record_format *format)
{
	const struct record_format *known = map_get(&streams->format_of_id, format->id);

	if (known && strcmp(known->text, format->text) != 0)
		map_remove(&streams->format_of_id, format->id);
}

static bool tells_of_untraced_cpu(const struct streams *streams, const struct record *record)
{
	return record->format->id == streams->note->id &&
	       memmem(record->data, record->size, CAPTURE_UNTRACED_CPU,
		      sizeof(CAPTURE_UNTRACED_CPU));
}

/* Whether the record goes on to the caller. */
static bool take(struct streams *streams, struct record *record)
{
	bool is_first = streams->current == streams->first;

	switch (record->kind) {
	case RECORD_SAMPLE:
		if (tells_of_untraced_cpu(streams, record)) {
			streams->has_untraced_cpu = true;
			return false;
		}
		if (!is_first)
			record->format = map_get(&streams->format_of_id, record->format->id);
		return record->format != NULL;
	case RECORD_ENABLED:
		if (is_first)
			remember(streams, record->format);
		else
			check_format(streams, record->format);
		return is_first;
	case RECORD_HORIZON:
		streams->horizon_ns = record->time_ns;
		return true;
	default:
		return true;
	}
}

enum source_step streams_next(struct streams *streams, struct record *record, struct error *error)
{
	enum source_step step;

	do
		step = source_next(streams->current, record, error);
	while (step == SOURCE_RECORD && !take(streams, record));
	return step;
}
