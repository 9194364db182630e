/*
 * A wait can outlast the flight recorder's window: in a GPU hang, its begin is the last thing that
 * the game did. These are the waits known to have been going on at some time within the window.
 */
#ifndef FLIGHT_LONG_WAITS_H
#define FLIGHT_LONG_WAITS_H

#include "common/event.h"
#include "common/list.h"
#include "common/map.h"
#include "common/record.h"

struct long_waits {
	struct list waits; /* in the order of their starts */
	struct map by_start;
};

void long_waits_init(struct long_waits *waits);
void long_waits_finish(struct long_waits *waits);

/* Takes an EVENT_ONGOING_WAIT, whose time is when the wait was last seen going on. */
void long_waits_put(struct long_waits *waits, const struct event *event);

/* Forgets those that were last seen at or before this time. */
void long_waits_expire(struct long_waits *waits, int64_t time_ns);

/* Gives those that began before `before_ns`, stamped `time_ns`. */
void long_waits_play(const struct long_waits *waits, int64_t before_ns, int64_t time_ns,
		     const struct record_sink *sink);

#endif
