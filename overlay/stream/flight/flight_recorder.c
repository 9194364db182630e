/*
 * Records lie end to end in a queue of chunks. Unlike one ring of the budget's size, that keeps
 * resident only what the window needs, which is usually a small part of the budget.
 *
 * Old records are in no CPU cache, so a chunk is dropped whole. Only its few records that may
 * state a fact (facts.h) are read. The window gets its exact start when it is played.
 */
#include "stream/flight_recorder.h"

#include "common/own_events.h"
#include "common/text.h"
#include "facts.h"
#include "long_waits.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 32 * 1024 };

struct chunk {
	struct chunk *next;
	size_t capacity, begin, end;
	int64_t newest_ns;
	struct record *first_fact, *last_fact;
	/* Records, each before its payload. Here their `data` points to the next possible fact. */
	alignas(struct record) uint8_t bytes[];
};

struct flight_recorder {
	int64_t window_ns, budget_bytes;
	struct chunk *oldest, *newest, *spare;
	int64_t bytes;    /* of the chunks in the queue */
	int64_t start_ns; /* everything later than this is held */
	int64_t cut_ns;   /* the newest time that the budget dropped; 0 for none */
	struct facts *facts;
	struct long_waits long_waits;
	const struct record_format **formats;
	size_t format_count, format_capacity;
};

static size_t stored_size(const struct record *record)
{
	size_t alignment = alignof(struct record);

	return sizeof(*record) + (record->size + alignment - 1) / alignment * alignment;
}

static struct record *record_at(struct chunk *chunk, size_t offset)
{
	return (struct record *)(void *)(chunk->bytes + offset);
}

static struct record with_payload(const struct record *stored)
{
	struct record record = *stored;

	record.data = stored + 1;
	return record;
}

static void learn_first_fact(struct flight_recorder *recorder, struct chunk *chunk)
{
	struct record record = with_payload(chunk->first_fact);

	facts_learn(recorder->facts, &record);
	chunk->first_fact = (struct record *)chunk->first_fact->data;
}

static void drop_oldest_chunk(struct flight_recorder *recorder)
{
	struct chunk *chunk = recorder->oldest;

	while (chunk->first_fact)
		learn_first_fact(recorder, chunk);
	recorder->start_ns = max_i64(recorder->start_ns, chunk->newest_ns);
	recorder->oldest = chunk->next;
	if (!recorder->oldest)
		recorder->newest = NULL;
	recorder->bytes -= (int64_t)chunk->capacity;
	free(recorder->spare);
	recorder->spare = chunk;
}

static struct chunk *add_chunk(struct flight_recorder *recorder, size_t needed)
{
	size_t capacity = needed > CHUNK_SIZE ? needed : CHUNK_SIZE;

	while (recorder->oldest && recorder->bytes + (int64_t)capacity > recorder->budget_bytes) {
		recorder->cut_ns = recorder->oldest->newest_ns;
		drop_oldest_chunk(recorder);
	}

	struct chunk *chunk = recorder->spare;

	if (chunk && chunk->capacity == capacity)
		recorder->spare = NULL;
	else
		chunk = reallocate(NULL, 1, sizeof(*chunk) + capacity);
	*chunk = (struct chunk){ .capacity = capacity };
	if (recorder->newest)
		recorder->newest->next = chunk;
	else
		recorder->oldest = chunk;
	recorder->newest = chunk;
	recorder->bytes += (int64_t)capacity;
	return chunk;
}

static void store(struct chunk *chunk, const struct record *record)
{
	struct record *stored = record_at(chunk, chunk->end);

	*stored = *record;
	stored->data = NULL;
	if (record->size)
		memcpy(stored + 1, record->data, record->size);
	chunk->end += stored_size(record);
	chunk->newest_ns = max_i64(chunk->newest_ns, record->time_ns);
	if (!facts_may_be_in(record))
		return;
	if (chunk->first_fact)
		chunk->last_fact->data = stored;
	else
		chunk->first_fact = stored;
	chunk->last_fact = stored;
}

void flight_recorder_put(struct flight_recorder *recorder, const struct record *record)
{
	if (record->kind == RECORD_ENABLED) {
		recorder->formats =
			grow_array(recorder->formats, &recorder->format_capacity,
				   recorder->format_count + 1, sizeof(struct record_format *));
		recorder->formats[recorder->format_count++] = record->format;
		return;
	}
	while (recorder->oldest &&
	       recorder->oldest->newest_ns < record->time_ns - recorder->window_ns)
		drop_oldest_chunk(recorder);

	size_t size = stored_size(record);
	struct chunk *chunk = recorder->newest;

	store(chunk && chunk->capacity - chunk->end >= size ? chunk : add_chunk(recorder, size),
	      record);
}

void flight_recorder_keep_wait(struct flight_recorder *recorder, const struct event *ongoing)
{
	long_waits_expire(&recorder->long_waits, recorder->start_ns);
	long_waits_put(&recorder->long_waits, ongoing);
}

static void trim_to_window(struct flight_recorder *recorder)
{
	struct chunk *chunk = recorder->oldest;
	int64_t start_ns = recorder->newest->newest_ns - recorder->window_ns;

	while (chunk->begin < chunk->end) {
		const struct record *record = record_at(chunk, chunk->begin);

		if (record->time_ns >= start_ns)
			break;
		if (record == chunk->first_fact)
			learn_first_fact(recorder, chunk);
		recorder->start_ns = max_i64(recorder->start_ns, record->time_ns);
		chunk->begin += stored_size(record);
	}
	/* Until a record with a time has left, the window starts where the run does. */
	if (recorder->start_ns > 0)
		recorder->start_ns = max_i64(recorder->start_ns, start_ns);
}

static void note_short_window(const struct flight_recorder *recorder,
			      const struct record_sink *sink)
{
	int64_t held_ns = recorder->newest->newest_ns - recorder->start_ns;
	char text[256];

	if (!recorder->cut_ns || recorder->cut_ns < recorder->start_ns ||
	    held_ns >= recorder->window_ns)
		return;
	snprintf(text, sizeof(text),
		 "This covers only the last %s of the %s asked for, because the events filled the "
		 "flight recorder's %s. Raise --flight-mib to reach further back.",
		 format_duration(held_ns).text, format_duration(recorder->window_ns).text,
		 format_bytes(recorder->budget_bytes).text);
	own_note_put(sink, recorder->start_ns, "flight-window", "Cut short by --flight-mib", text);
}

void flight_recorder_play_formats(const struct flight_recorder *recorder,
				  const struct record_sink *sink)
{
	for (size_t i = 0; i < recorder->format_count; i++)
		sink->put(sink->context, &(struct record){ .kind = RECORD_ENABLED,
							   .format = recorder->formats[i] });
}

static void put_in_facts(void *context, const struct record *record)
{
	facts_learn(context, record);
}

void flight_recorder_play_facts(const struct flight_recorder *recorder,
				const struct record_sink *sink)
{
	struct facts *now = facts_create();
	int64_t now_ns = recorder->start_ns;

	facts_play(recorder->facts, recorder->start_ns, &(struct record_sink){ put_in_facts, now });
	for (const struct chunk *chunk = recorder->oldest; chunk; chunk = chunk->next) {
		for (const struct record *fact = chunk->first_fact; fact; fact = fact->data) {
			struct record record = with_payload(fact);

			facts_learn(now, &record);
		}
		now_ns = max_i64(now_ns, chunk->newest_ns);
	}
	facts_play(now, now_ns, sink);
	facts_destroy(now);
}

void flight_recorder_play(struct flight_recorder *recorder, const struct record_sink *sink)
{
	if (recorder->oldest)
		trim_to_window(recorder);
	flight_recorder_play_formats(recorder, sink);
	facts_play(recorder->facts, recorder->start_ns, sink);
	long_waits_expire(&recorder->long_waits, recorder->start_ns);
	/* The records of the start's own moment are held, unless the budget dropped them. */
	long_waits_play(&recorder->long_waits,
			recorder->start_ns + (recorder->cut_ns == recorder->start_ns),
			recorder->start_ns, sink);
	if (recorder->oldest)
		note_short_window(recorder, sink);
	for (struct chunk *chunk = recorder->oldest; chunk; chunk = chunk->next) {
		for (size_t at = chunk->begin; at < chunk->end;) {
			struct record record = with_payload(record_at(chunk, at));

			sink->put(sink->context, &record);
			at += stored_size(&record);
		}
	}
}

bool flight_recorder_is_writable(const struct flight_recorder *recorder)
{
	for (size_t i = 0; i < recorder->format_count; i++) {
		if (!recorder->formats[i]->text)
			return false;
	}
	return true;
}

struct flight_recorder *flight_recorder_create(int64_t window_ns, int64_t budget_bytes)
{
	struct flight_recorder *recorder = allocate(1, sizeof(*recorder));

	recorder->window_ns = window_ns;
	recorder->budget_bytes = budget_bytes;
	recorder->facts = facts_create();
	long_waits_init(&recorder->long_waits);
	return recorder;
}

void flight_recorder_destroy(struct flight_recorder *recorder)
{
	if (!recorder)
		return;
	for (struct chunk *chunk = recorder->oldest, *next; chunk; chunk = next) {
		next = chunk->next;
		free(chunk);
	}
	free(recorder->spare);
	free(recorder->formats);
	facts_destroy(recorder->facts);
	long_waits_finish(&recorder->long_waits);
	free(recorder);
}
