/* Keeps the time and its windows, and hands each event to the part that knows it. */
#include "state.h"

#include "common/text.h"

#include <stdlib.h>

/* An exited client's row lingers, so that a short-lived one can be read. */
#define EXITED_LINGER_NS (2 * NS_PER_S)

struct account *account_create(const struct account_options *options)
{
	struct account *account = allocate(1, sizeof(*account));

	account->options = *options;
	account->clock.windows = options->keeps_intervals ? WINDOW_COUNT : 1;
	account->is_before_range = options->from_ns > 0;
	account->focus_pid = -1;
	tasks_init(&account->tasks);
	clients_init(&account->clients, &account->clock);
	waits_init(&account->waits);
	requests_init(&account->requests);
	return account;
}

void account_destroy(struct account *account)
{
	if (!account)
		return;
	for (size_t window = 0; window < WINDOW_COUNT; window++)
		free(account->stalls[window].items);
	notes_finish(&account->notes);
	readings_finish(&account->readings);
	engines_finish(&account->engines);
	requests_finish(&account->requests);
	waits_finish(&account->waits);
	clients_finish(&account->clients);
	tasks_finish(&account->tasks);
	free(account);
}

/* Clients are cleared by the caller, who knows which of them have anything to clear. */
static void restart_window(struct account *account, size_t window)
{
	account->clock.window_start[window] = account->clock.now;
	account->counters_at[window] = account->counters;
	account->stalls[window].count = 0;
	engines_clear_window(&account->engines, window);
	readings_clear_window(&account->readings, window);
	refresh_clear_window(&account->refresh, window);
}

static void enter_range(struct account *account)
{
	struct client *client;

	account->is_before_range = false;
	restart_window(account, WINDOW_TOTAL);
	for (size_t cursor = 0; (client = clients_next(&account->clients, &cursor));)
		client_clear_window(client, WINDOW_TOTAL);
}

static void advance_with_range(struct account *account, int64_t time_ns)
{
	struct clock *clock = &account->clock;
	const struct account_options *options = &account->options;

	if (!account->has_started) {
		account->has_started = true;
		clock->now = clock->run_start = time_ns;
		for (size_t window = 0; window < WINDOW_COUNT; window++)
			clock->window_start[window] = time_ns;
	}
	if (account->is_before_range && time_ns - clock->run_start >= options->from_ns) {
		clock->now = clock->run_start + options->from_ns;
		enter_range(account);
	}
	if (options->to_ns && time_ns - clock->run_start > options->to_ns) {
		time_ns = clock->run_start + options->to_ns;
		account->is_after_range = true;
	}
	clock->now = max_i64(clock->now, time_ns);
}

static inline void advance(struct account *account, int64_t time_ns)
{
	if (!account->has_started || account->is_before_range || account->options.to_ns)
		advance_with_range(account, time_ns);
	else
		account->clock.now = max_i64(account->clock.now, time_ns);
}

static void distrust_until(struct account *account, int64_t until_ns)
{
	waits_note_gap(account, until_ns);
	requests_abandon_all(account);
}

/* Before this, any event may be missing: counts stand, but rates and busy time start here. */
static void start_rates(struct account *account)
{
	struct client *client;

	account->all_cpus_ns = account->clock.now;
	engines_clear_busy(&account->engines, WINDOW_TOTAL);
	for (size_t cursor = 0; (client = clients_next(&account->clients, &cursor));) {
		const struct tally *tally = &client->tally[WINDOW_TOTAL];

		client->before_all_cpus.requests = tally->requests;
		client->before_all_cpus.waits = tally->waits.count;
		client->before_all_cpus.blocked_ns = tally->blocked.total;
	}
}

static void put_for_process(struct account *account, const struct event *event)
{
	struct client *client =
		thread_client(account, tasks_thread(account, event->pid, event->pid));
	bool is_idle = event->kind == EVENT_MEMORY ||
		       (event->kind == EVENT_USAGE && event->usage.busy_ns == 0);

	client_touch(&account->clients, client, is_idle);
	if (event->kind == EVENT_USAGE) {
		account->has_usage = true;
		client_add_usage(client, &account->clock, event);
	} else if (event->kind == EVENT_MEMORY) {
		client->memory_read_at_ns = account->clock.now;
		client->memory_bytes = max_i64(event->memory_bytes, NOT_MEASURED);
		client->memory_peak_bytes = max_i64(client->memory_peak_bytes, event->memory_bytes);
	} else if (event->frame_ns > 0) {
		for (size_t window = 0; window < account->clock.windows; window++)
			lengths_add(&client->tally[window].frames, event->frame_ns);
		if (client->history)
			history_add_frame(client->history, event->frame_ns);
	}
}

/* False if it turns out to be no GPU event after all. */
static bool put_traced(struct account *account, const struct event *event)
{
	if (event->kind == EVENT_WAIT_END)
		return waits_end(account, event);
	if (event->kind == EVENT_WAIT_BEGIN)
		waits_begin(account, event);
	else if (event->kind == EVENT_VBLANK)
		refresh_put(&account->refresh, &account->clock, event);
	else
		requests_put(account, event);
	return true;
}

static void put_other(struct account *account, const struct event *event)
{
	switch (event->kind) {
	case EVENT_ENABLED:
		account->enabled |= event->enabled;
		break;
	case EVENT_THREAD_NAME:
	case EVENT_FORK:
	case EVENT_EXIT:
	case EVENT_CLIENT_NAME:
		tasks_put(account, event);
		break;
	case EVENT_LOSS:
		account->counters.losses++;
		account->counters.lost =
			add_saturating(account->counters.lost, max_i64(event->lost, 0));
		distrust_until(account, account->clock.now + 1);
		break;
	case EVENT_GAP:
		distrust_until(account, max_i64(event->gap_until_ns, account->clock.now + 1));
		break;
	case EVENT_ALL_CPUS:
		if (!account->is_after_range)
			distrust_until(account, account->clock.now);
		start_rates(account);
		break;
	case EVENT_SESSION:
		account->is_demo = event->session.is_demo != 0;
		text_clean(account->kernel, sizeof(account->kernel), event->session.kernel);
		break;
	case EVENT_NOTE:
		notes_put(&account->notes, event);
		break;
	case EVENT_FOCUS:
		account->focus_pid = event->pid > 0 ? event->pid : -1;
		break;
	case EVENT_FRAME:
	case EVENT_USAGE:
	case EVENT_MEMORY:
		put_for_process(account, event);
		break;
	case EVENT_GPU:
	case EVENT_GAUGE:
	case EVENT_OA:
	case EVENT_OA_CONTEXT:
		readings_put(&account->readings, &account->clock, event);
		break;
	default:
		break;
	}
}

/* Descriptions hold whenever they were made, so they neither start the run nor lengthen it. */
static bool marks_time(const struct event *event)
{
	switch (event->kind) {
	case EVENT_ENABLED:
	case EVENT_NOTE:
	case EVENT_GPU:
	case EVENT_CLIENT_NAME:
		return false;
	case EVENT_THREAD_NAME:
	case EVENT_FORK:
	case EVENT_EXIT:
	case EVENT_FOCUS:
	case EVENT_LOSS:
	case EVENT_SESSION:
		return event->time_ns > 0;
	default:
		return true;
	}
}

static bool speaks_of_earlier_time(const struct event *event)
{
	return event->kind == EVENT_NOTE || event->kind == EVENT_ENABLED ||
	       event->kind == EVENT_ALL_CPUS;
}

/* Whether the event lies in the range, or before it. */
OUT_OF_LINE bool put_untraced(struct account *account, const struct event *event)
{
	if (marks_time(event))
		advance(account, event->time_ns);
	if (account->is_after_range && !speaks_of_earlier_time(event))
		return false;
	put_other(account, event);
	return true;
}

void account_put(struct account *account, const struct event *event)
{
	const struct account_observer *observer = &account->options.observer;

	if (event_is_traced(event)) {
		advance(account, event->time_ns);
		if (account->is_after_range)
			return;
		if (put_traced(account, event)) {
			account->counters.events++;
			account->counters.late += event->time_ns < account->clock.now;
		}
	} else if (!put_untraced(account, event)) {
		return;
	}
	if (observer->event && !account->is_before_range)
		observer->event(observer->context, event);
}

static void restart_interval(struct account *account)
{
	struct list *recent = &account->clients.recent;

	restart_window(account, WINDOW_INTERVAL);
	for (struct list *link = recent->next, *next; link != recent; link = next) {
		struct client *client = CONTAINER_OF(link, struct client, live_link);

		next = link->next;
		client_clear_window(client, WINDOW_INTERVAL);
		if (!client->open_wait_count &&
		    account->clock.now - client->active_at_ns >
			    (client->has_exited ? EXITED_LINGER_NS : HISTORY_NS))
			client_leave_recent(client);
	}
}

struct snapshot *account_take_interval(struct account *account, int64_t end_ns)
{
	advance(account, end_ns);
	waits_expire(account);

	struct snapshot *snapshot = snapshot_of(account, WINDOW_INTERVAL);

	snapshot->verdict = verdict_update(&account->verdict, snapshot);
	restart_interval(account);
	return snapshot;
}

struct snapshot *account_take_total(struct account *account)
{
	waits_expire(account);
	if (!account->is_before_range)
		return snapshot_of(account, WINDOW_TOTAL);

	/* The range begins after the last event, so it holds nothing. */
	struct account *empty = account_create(&(struct account_options){ 0 });

	empty->enabled = account->enabled;
	advance(empty, account->clock.now);

	struct snapshot *snapshot = snapshot_of(empty, WINDOW_TOTAL);

	account_destroy(empty);
	return snapshot;
}

void account_flush(struct account *account)
{
	wait_figures_flush(account);
	requests_flush(account);
}
