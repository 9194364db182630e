/* What a good wait adds to the statistics: its length, its blame, and perhaps a stall. */
#include "state.h"

#include <stdio.h>

enum { FEWEST_WAITS_TO_JUDGE = 3 };

#define PEAK_SPAN_NS (100 * NS_PER_MS)

const int64_t wait_bucket_limits_ns[WAIT_BUCKET_COUNT] = {
	100 * NS_PER_US, 1 * NS_PER_MS,  2 * NS_PER_MS,   4 * NS_PER_MS, 8 * NS_PER_MS,
	16 * NS_PER_MS,  32 * NS_PER_MS, 100 * NS_PER_MS, NS_PER_S,      INT64_MAX,
};

/*
 * "At least twice the median" needs no sorting: count the recent waits above half of this one. A
 * helper waits for each of a frame's submissions, most of them tiny, so its one long wait a frame
 * is normal: it must also double the longest wait of the last few frames.
 */
static bool is_stall(const struct account *account, const struct thread *thread,
		     int64_t duration_ns)
{
	const struct recent_waits *recent = &thread->recent;
	size_t known = recent->count < RECENT_WAITS ? recent->count : RECENT_WAITS;
	size_t comparable = 0;

	if (duration_ns < account->options.stall_ns || known < FEWEST_WAITS_TO_JUDGE)
		return false;
	if (thread->is_helper &&
	    duration_ns / 2 < max_i64(recent->peak_ns, recent->earlier_peak_ns))
		return false;
	for (size_t i = 0; i < known; i++)
		comparable += recent->lengths_us[i] * NS_PER_US * 2 > duration_ns;
	return comparable * 2 < known;
}

static void remember(struct recent_waits *recent, int64_t now, int64_t duration_ns)
{
	if (!recent->count || now - recent->peak_since_ns >= PEAK_SPAN_NS) {
		/* Until a whole span has been seen, any length may be the normal one. */
		recent->earlier_peak_ns = recent->count ? recent->peak_ns : INT64_MAX;
		recent->peak_ns = 0;
		recent->peak_since_ns = now;
	}
	recent->peak_ns = max_i64(recent->peak_ns, duration_ns);
	recent->lengths_us[recent->count++ % RECENT_WAITS] =
		(uint32_t)min_i64(duration_ns / NS_PER_US, UINT32_MAX);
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

static void add_stall(struct account *account, struct client *client, const struct wait_span *span)
{
	if (!client->latest_stall)
		client->latest_stall = allocate(1, sizeof(*client->latest_stall));

	struct stall *stall = client->latest_stall;

	*stall = (struct stall){ .client = span->client,
				 .tid = span->tid,
				 .start_ns = span->start_ns,
				 .duration_ns = span->duration_ns,
				 .behind = span->behind };
	if (span->awaited) {
		snprintf(stall->device, sizeof(stall->device), "%s", span->awaited->device);
		snprintf(stall->engine, sizeof(stall->engine), "%s", span->awaited->engine);
	}
	for (size_t window = 0; window < account->clock.windows; window++) {
		client->tally[window].stalls++;
		if (client->is_shown)
			keep_if_among_longest(&account->stalls[window], stall);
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

static struct wait_span span_of(const struct thread *thread, int64_t duration_ns)
{
	return (struct wait_span){ .client = thread->wait.client->label,
				   .tid = thread->tid,
				   .thread_name =
					   thread->name[0] ? thread->name : thread->process->name,
				   .is_helper = thread->wait.is_helper,
				   .start_ns = thread->wait.start_ns,
				   .duration_ns = duration_ns };
}

static bool is_observed(const struct account *account, const struct open_wait *wait)
{
	return account->options.observer.wait && wait->client->is_shown &&
	       !account->is_before_range;
}

void wait_figures_add(struct account *account, struct thread *thread, int64_t duration_ns)
{
	const struct open_wait *wait = &thread->wait;
	const struct account_observer *observer = &account->options.observer;
	const struct request *awaited = blame_awaited(account, thread);
	struct blame_tally behind[BLAME_LIMIT];
	size_t behind_count = awaited ? blame_find(account, thread, awaited, behind) : 0;
	bool stalled = is_stall(account, thread, duration_ns);

	add_length(&account->clock, wait, duration_ns);
	remember(&thread->recent, account->clock.now, duration_ns);
	for (size_t i = 0; i < behind_count; i++) {
		for (size_t window = 0; window < account->clock.windows; window++)
			tally_add_blame(&wait->client->tally[window], &behind[i]);
	}
	if (!stalled && !is_observed(account, wait))
		return;

	struct request_span request;
	struct wait_span span = span_of(thread, duration_ns);

	span.is_stall = stalled;
	span.behind = blame_list_of(account, behind, behind_count);
	if (awaited) {
		request = request_span_of(account, awaited);
		span.awaited = &request;
	}
	if (stalled)
		add_stall(account, wait->client, &span);
	if (is_observed(account, wait))
		observer->wait(observer->context, &span);
}

/* A hang is the wait that a timeline must not leave out. */
void wait_figures_flush(struct account *account)
{
	const struct account_observer *observer = &account->options.observer;
	struct list *head = &account->waits.charged;

	for (struct list *link = head->next; link != head; link = link->next) {
		const struct thread *thread = CONTAINER_OF(link, struct thread, wait.link);
		struct wait_span span = span_of(thread, account->clock.now - thread->wait.start_ns);

		span.is_open = true;
		if (is_observed(account, &thread->wait))
			observer->wait(observer->context, &span);
	}
}
