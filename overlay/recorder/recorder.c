/*
 * Records lie end to end in a queue of chunks. Unlike one ring of the budget's size, that keeps
 * resident only what the window needs, which is usually a small part of the budget.
 */
#include "recorder.h"

#include "facts.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 32 * 1024 };

struct chunk {
	struct chunk *next;
	size_t capacity, begin, end;
	alignas(struct record) uint8_t bytes[]; /* each record is followed by its data */
};

struct recorder {
	int64_t window_ns, budget_bytes;
	struct chunk *oldest, *newest, *spare;
	int64_t bytes;    /* of the chunks in the queue */
	int64_t start_ns; /* everything later than this is held */
	struct facts *facts;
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

static void drop_oldest(struct recorder *recorder)
{
	struct chunk *chunk = recorder->oldest;
	const struct record *record = record_at(chunk, chunk->begin);

	facts_learn(recorder->facts, record);
	recorder->start_ns = max_i64(recorder->start_ns, record->time_ns);
	chunk->begin += stored_size(record);
	if (chunk->begin < chunk->end)
		return;
	recorder->oldest = chunk->next;
	if (!recorder->oldest)
		recorder->newest = NULL;
	recorder->bytes -= (int64_t)chunk->capacity;
	free(recorder->spare);
	recorder->spare = chunk;
}

static struct chunk *add_chunk(struct recorder *recorder, size_t needed)
{
	size_t capacity = needed > CHUNK_SIZE ? needed : CHUNK_SIZE;

	while (recorder->oldest && recorder->bytes + (int64_t)capacity > recorder->budget_bytes)
		drop_oldest(recorder);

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

static void drop_before(struct recorder *recorder, int64_t time_ns)
{
	while (recorder->oldest &&
	       record_at(recorder->oldest, recorder->oldest->begin)->time_ns < time_ns)
		drop_oldest(recorder);
	/* Until a record with a time has left, the window starts where the run does. */
	if (recorder->start_ns > 0)
		recorder->start_ns = max_i64(recorder->start_ns, time_ns);
}

void recorder_put(struct recorder *recorder, const struct record *record)
{
	if (record->kind == RECORD_ENABLED) {
		recorder->formats =
			grow_array(recorder->formats, &recorder->format_capacity,
				   recorder->format_count + 1, sizeof(struct record_format *));
		recorder->formats[recorder->format_count++] = record->format;
		return;
	}
	drop_before(recorder, record->time_ns - recorder->window_ns);

	size_t size = stored_size(record);
	struct chunk *chunk = recorder->newest;

	if (!chunk || chunk->capacity - chunk->end < size)
		chunk = add_chunk(recorder, size);

	struct record *stored = record_at(chunk, chunk->end);

	*stored = *record;
	stored->data = stored + 1;
	if (record->size)
		memcpy(stored + 1, record->data, record->size);
	chunk->end += size;
}

void recorder_play(const struct recorder *recorder, const struct record_sink *sink)
{
	for (size_t i = 0; i < recorder->format_count; i++)
		sink->put(sink->context, &(struct record){ .kind = RECORD_ENABLED,
							   .format = recorder->formats[i] });
	facts_play(recorder->facts, recorder->start_ns, sink);
	for (struct chunk *chunk = recorder->oldest; chunk; chunk = chunk->next) {
		for (size_t at = chunk->begin; at < chunk->end;
		     at += stored_size(record_at(chunk, at)))
			sink->put(sink->context, record_at(chunk, at));
	}
}

bool recorder_is_writable(const struct recorder *recorder)
{
	for (size_t i = 0; i < recorder->format_count; i++) {
		if (!recorder->formats[i]->text)
			return false;
	}
	return true;
}

struct recorder *recorder_create(int64_t window_ns, int64_t budget_bytes)
{
	struct recorder *recorder = allocate(1, sizeof(*recorder));

	recorder->window_ns = window_ns;
	recorder->budget_bytes = budget_bytes;
	recorder->facts = facts_create();
	return recorder;
}

void recorder_destroy(struct recorder *recorder)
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
	free(recorder);
}
