#include "read_ahead.h"

#include "common/own_events.h"
#include "stream/decode.h"
#include "stream/order.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { BATCH_COUNT = 8, BATCH_RECORDS = 4096, BATCH_TEXTS = 256, STACK_SIZE = 512 << 10 };

struct read_ahead {
	struct event_batch ring[BATCH_COUNT];
	size_t taken_count;
	bool has_thread;
	pthread_t thread;
	sem_t filled, emptied;

	/* Only the one who fills touches these. */
	struct source *source;
	struct order *order;
	struct decoder *decoder;
	struct event_batch filling;
	enum source_step source_step;
	struct error error;
};

static void keep_text(struct event_batch *batch, const char **text)
{
	char *copy = duplicate_text(*text);

	batch->texts = grow_array(batch->texts, &batch->text_capacity, batch->text_count + 1,
				  sizeof(*batch->texts));
	batch->texts[batch->text_count++] = copy;
	*text = copy;
}

static void free_texts(struct event_batch *batch)
{
	while (batch->text_count)
		free(batch->texts[--batch->text_count]);
}

/* Every event with strings but these two is one of our own, whose table lists them. */
OUT_OF_LINE void keep_texts(struct event_batch *batch, struct event *event)
{
	const struct own_event *own = own_event_of_kind(event->kind);

	if (event->kind == EVENT_THREAD_NAME)
		keep_text(batch, &event->thread_name.name);
	if (event->kind == EVENT_MARKER)
		keep_text(batch, &event->marker);
	for (size_t i = 0; own && own->fields[i].name; i++) {
		if (own->fields[i].type == OWN_STRING)
			keep_text(batch, (void *)((char *)event + own->fields[i].event_offset));
	}
}

static void keep_event(void *context, const struct event *event)
{
	struct event_batch *batch = context;

	if (batch->count == batch->capacity)
		batch->events = grow_array(batch->events, &batch->capacity, batch->count + 1,
					   sizeof(*event));

	struct event *copy = &batch->events[batch->count++];

	*copy = *event;
	if (!event_is_traced(event))
		keep_texts(batch, copy);
}

static enum source_step next_in_order(struct read_ahead *ahead, struct record *record)
{
	while (!order_pop(ahead->order, record)) {
		if (ahead->source_step != SOURCE_RECORD)
			return ahead->source_step;
		ahead->source_step = source_next(ahead->source, record, &ahead->error);
		if (ahead->source_step == SOURCE_RECORD)
			order_push(ahead->order, record);
		else
			order_flush(ahead->order);
	}
	return SOURCE_RECORD;
}

/* It works on a copy, so that the two threads write to no common cache line. */
static void fill(struct read_ahead *ahead, struct event_batch *slot)
{
	struct event_batch *batch = &ahead->filling;
	int64_t records_before = batch->records_read, count = 0;
	enum source_step step = SOURCE_RECORD;
	struct record record;

	*batch = *slot;
	batch->count = 0;
	free_texts(batch);
	for (; count < BATCH_RECORDS && batch->text_count < BATCH_TEXTS; count++) {
		step = next_in_order(ahead, &record);
		if (step != SOURCE_RECORD)
			break;
		decoder_put(ahead->decoder, &record);
	}
	batch->step = step;
	batch->records_read = records_before + count;
	batch->bytes_read = ahead->source->bytes_read;
	batch->bytes_total = ahead->source->bytes_total;
	*slot = *batch;
}

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) != 0)
		;
}

static void *fill_ahead(void *context)
{
	struct read_ahead *ahead = context;

	for (size_t i = 0; ahead->filling.step == SOURCE_RECORD; i = (i + 1) % BATCH_COUNT) {
		wait_for(&ahead->emptied);
		fill(ahead, &ahead->ring[i]);
		sem_post(&ahead->filled);
	}
	return NULL;
}

static bool start_thread(struct read_ahead *ahead)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);

	bool has_started = pthread_create(&ahead->thread, &attributes, fill_ahead, ahead) == 0;

	pthread_attr_destroy(&attributes);
	return has_started;
}

const struct event_batch *read_ahead_next(struct read_ahead *ahead, struct error *error)
{
	struct event_batch *batch = &ahead->ring[ahead->taken_count % BATCH_COUNT];

	/* A short recording is over before the ring comes round. */
	if (ahead->has_thread)
		sem_post(&ahead->emptied);
	else if (ahead->taken_count == BATCH_COUNT)
		ahead->has_thread = start_thread(ahead);
	if (ahead->has_thread)
		wait_for(&ahead->filled);
	else
		fill(ahead, batch);
	ahead->taken_count++;
	if (batch->step == SOURCE_FAILED)
		*error = ahead->error;
	return batch;
}

struct read_ahead *read_ahead_create(struct source *source)
{
	struct read_ahead *ahead = allocate(1, sizeof(*ahead));

	ahead->source = source;
	ahead->order = order_create();
	ahead->decoder = decoder_create((struct event_sink){ keep_event, &ahead->filling });
	sem_init(&ahead->filled, 0, 0);
	sem_init(&ahead->emptied, 0, BATCH_COUNT);
	return ahead;
}

void read_ahead_destroy(struct read_ahead *ahead)
{
	if (ahead->has_thread)
		pthread_join(ahead->thread, NULL);
	for (size_t i = 0; i < BATCH_COUNT; i++) {
		free_texts(&ahead->ring[i]);
		free(ahead->ring[i].texts);
		free(ahead->ring[i].events);
	}
	sem_destroy(&ahead->filled);
	sem_destroy(&ahead->emptied);
	decoder_destroy(ahead->decoder);
	order_destroy(ahead->order);
	source_destroy(ahead->source);
	free(ahead);
}
