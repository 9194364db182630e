#include "wait_figures.h"

#include "stall_rule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const int64_t wait_bucket_limits_ns[WAIT_BUCKET_COUNT] = {
	100 * NS_PER_US, 1 * NS_PER_MS,  2 * NS_PER_MS,   4 * NS_PER_MS, 8 * NS_PER_MS,
	16 * NS_PER_MS,  32 * NS_PER_MS, 100 * NS_PER_MS, NS_PER_S,      INT64_MAX,
};

void wait_figures_init(struct wait_figures *figures, const struct waits *waits,
		       const struct requests *requests, int64_t stall_ns)
{
	*figures = (struct wait_figures){ .clock = waits->clock,
					  .waits = waits,
					  .requests = requests,
					  .observer = requests->observer,
					  .stall_ns = stall_ns };
	figures->slot = tasks_add_user(
		waits->tasks, &(struct tasks_user){ .thread_size = sizeof(struct recent_waits) });
}

void wait_figures_finish(struct wait_figures *figures)
{
	for (size_t window = 0; window < WINDOW_COUNT; window++)
		free(figures->stalls[window].items);
}

void wait_figures_clear_window(struct wait_figures *figures, size_t window)
{
	figures->stalls[window].count = 0;
}

/* Returns whether it is a stall. */
static bool remember(const struct wait_figures *figures, const struct open_wait *wait,
		     int64_t duration_ns)
{
	return recent_waits_add(thread_state(wait->thread, figures->slot), figures->clock->now,
				duration_ns, wait->client->tally[WINDOW_TOTAL].frames.count,
				figures->stall_ns);
}

static void keep_if_among_longest(struct stalls *stalls, const struct stall *stall)
{
	if (stalls->count < STALL_LIMIT) {
		stalls->items = grow_array(stalls->items, &stalls->capacity, stalls->count + 1,
					   sizeof(*stalls->items));
		stalls->items[stalls->count++] = *stall;
	} else if (stall->duration_ns > stalls->items[stalls->shortest].duration_ns) {
		stalls->items[stalls->shortest] = *stall;
	} else {
		return;
	}
	stalls->shortest = 0;
	for (size_t i = 1; i < stalls->count; i++) {
		if (stalls->items[i].duration_ns < stalls->items[stalls->shortest].duration_ns)
			stalls->shortest = i;
	}
}

static void add_stall(struct wait_figures *figures, struct client *client,
		      const struct wait_span *span)
{
	if (!client->latest_stall)
		client->latest_stall = allocate(1, sizeof(*client->latest_stall));

	struct stall *stall = client->latest_stall;

	*stall = (struct stall){ .client = span->client,
				 .tid = span->tid,
				 .start_ns = span->start_ns,
				 .duration_ns = span->duration_ns,
				 .behind = span->behind };
	snprintf(stall->thread_name, sizeof(stall->thread_name), "%s", span->thread_name);
	if (span->awaited) {
		snprintf(stall->device, sizeof(stall->device), "%s", span->awaited->device);
		snprintf(stall->engine, sizeof(stall->engine), "%s", span->awaited->engine);
	}
	for (size_t window = 0; window < figures->clock->windows; window++) {
		client->tally[window].stalls++;
		if (client->is_shown)
			keep_if_among_longest(&figures->stalls[window], stall);
	}
	if (client->history)
		history_add_stall(client->history, span->duration_ns);
}

static void add_length(const struct clock *clock, const struct open_wait *wait, int64_t duration_ns)
{
	size_t bucket = 0;

	while (duration_ns >= wait_bucket_limits_ns[bucket])
		bucket++;
	for (size_t window = 0; window < clock->windows; window++) {
		struct tally *tally = &wait->client->tally[window];
		struct thread_tally *row = &wait->row->tally[window];

		lengths_add(&tally->waits, duration_ns);
		tally->wait_buckets[bucket]++;
		row->waits++;
		row->wait_total_ns = add_saturating(row->wait_total_ns, duration_ns);
		row->wait_max_ns = max_i64(row->wait_max_ns, duration_ns);
		row->blocked_ns = add_saturating(row->blocked_ns,
						 clock_since(clock, window, wait->seen_at_ns));
	}
}

static struct wait_span span_of(const struct open_wait *wait, int64_t duration_ns)
{
	return (struct wait_span){ .client = wait->client->label,
				   .tid = wait->thread->tid,
				   .thread_name = thread_name(wait->thread),
				   .is_helper = wait->is_helper,
				   .is_for_display = wait->purpose == WAIT_FOR_DISPLAY,
				   .start_ns = wait->start_ns,
				   .duration_ns = duration_ns };
}

static bool is_observed(const struct wait_figures *figures, const struct open_wait *wait)
{
	return figures->observer->wait && wait->client->is_shown &&
	       !figures->clock->is_before_range;
}

static void add_gpu_wait(struct wait_figures *figures, const struct open_wait *wait,
			 int64_t duration_ns)
{
	struct thread *thread = wait->thread;
	const struct account_observer *observer = figures->observer;
	const struct request *awaited = blame_awaited(figures->requests, wait);
	struct blame_tally behind[BLAME_LIMIT];
	/* After a loss the record of who held the engine has holes. */
	size_t behind_count = awaited && !wait_spans_loss(figures->waits, wait)
				      ? blame_find(figures->requests, wait, awaited, behind)
				      : 0;
	bool stalled = remember(figures, wait, duration_ns);

	add_length(figures->clock, wait, duration_ns);
	for (size_t i = 0; i < behind_count; i++) {
		for (size_t window = 0; window < figures->clock->windows; window++)
			tally_add_blame(&wait->client->tally[window], &behind[i]);
	}
	ended_waits_add(&figures->ended,
			&(struct ended_wait){ .tid = thread->tid,
					      .start_ns = wait->start_ns,
					      .end_ns = figures->clock->now,
					      .behind = behind_count ? behind[0].other
								     : (struct client_ref){ 0 } });
	if (!stalled && !is_observed(figures, wait))
		return;

	struct request_span request;
	struct wait_span span = span_of(wait, duration_ns);

	span.is_stall = stalled;
	span.behind = blame_list_of(figures->requests, behind, behind_count);
	if (awaited) {
		request = request_span_of(figures->requests, awaited);
		span.awaited = &request;
	}
	if (stalled)
		add_stall(figures, wait->client, &span);
	if (is_observed(figures, wait))
		observer->wait(observer->context, &span);
}

static void add_display_wait(struct wait_figures *figures, const struct open_wait *wait,
			     int64_t duration_ns)
{
	remember(figures, wait, wait->outstanding_ns);
	ended_waits_add(&figures->ended, &(struct ended_wait){ .tid = wait->thread->tid,
							       .is_for_display = true,
							       .start_ns = wait->start_ns,
							       .end_ns = figures->clock->now });
	if (is_observed(figures, wait)) {
		struct wait_span span = span_of(wait, duration_ns);

		figures->observer->wait(figures->observer->context, &span);
	}
}

void wait_figures_add(struct wait_figures *figures, const struct open_wait *wait,
		      int64_t duration_ns, bool is_poll)
{
	if (is_poll)
		remember(figures, wait, 0);
	else if (wait->purpose == WAIT_FOR_GPU)
		add_gpu_wait(figures, wait, duration_ns);
	else
		add_display_wait(figures, wait, duration_ns);
}

/* A hang is the wait that a timeline must not leave out. */
void wait_figures_flush(const struct wait_figures *figures)
{
	const struct account_observer *observer = figures->observer;
	const struct list *head = &figures->waits->charged;

	for (struct list *link = head->next; link != head; link = link->next) {
		const struct open_wait *wait = CONTAINER_OF(link, struct open_wait, link);
		struct wait_span span = span_of(wait, figures->clock->now - wait->start_ns);

		span.is_open = true;
		if (is_observed(figures, wait))
			observer->wait(observer->context, &span);
	}
}

void wait_figures_fill_client(const struct wait_figures *figures, struct client *client,
			      size_t window, struct client_figures *row)
{
	const struct tally *tally = &client->tally[window];

	row->waits = tally->waits.count;
	row->wait_total_ns = tally->waits.total;
	row->blocked_ns = waits_blocked_ns(figures->waits, client, window, false);
	row->direct_blocked_ns = waits_blocked_ns(figures->waits, client, window, true);
	row->display_wait_ns = waits_display_ns(figures->waits, client, window);
	row->polls = tally->polls;
	row->stalls = tally->stalls;
	row->waits_discarded = tally->discarded;
	row->waits_open = (int64_t)client->open_wait_count;
	memcpy(row->wait_buckets, tally->wait_buckets, sizeof(row->wait_buckets));
	row->behind = blame_list_of(figures->requests, tally->behind, tally->behind_count);

	/* One short wait by the game itself must not turn 97% outstanding into 0% blocked. */
	row->only_helpers_wait = row->direct_blocked_ns < row->blocked_ns / 2;
	if (window == WINDOW_INTERVAL) {
		if (row->blocked_ns)
			client->only_helpers_wait = row->only_helpers_wait;
		row->only_helpers_wait = client->only_helpers_wait;
	}
}

static int longest_stall_first(const void *left, const void *right)
{
	const struct stall *a = left;
	const struct stall *b = right;

	if (a->duration_ns != b->duration_ns)
		return a->duration_ns > b->duration_ns ? -1 : 1;
	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void fill_ongoing_waits(const struct wait_figures *figures, struct snapshot *snapshot)
{
	const struct list *head = &figures->waits->charged;
	size_t capacity = 0;

	for (struct list *link = head->next;
	     link != head && snapshot->ongoing_wait_count < STALL_LIMIT; link = link->next) {
		const struct open_wait *wait = CONTAINER_OF(link, struct open_wait, link);
		struct ongoing_wait ongoing = {
			.so_far = { .client = wait->client->label,
				    .tid = wait->thread->tid,
				    .start_ns = wait->start_ns,
				    .duration_ns = figures->clock->now - wait->start_ns },
			.pid = wait->thread->process->pid,
			.key = wait->key,
			.layer = wait->layer,
		};

		if (ongoing.so_far.duration_ns < ONGOING_WAIT_MIN_NS || !wait->client->is_shown)
			continue;
		snprintf(ongoing.so_far.thread_name, NAME_SIZE, "%s", thread_name(wait->thread));
		snapshot->ongoing_waits =
			grow_array(snapshot->ongoing_waits, &capacity,
				   snapshot->ongoing_wait_count + 1, sizeof(ongoing));
		snapshot->ongoing_waits[snapshot->ongoing_wait_count++] = ongoing;
	}
}

void wait_figures_fill_stalls(const struct wait_figures *figures, size_t window,
			      struct snapshot *snapshot)
{
	const struct stalls *stalls = &figures->stalls[window];

	snapshot->stall_count = stalls->count;
	snapshot->stalls = allocate(stalls->count, sizeof(*snapshot->stalls));
	for (size_t i = 0; i < stalls->count; i++)
		snapshot->stalls[i] = stalls->items[i];
	qsort(snapshot->stalls, stalls->count, sizeof(*snapshot->stalls), longest_stall_first);
	snapshot->stall_threshold_ns = figures->stall_ns;
	fill_ongoing_waits(figures, snapshot);
}
