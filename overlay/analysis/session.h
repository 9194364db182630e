/* What holds for the run as a whole: where it was made, and how complete its events are. */
#ifndef ACCOUNT_SESSION_H
#define ACCOUNT_SESSION_H

#include "clock.h"
#include "notes.h"

struct event_counts {
	int64_t events, lost, losses, late;
};

/* Zeroed is empty. */
struct session {
	bool is_demo, has_chosen;
	char kernel[NAME_SIZE];
	int64_t all_cpus_ns;                         /* from this time on, every CPU was recorded */
	struct event_counts counts;                  /* of the whole run */
	struct event_counts counts_at[WINDOW_COUNT]; /* when each window began */
	struct notes notes;
	struct setup_line *setup; /* oldest first */
	size_t setup_count, setup_capacity;
};

/* Takes the session, its setup, notes, losses and EVENT_ALL_CPUS, and ignores the rest. */
void session_put(struct session *session, const struct clock *clock, const struct event *event);
void session_finish(struct session *session);

/* Fills in the snapshot's times, counts of events and setup. */
void session_fill(const struct session *session, const struct clock *clock, size_t window,
		  struct snapshot *snapshot);

#endif
