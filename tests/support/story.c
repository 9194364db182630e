#include "story.h"

#include <string.h>

const struct engine_identity story_engine = { .device = "card0", .name = "gfx", .family = "gfx" };

static struct snapshot *latest;

struct account *story_begin(struct account_options options)
{
	if (!options.stall_ns)
		options.stall_ns = MS(8);

	struct account *account = account_create(&options);

	story_put(account, 0, (struct task){ 0 },
		  (struct event){ .kind = EVENT_ENABLED,
				  .enabled = ENABLED_REQUESTS | ENABLED_DRIVER_WAITS |
					     ENABLED_FENCE_WAITS | ENABLED_CALL_WAITS });
	story_put(account, 0, (struct task){ 0 }, (struct event){ .kind = EVENT_TICK });
	return account;
}

void story_put(struct account *account, int64_t at_us, struct task task, struct event event)
{
	event.time_ns = STORY_START_NS + US(at_us);
	event.pid = task.pid;
	event.tid = task.tid;
	account_put(account, &event);
}

void story_name(struct account *account, int64_t at_us, struct task task, const char *name)
{
	story_put(account, at_us, task,
		  (struct event){ .kind = EVENT_THREAD_NAME, .thread_name.name = name });
}

void story_request(struct account *account, int64_t at_us, struct task task, enum event_kind kind,
		   uint64_t key)
{
	story_put(
		account, at_us, task,
		(struct event){ .kind = kind,
				.request = { .key = key, .engine = &story_engine, .source = 1 } });
}

void story_wait_begin(struct account *account, int64_t at_us, struct task task,
		      enum wait_layer layer, uint64_t key)
{
	story_put(
		account, at_us, task,
		(struct event){ .kind = EVENT_WAIT_BEGIN, .wait = { .key = key, .layer = layer } });
}

void story_wait_end(struct account *account, int64_t at_us, struct task task, enum wait_layer layer,
		    uint64_t key)
{
	story_put(account, at_us, task,
		  (struct event){ .kind = EVENT_WAIT_END, .wait = { .key = key, .layer = layer } });
}

void story_wait(struct account *account, int64_t at_us, struct task task, int64_t length_us)
{
	story_wait_begin(account, at_us, task, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
	story_wait_end(account, at_us + length_us, task, WAIT_LAYER_CALL, REQUEST_KEY_NONE);
}

static const struct snapshot *keep(struct snapshot *snapshot)
{
	snapshot_destroy(latest);
	latest = snapshot;
	return snapshot;
}

const struct snapshot *story_interval(struct account *account, int64_t end_us)
{
	return keep(account_take_interval(account, STORY_START_NS + US(end_us)));
}

const struct snapshot *story_total(struct account *account)
{
	return keep(account_take_total(account));
}

void story_end(struct account *account)
{
	keep(NULL);
	account_destroy(account);
}

const struct client_figures *story_client(const struct snapshot *snapshot, int32_t pid)
{
	for (size_t i = 0; i < snapshot->client_count; i++) {
		if (snapshot->clients[i].label.pid == pid)
			return &snapshot->clients[i];
	}
	return NULL;
}

const struct note *story_note(const struct snapshot *snapshot, const char *topic)
{
	for (size_t i = 0; i < snapshot->note_count; i++) {
		if (strcmp(snapshot->notes[i].topic, topic) == 0)
			return &snapshot->notes[i];
	}
	return NULL;
}
