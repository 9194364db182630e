#include "facts.h"

#include "common/list.h"
#include "common/map.h"
#include "common/own_events.h"
#include "stream/decode.h"
#include "stream/tasks.h"

#include <stdlib.h>
#include <string.h>

/* Tasks whose exits were lost would otherwise be remembered for ever. */
enum { THREAD_LIMIT = 16384 };

enum { FACT_LIMIT = 1024 };

/* A fact replaces the last with the same subject and id. */
enum subject {
	SUBJECT_SESSION,
	SUBJECT_NOTE,
	SUBJECT_GPU,
	SUBJECT_OUTPUT,
	SUBJECT_FOCUS,
	SUBJECT_GAP,
	SUBJECT_ENABLED,
	SUBJECT_SETUP,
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
	struct list all; /* oldest first */
	struct tasks tasks;
	int64_t now_ns;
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

/* Processes come and go without end, and must not push out what holds for the whole session. */
static uint64_t key_to_forget(const struct facts *facts)
{
	for (struct list *link = facts->all.next; link != &facts->all; link = link->next) {
		const struct fact *fact = CONTAINER_OF(link, struct fact, link);

		if ((fact->key & UINT8_MAX) == SUBJECT_SETUP && fact->record.pid > 0)
			return fact->key;
	}
	return CONTAINER_OF(facts->all.next, struct fact, link)->key;
}

static struct fact *remember(struct facts *facts, uint64_t key, const struct record *record)
{
	struct fact *fact = allocate(1, sizeof(*fact) + record->size);

	forget(facts, key);
	if (facts->by_key.count >= FACT_LIMIT)
		forget(facts, key_to_forget(facts));
	fact->key = key;
	fact->holds_until_ns = INT64_MAX;
	fact->record = *record;
	fact->record.data = fact->data;
	if (record->size)
		memcpy(fact->data, record->data, record->size);
	list_append(&facts->all, &fact->link);
	map_put(&facts->by_key, key, fact);
	return fact;
}

static void learn_event(void *context, const struct event *event)
{
	struct facts *facts = context;
	const struct record *record = facts->decoding;

	switch (event->kind) {
	case EVENT_SESSION:
		remember(facts, key_of(SUBJECT_SESSION, 0), record);
		break;
	case EVENT_NOTE:
		remember(facts, key_of_text(SUBJECT_NOTE, event->note.topic), record);
		break;
	case EVENT_OUTPUT:
		remember(facts, key_of(SUBJECT_OUTPUT, event->output.index), record);
		break;
	case EVENT_GPU:
		remember(facts, key_of_text(SUBJECT_GPU, event->gpu.device), record);
		break;
	case EVENT_SETUP:
		remember(facts,
			 key_of_text(SUBJECT_SETUP, event->setup.topic) ^
				 key_of(0, (uint32_t)event->pid),
			 record);
		break;
	case EVENT_FOCUS:
		remember(facts, key_of(SUBJECT_FOCUS, 0), record);
		break;
	case EVENT_ENABLED:
		remember(facts, key_of(SUBJECT_ENABLED, event->enabled), record);
		break;
	case EVENT_GAP:
		remember(facts, key_of(SUBJECT_GAP, 0), record)->holds_until_ns =
			event->gap_until_ns;
		break;
	default:
		tasks_put(&facts->tasks, event);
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
	facts->now_ns = max_i64(facts->now_ns, record->time_ns);
	facts->decoding = record;
	decoder_put(facts->decoder, record);
}

static void play_fact(const struct fact *fact, int64_t time_ns, const struct record_sink *sink)
{
	struct record record = fact->record;

	record.time_ns = time_ns;
	if (fact->holds_until_ns > time_ns)
		sink->put(sink->context, &record);
}

static void play_names(const struct tasks *tasks, int64_t time_ns, const struct record_sink *sink)
{
	const struct thread *thread;

	for (size_t cursor = 0; (thread = tasks_next_thread(tasks, &cursor));) {
		const struct process *process = thread->process;

		if (thread->name[0])
			sink->put(sink->context,
				  &(struct record){ .kind = RECORD_COMM,
						    .time_ns = time_ns,
						    .pid = process->is_guess ? ID_UNKNOWN
									     : process->pid,
						    .tid = thread->tid,
						    .data = thread->name,
						    .size = (uint32_t)strlen(thread->name) });
		if (thread->tid == process->pid && process->name_origin == NAME_FROM_CLIENT_NAME)
			own_event_put(sink, &(struct event){ .kind = EVENT_CLIENT_NAME,
							     .time_ns = time_ns,
							     .pid = process->pid,
							     .client_name = { process->flags,
									      process->name } });
	}
}

void facts_play(const struct facts *facts, int64_t time_ns, const struct record_sink *sink)
{
	const struct fact *session = map_get(&facts->by_key, key_of(SUBJECT_SESSION, 0));

	if (session)
		play_fact(session, time_ns, sink);
	play_names(&facts->tasks, time_ns, sink);
	for (struct list *link = facts->all.next; link != &facts->all; link = link->next) {
		const struct fact *fact = CONTAINER_OF(link, struct fact, link);

		if (!session || fact != session)
			play_fact(fact, time_ns, sink);
	}
}

struct facts *facts_create(void)
{
	struct facts *facts = allocate(1, sizeof(*facts));

	list_init(&facts->all);
	tasks_init(&facts->tasks, &facts->now_ns, THREAD_LIMIT);
	facts->decoder = decoder_create((struct event_sink){ learn_event, facts });
	return facts;
}

void facts_destroy(struct facts *facts)
{
	for (size_t i = 0; i < facts->by_key.capacity; i++)
		free(facts->by_key.slots[i].value);
	map_finish(&facts->by_key);
	tasks_finish(&facts->tasks);
	decoder_destroy(facts->decoder);
	free(facts);
}
