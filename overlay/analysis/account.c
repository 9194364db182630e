/* Keeps the time and its windows, and hands each event to the part that knows it. */
#include "analysis/account.h"

#include "caveats.h"
#include "client_figures.h"
#include "common/text.h"
#include "frames/gpu_sleeps.h"
#include "frames/hitches.h"
#include "gpu/engine_figures.h"
#include "gpu/load.h"
#include "gpu/refresh.h"
#include "ranking.h"
#include "verdict.h"

#include <stdlib.h>

enum { THREAD_LIMIT = 2 * 65536 };

struct account {
	struct account_options options;
	struct clock clock;
	bool has_started, is_after_range;

	/* Each part may use those above it. */
	struct session session;
	struct tasks tasks;
	struct clients clients;
	struct readings readings;
	struct refresh refresh;
	struct requests requests;
	struct waits waits;
	struct wait_figures wait_figures;
	struct hitches hitches;
	struct loads loads;
	struct verdict_state verdict;
};

static void put_wait(void *context, const struct open_wait *wait, int64_t duration_ns, bool is_poll)
{
	struct account *account = context;

	wait_figures_add(&account->wait_figures, wait, duration_ns, is_poll);
}

struct account *account_create(const struct account_options *options)
{
	struct account *account = allocate(1, sizeof(*account));

	account->options = *options;
	account->clock.windows = options->keeps_intervals ? WINDOW_COUNT : 1;
	account->clock.is_before_range = options->from_ns > 0;
	tasks_init(&account->tasks, &account->clock.now, THREAD_LIMIT);
	clients_init(&account->clients, &account->clock);
	clients_follow_tasks(&account->clients, &account->tasks, options->grouping,
			     options->only_pid);
	requests_init(&account->requests, &account->tasks, &account->clients, &account->readings,
		      &account->options.observer);
	waits_init(&account->waits, &account->tasks, &account->requests,
		   (struct wait_sink){ put_wait, account });
	wait_figures_init(&account->wait_figures, &account->waits, &account->requests,
			  options->stall_ns);
	hitches_init(&account->hitches, &account->tasks, &account->clock, &account->options,
		     gpu_oracle_of(&account->wait_figures));
	return account;
}

void account_destroy(struct account *account)
{
	if (!account)
		return;
	hitches_finish(&account->hitches);
	wait_figures_finish(&account->wait_figures);
	waits_finish(&account->waits);
	requests_finish(&account->requests);
	readings_finish(&account->readings);
	clients_finish(&account->clients);
	tasks_finish(&account->tasks);
	session_finish(&account->session);
	free(account);
}

static void restart_window(struct account *account, size_t window)
{
	account->clock.window_start[window] = account->clock.now;
	account->session.counts_at[window] = account->session.counts;
	hitches_clear_window(&account->hitches, window);
	wait_figures_clear_window(&account->wait_figures, window);
	engines_clear_window(&account->requests.engines, window);
	readings_clear_window(&account->readings, window);
	refresh_clear_window(&account->refresh, window);
}

static void enter_range(struct account *account)
{
	account->clock.is_before_range = false;
	restart_window(account, WINDOW_TOTAL);
	clients_restart_total(&account->clients);
	long_requests_clear(&account->requests.longest);
	account->waits.dropped = account->requests.dropped = 0;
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
	if (account->clock.is_before_range && time_ns - clock->run_start >= options->from_ns) {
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
	if (!account->has_started || account->clock.is_before_range || account->options.to_ns)
		advance_with_range(account, time_ns);
	else
		account->clock.now = max_i64(account->clock.now, time_ns);
}

static void distrust_until(struct account *account, int64_t until_ns)
{
	waits_note_gap(&account->waits, until_ns);
	requests_abandon_all(&account->requests, until_ns);
}

/* Before this, any event may be missing: counts stand, but rates and busy time start here. */
static void start_rates(struct account *account)
{
	engines_clear_busy(&account->requests.engines, WINDOW_TOTAL);
	clients_restart_rates(&account->clients);
	long_requests_clear(&account->requests.longest);
}

static struct client *client_of_process(struct account *account, int32_t pid)
{
	return thread_client(&account->clients, tasks_thread(&account->tasks, pid, pid));
}

static void put_frame(struct account *account, const struct event *event)
{
	struct thread *main_thread = tasks_thread(&account->tasks, event->pid, event->pid);
	struct client *client = thread_client(&account->clients, main_thread);

	client_touch(&account->clients, client, false);
	hitches_put_frame(&account->hitches, main_thread->process, client, event);
	if (event->kind == EVENT_FRAME && event->frame.duration_ns > 0) {
		int64_t source = min_i64(event->frame.source, FRAME_SOURCE_COUNT);

		for (size_t window = 0; window < account->clock.windows; window++) {
			lengths_add(&client->tally[window].frames, event->frame.duration_ns);
			client->tally[window].frames_by_source[source]++;
		}
		if (client->history)
			history_add_frame(client->history, event->frame.duration_ns);
	}
}

static void put_submission(struct account *account, const struct event *event)
{
	struct thread *thread = tasks_thread(&account->tasks, event->pid, event->tid);

	/* Whatever the thread was waiting for, it has moved on. */
	waits_discard_open(&account->waits, thread);
	requests_submit(&account->requests, thread, event);
}

static void put_marker(struct account *account, const struct event *event)
{
	const struct account_options *options = &account->options;

	if (!options->observer.marker || account->clock.is_before_range)
		return;

	const struct thread *thread = tasks_thread(&account->tasks, event->pid, event->tid);
	const struct process *process = thread->process;
	char text[MARKER_SIZE];

	if (options->only_pid && process->pid != options->only_pid)
		return;
	text_clean(text, sizeof(text), event->marker);
	options->observer.marker(options->observer.context,
				 &(struct marker){ event->time_ns, process->pid, thread->tid,
						   process->name, thread_name(thread), text });
}

/* False if it turns out to be no GPU event after all. */
static bool put_traced(struct account *account, const struct event *event)
{
	if (event->kind == EVENT_WAIT_END)
		return waits_end(&account->waits, event);
	if (event->kind == EVENT_WAIT_BEGIN)
		waits_begin(&account->waits, event);
	else if (event->kind == EVENT_VBLANK)
		refresh_put(&account->refresh, &account->clock, event);
	else if (event->kind == EVENT_SUBMIT)
		put_submission(account, event);
	else
		requests_put(&account->requests, event);
	return true;
}

static void put_other(struct account *account, const struct event *event)
{
	session_put(&account->session, &account->clock, event);
	tasks_put(&account->tasks, event);
	switch (event->kind) {
	case EVENT_ENABLED:
		account->requests.are_measured |= (event->enabled & ENABLED_REQUESTS) != 0;
		account->waits.enabled |=
			event->enabled &
			(ENABLED_DRIVER_WAITS | ENABLED_FENCE_WAITS | ENABLED_CALL_WAITS);
		break;
	case EVENT_LOSS:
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
	case EVENT_ONGOING_WAIT:
		waits_resume(&account->waits, event);
		break;
	case EVENT_MARKER:
		put_marker(account, event);
		break;
	case EVENT_FOCUS:
		account->clients.focus_pid = event->pid > 0 ? event->pid : -1;
		break;
	case EVENT_FRAME:
	case EVENT_FREEZE:
		put_frame(account, event);
		break;
	case EVENT_PATH_STEP:
	case EVENT_PATH_SLICE:
	case EVENT_PATH_SAMPLES:
		hitches_put_path(&account->hitches, event);
		break;
	case EVENT_USAGE:
	case EVENT_MEMORY:
		clients_put_reading(&account->clients, client_of_process(account, event->pid),
				    event);
		break;
	case EVENT_OUTPUT:
		refresh_put_output(&account->refresh, event);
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
	case EVENT_OUTPUT:
	case EVENT_CLIENT_NAME:
	case EVENT_SETUP:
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
	       event->kind == EVENT_ALL_CPUS || event->kind == EVENT_SETUP;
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
			account->session.counts.events++;
			account->session.counts.late += event->time_ns < account->clock.now;
		}
	} else if (!put_untraced(account, event)) {
		return;
	}
	if (observer->event && !account->clock.is_before_range)
		observer->event(observer->context, event);
}

static void fill_clients(struct account *account, size_t window, struct snapshot *snapshot)
{
	struct client **listed = clients_list(&account->clients, window, &snapshot->client_count);
	struct client_figures *figures = allocate(snapshot->client_count, sizeof(*figures));

	for (size_t i = 0; i < snapshot->client_count; i++) {
		figures[i] = client_figures_of(&account->wait_figures, listed[i], window, snapshot);
		hitches_fill_client(&account->hitches, listed[i], window, &figures[i]);
	}
	ranking_order(&account->clients, account->options.headline_pid, window, listed, figures,
		      snapshot);
	hitches_fill(&account->hitches, listed, window, snapshot);
	free(figures);
	free(listed);
}

static struct snapshot *snapshot_of(struct account *account, size_t window)
{
	struct snapshot *snapshot = allocate(1, sizeof(*snapshot));

	waits_review_open(&account->waits);
	session_fill(&account->session, &account->clock, window, snapshot);
	snapshot->requests_measured = account->requests.are_measured;
	snapshot->waits_measured = account->waits.enabled != 0;
	fill_clients(account, window, snapshot);
	wait_figures_fill_stalls(&account->wait_figures, window, snapshot);
	engine_figures_fill(&account->requests, window, snapshot);
	if (window == WINDOW_TOTAL)
		snapshot->long_requests = long_requests_lists(
			&account->requests.longest, &account->clients, &account->readings);
	loads_fill(&account->loads, window, snapshot);
	refresh_fill(&account->refresh, &account->clock, window, snapshot);
	caveats_add(&account->session, &account->waits, &account->requests, snapshot);
	return snapshot;
}

struct snapshot *account_take_interval(struct account *account, int64_t end_ns)
{
	advance(account, end_ns);

	struct snapshot *snapshot = snapshot_of(account, WINDOW_INTERVAL);

	snapshot->verdict = verdict_update(&account->verdict, snapshot);
	restart_window(account, WINDOW_INTERVAL);
	clients_restart_interval(&account->clients);
	return snapshot;
}

struct snapshot *account_take_total(struct account *account)
{
	if (!account->clock.is_before_range)
		return snapshot_of(account, WINDOW_TOTAL);

	/* The range begins after the last event, so it holds nothing. */
	struct account *empty = account_create(&(struct account_options){ 0 });

	empty->requests.are_measured = account->requests.are_measured;
	empty->waits.enabled = account->waits.enabled;
	advance(empty, account->clock.now);

	struct snapshot *snapshot = snapshot_of(empty, WINDOW_TOTAL);

	account_destroy(empty);
	return snapshot;
}

void account_flush(struct account *account)
{
	waits_review_open(&account->waits);
	wait_figures_flush(&account->wait_figures);
	requests_flush(&account->requests);
}
