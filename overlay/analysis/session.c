#include "session.h"

#include "common/text.h"
#include "history.h"

#include <stdlib.h>
#include <string.h>

enum { SETUP_LIMIT = 256 };

static void drop_oldest_of_a_process(struct session *session)
{
	struct setup_line *line = session->setup, *last = line + --session->setup_count;

	while (line < last && !line->pid)
		line++;
	memmove(line, line + 1, (size_t)(last - line) * sizeof(*line));
}

static void put_setup(struct session *session, const struct event *event)
{
	struct setup_line line = { .pid = event->pid > 0 ? event->pid : 0 };
	size_t place = 0;

	text_clean(line.topic, sizeof(line.topic), event->setup.topic);
	text_clean(line.text, sizeof(line.text), event->setup.text);
	while (place < session->setup_count &&
	       (session->setup[place].pid != line.pid ||
		strcmp(session->setup[place].topic, line.topic) != 0))
		place++;
	if (place == SETUP_LIMIT) {
		drop_oldest_of_a_process(session);
		place--;
	}
	if (place == session->setup_count)
		session->setup = grow_array(session->setup, &session->setup_capacity,
					    ++session->setup_count, sizeof(line));
	session->setup[place] = line;
}

void session_put(struct session *session, const struct clock *clock, const struct event *event)
{
	switch (event->kind) {
	case EVENT_SESSION:
		session->is_demo = event->session.is_demo != 0;
		session->has_chosen = event->session.has_chosen != 0;
		text_clean(session->kernel, sizeof(session->kernel), event->session.kernel);
		break;
	case EVENT_SETUP:
		put_setup(session, event);
		break;
	case EVENT_NOTE:
		notes_put(&session->notes, event);
		break;
	case EVENT_LOSS:
		session->counts.losses++;
		session->counts.lost =
			add_saturating(session->counts.lost, max_i64(event->lost, 0));
		break;
	case EVENT_ALL_CPUS:
		session->all_cpus_ns = clock->now;
		break;
	default:
		break;
	}
}

void session_finish(struct session *session)
{
	notes_finish(&session->notes);
	free(session->setup);
}

void session_fill(const struct session *session, const struct clock *clock, size_t window,
		  struct snapshot *snapshot)
{
	const struct event_counts *now = &session->counts;
	const struct event_counts *then = &session->counts_at[window];

	snapshot->start_ns = clock->window_start[window];
	snapshot->duration_ns = clock_since(clock, window, 0);
	snapshot->rate_duration_ns =
		clock_since(clock, window, window == WINDOW_TOTAL ? session->all_cpus_ns : 0);
	snapshot->run_start_ns = clock->run_start;
	snapshot->history_end_ns = history_end(clock);
	snapshot->events = now->events - then->events;
	snapshot->lost_events = now->lost - then->lost;
	snapshot->late_events = now->late - then->late;
	snapshot->run_lost_events = now->lost;
	snapshot->is_demo = session->is_demo;
	snapshot->has_chosen = session->has_chosen;
	memcpy(snapshot->kernel, session->kernel, sizeof(snapshot->kernel));
	snapshot->setup_count = window == WINDOW_TOTAL ? session->setup_count : 0;
	snapshot->setup = allocate(snapshot->setup_count, sizeof(*snapshot->setup));
	for (size_t i = 0; i < snapshot->setup_count; i++)
		snapshot->setup[i] = session->setup[i];
}
