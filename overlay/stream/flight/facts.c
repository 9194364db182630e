#include "facts.h"

#include "common/list.h"
#include "common/map.h"
#include "common/own_events.h"
#include "stream/decode.h"

#include <stdlib.h>
#include <string.h>

/* Tasks whose exits were lost would otherwise be remembered for ever. */
enum { FACT_LIMIT = 16384 };

/* A fact replaces the last with the same subject and id. */
enum subject {
	SUBJECT_SESSION,
	SUBJECT_THREAD,
	SUBJECT_CLIENT,
	SUBJECT_NOTE,
	SUBJECT_GPU,
	SUBJECT_FOCUS,
	SUBJECT_GAP,
	SUBJECT_ENABLED,
};

struct fact {
	struct list link;
	uint64_t key;
	int64_t holds_until_ns;
	struct record record;
	uint8_t data[];
};

struct facts {
	struct map by_key;
	struct list of_run, of_tasks; /* each oldest first */
	struct decoder *decoder;
	const struct record *decoding;
};

static uint64_t key_of(enum subject subject, uint64_t id)
{
	return id << 8 | subject;
}

static uint64_t key_of_text(enum subject subject, const char *text)
{
	return key_of(subject, map_key_of_bytes(text, strlen(text)));
}

static void forget(struct facts *facts, uint64_t key)
{
	struct fact *fact = map_remove(&facts->by_key, key);

	if (fact)
		list_remove(&fact->link);
	free(fact);
}

static struct fact *remember(struct facts *facts, struct list *list, uint64_t key,
			     const struct record *record)
{
	struct fact *fact = allocate(1, sizeof(*fact) + record->size);

	forget(facts, key);
	if (facts->by_key.count >= FACT_LIMIT) {
		struct list *full =
			list_is_empty(&facts->of_tasks) ? &facts->of_run : &facts->of_tasks;

		forget(facts, CONTAINER_OF(full->next, struct fact, link)->key);
	}
	fact->key = key;
	fact->holds_until_ns = INT64_MAX;
	fact->record = *record;
	fact->record.data = fact->data;
	if (record->size)
		memcpy(fact->data, record->data, record->size);
	list_append(list, &fact->link);
	map_put(&facts->by_key, key, fact);
	return fact;
}

static void learn_event(void *context, const struct event *event)
{
	struct facts *facts = context;
	const struct record *record = facts->decoding;
	struct list *of_run = &facts->of_run;

	switch (event->kind) {
	case EVENT_SESSION:
		remember(facts, of_run, key_of(SUBJECT_SESSION, 0), record);
		break;
	case EVENT_NOTE:
		remember(facts, of_run, key_of_text(SUBJECT_NOTE, event->note.topic), record);
		break;
	case EVENT_GPU:
		remember(facts, of_run, key_of_text(SUBJECT_GPU, event->gpu.device), record);
		break;
	case EVENT_FOCUS:
		remember(facts, of_run, key_of(SUBJECT_FOCUS, 0), record);
		break;
	case EVENT_ENABLED:
		remember(facts, of_run, key_of(SUBJECT_ENABLED, event->enabled), record);
		break;
	case EVENT_GAP:
		remember(facts, of_run, key_of(SUBJECT_GAP, 0), record)->holds_until_ns =
			event->gap_until_ns;
		break;
	case EVENT_CLIENT_NAME:
		remember(facts, &facts->of_tasks, key_of(SUBJECT_CLIENT, (uint32_t)event->pid),
			 record);
		break;
	default:
		break;
	}
}

bool facts_may_be_in(const struct record *record)
{
	if (record->kind != RECORD_SAMPLE)
		return true;

	const char *system = record->format->system;

	/* Every record passes here, and the first letter spares most of them a call. */
	return system[0] == OWN_EVENT_SYSTEM[0] && strcmp(system, OWN_EVENT_SYSTEM) == 0;
}

void facts_learn(struct facts *facts, const struct record *record)
{
	uint32_t tid = (uint32_t)record->tid;

	switch (record->kind) {
	case RECORD_SAMPLE:
		facts->decoding = record;
		decoder_put(facts->decoder, record);
		break;
	case RECORD_COMM:
	case RECORD_EXEC:
		remember(facts, &facts->of_tasks, key_of(SUBJECT_THREAD, tid), record);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		forget(facts, key_of(SUBJECT_THREAD, tid));
		forget(facts, key_of(SUBJECT_CLIENT, tid));
		break;
	default:
		break;
	}
}

static void play_fact(const struct fact *fact, int64_t time_ns, const struct record_sink *sink)
{
	struct record record = fact->record;

	record.time_ns = time_ns;
	if (fact->holds_until_ns > time_ns)
		sink->put(sink->context, &record);
}

void facts_play(const struct facts *facts, int64_t time_ns, const struct record_sink *sink)
{
	const struct fact *session = map_get(&facts->by_key, key_of(SUBJECT_SESSION, 0));
	const struct list *lists[] = { &facts->of_tasks, &facts->of_run };

	if (session)
		play_fact(session, time_ns, sink);
	for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
		for (struct list *link = lists[i]->next; link != lists[i]; link = link->next) {
			const struct fact *fact = CONTAINER_OF(link, struct fact, link);

			if (fact->key != key_of(SUBJECT_SESSION, 0))
				play_fact(fact, time_ns, sink);
		}
	}
}

struct facts *facts_create(void)
{
	struct facts *facts = allocate(1, sizeof(*facts));

	list_init(&facts->of_run);
	list_init(&facts->of_tasks);
	facts->decoder = decoder_create((struct event_sink){ learn_event, facts });
	return facts;
}

void facts_destroy(struct facts *facts)
{
	for (size_t i = 0; i < facts->by_key.capacity; i++)
		free(facts->by_key.slots[i].value);
	map_finish(&facts->by_key);
	decoder_destroy(facts->decoder);
	free(facts);
}
