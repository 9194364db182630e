#include "long_waits.h"

#include "common/own_events.h"

#include <stdlib.h>

struct long_wait {
	struct list link;
	struct event event;
};

static uint64_t key_of(const struct event *event)
{
	return map_key_of_bytes((int64_t[]){ event->tid, event->ongoing_wait.since_ns },
				2 * sizeof(int64_t));
}

void long_waits_init(struct long_waits *waits)
{
	*waits = (struct long_waits){ 0 };
	list_init(&waits->waits);
}

void long_waits_finish(struct long_waits *waits)
{
	long_waits_expire(waits, INT64_MAX);
	map_finish(&waits->by_start);
}

void long_waits_put(struct long_waits *waits, const struct event *event)
{
	struct long_wait *wait = map_get(&waits->by_start, key_of(event));

	if (!wait) {
		wait = allocate(1, sizeof(*wait));
		list_append(&waits->waits, &wait->link);
		map_put(&waits->by_start, key_of(event), wait);
	}
	wait->event = *event;
}

void long_waits_expire(struct long_waits *waits, int64_t time_ns)
{
	for (struct list *link = waits->waits.next, *next; link != &waits->waits; link = next) {
		struct long_wait *wait = CONTAINER_OF(link, struct long_wait, link);

		next = link->next;
		if (wait->event.ongoing_wait.since_ns > time_ns)
			break;
		if (wait->event.time_ns > time_ns)
			continue;
		map_remove(&waits->by_start, key_of(&wait->event));
		list_remove(link);
		free(wait);
	}
}

void long_waits_play(const struct long_waits *waits, int64_t before_ns, int64_t time_ns,
		     const struct record_sink *sink)
{
	for (struct list *link = waits->waits.next; link != &waits->waits; link = link->next) {
		struct event event = CONTAINER_OF(link, struct long_wait, link)->event;

		event.time_ns = time_ns;
		if (event.ongoing_wait.since_ns < before_ns)
			own_event_put(sink, &event);
	}
}
