#include "client_figures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int descending(int64_t a, int64_t b)
{
	return (a < b) - (a > b);
}

static int most_blocked_thread_first(const void *left, const void *right)
{
	const struct thread_figures *a = left;
	const struct thread_figures *b = right;

	if (a->blocked_ns != b->blocked_ns)
		return descending(a->blocked_ns, b->blocked_ns);
	return a->requests != b->requests ? descending(a->requests, b->requests)
					  : descending(b->tid, a->tid);
}

static int most_used_engine_first(const void *left, const void *right)
{
	const struct client_engine_figures *a = left;
	const struct client_engine_figures *b = right;

	if (a->requests != b->requests)
		return descending(a->requests, b->requests);
	if (a->busy_share != b->busy_share)
		return descending(a->busy_share, b->busy_share);

	int by_device = strcmp(a->device, b->device);

	return by_device ? by_device : strcmp(a->name, b->name);
}

static void fill_threads(const struct clock *clock, struct client *client, size_t window,
			 const struct snapshot *snapshot, struct client_figures *figures)
{
	for (struct list *link = client->open_waits.next; link != &client->open_waits;
	     link = link->next) {
		const struct open_wait *wait = CONTAINER_OF(link, struct open_wait, client_link);

		if (wait->is_charged)
			wait->row->open_ns = add_saturating(
				wait->row->open_ns, clock_since(clock, window, wait->seen_at_ns));
	}
	figures->threads = allocate(client->thread_count, sizeof(*figures->threads));
	for (size_t i = 0; i < client->thread_count; i++) {
		struct thread_row *row = client->threads[i];
		const struct thread_tally *tally = &row->tally[window];
		struct thread_figures thread = {
			.tid = row->tid,
			.is_helper = row->is_helper,
			.requests = snapshot->requests_measured ? tally->requests : NOT_MEASURED,
			.waits = tally->waits,
			.wait_total_ns = tally->wait_total_ns,
			.wait_max_ns = tally->waits ? tally->wait_max_ns : NOT_MEASURED,
			.blocked_ns = min_i64(add_saturating(tally->blocked_ns, row->open_ns),
					      snapshot->duration_ns),
		};

		row->open_ns = 0;
		if (!tally->requests && !tally->waits && !thread.blocked_ns)
			continue;
		if (!snapshot->waits_measured)
			thread.waits = thread.wait_total_ns = thread.blocked_ns = NOT_MEASURED;
		memcpy(thread.name, row->name, sizeof(thread.name));
		figures->threads[figures->thread_count++] = thread;
	}
	qsort(figures->threads, figures->thread_count, sizeof(*figures->threads),
	      most_blocked_thread_first);
}

static struct client_engine_figures *append_engine(struct client_figures *figures,
						   const char *device, const char *name)
{
	struct client_engine_figures *engine = &figures->engines[figures->engine_count++];

	snprintf(engine->device, sizeof(engine->device), "%s", device);
	snprintf(engine->name, sizeof(engine->name), "%s", name);
	engine->requests = engine->busy_ns = engine->busy_share = NOT_MEASURED;
	return engine;
}

/*
 * fdinfo sums a family of engines: it joins the row of the same name, or the family's only one.
 * NULL where traced running time stands for it, since amdgpu's fdinfo also counts queued jobs.
 */
static struct client_engine_figures *row_for_usage(const struct client *client,
						   struct client_figures *figures,
						   const struct engine_usage *usage)
{
	struct client_engine_figures *namesake = NULL, *relative = NULL;
	size_t relatives = 0;

	for (size_t i = 0; i < client->engine_count; i++) {
		struct client_engine_figures *row = &figures->engines[i];
		bool is_namesake = strcmp(row->name, usage->name) == 0;

		if (strcmp(row->device, usage->device) != 0 ||
		    (!is_namesake && strcmp(client->engines[i].engine->family, usage->name) != 0))
			continue;
		if (row->busy_ns != NOT_MEASURED)
			return NULL;
		namesake = is_namesake ? row : namesake;
		relative = row;
		relatives++;
	}
	if (namesake)
		return namesake;
	return relatives == 1 ? relative : append_engine(figures, usage->device, usage->name);
}

/* Only on the scheduler's rings. On i915, fdinfo is exact and the events are not. */
static int64_t running_ns(const struct requests *requests, const struct client *client,
			  const struct engine_requests *own, size_t window)
{
	const struct engine *engine = requests->engines.by_index[own->engine->index];
	const struct request *holder = engine_holder(engine);

	if (!engine_shows_holder(engine) || engine->has_ready)
		return NOT_MEASURED;
	if (holder && client_if_kept(holder->owner.client) == client)
		return own->running_ns[window] +
		       clock_since(requests->clock, window, engine->held_since_ns);
	return own->running_ns[window];
}

static void fill_engines(const struct requests *requests, const struct client *client,
			 size_t window, int64_t duration_ns, struct client_figures *figures)
{
	figures->engines =
		allocate(client->engine_count + client->usage_count, sizeof(*figures->engines));
	for (size_t i = 0; i < client->engine_count; i++) {
		const struct engine_identity *engine = client->engines[i].engine;
		struct client_engine_figures *row = append_engine(
			figures, readings_device_name(requests->readings, engine->device),
			engine->name);

		row->requests = client->engines[i].count[window];
		if (!client->is_folded && duration_ns)
			row->busy_ns = running_ns(requests, client, &client->engines[i], window);
		row->busy_share = share_of(row->busy_ns, duration_ns);
		figures->busy_share = max_i64(figures->busy_share, row->busy_share);
	}
	for (size_t i = 0; i < client->usage_count; i++) {
		const struct engine_usage *usage = &client->usage[i];
		bool was_read = usage->offered_ns[window] > 0;

		if (!was_read && (window == WINDOW_TOTAL ||
				  requests->clock->now - usage->read_at_ns > STALE_USAGE_NS))
			continue;

		struct client_engine_figures *row = row_for_usage(client, figures, usage);

		if (!row)
			continue;
		row->busy_ns = was_read ? usage->busy_ns[window] : NOT_MEASURED;
		row->busy_share = was_read ? share_of(row->busy_ns, usage->offered_ns[window])
					   : usage->last_share;
		figures->busy_share = max_i64(figures->busy_share, row->busy_share);
	}
	qsort(figures->engines, figures->engine_count, sizeof(*figures->engines),
	      most_used_engine_first);
}

static int64_t frame_low(const struct client *client, size_t window, int one_in)
{
	const struct lengths *frames = &client->tally[window].frames;

	return window == WINDOW_INTERVAL && frames->count
		       ? history_frame_low(client->history, (size_t)one_in)
		       : lengths_mean_of_longest(frames, one_in);
}

static uint32_t main_frame_source(const struct tally *tally)
{
	uint32_t main_source = 0;

	for (uint32_t source = 1; source < ARRAY_LENGTH(tally->frames_by_source); source++) {
		if (tally->frames_by_source[source] > tally->frames_by_source[main_source])
			main_source = source;
	}
	return main_source;
}

static void fill_frames(const struct clients *clients, const struct client *client, size_t window,
			struct client_figures *figures)
{
	const struct lengths *frames = &client->tally[window].frames;
	/* A watched window that stops presenting has no frames; any other is simply not seen. */
	bool is_watched = client->tally[WINDOW_TOTAL].frames.count && !client->has_exited &&
			  client->label.pid == clients->focus_pid;

	figures->frames = frames->count || is_watched ? frames->count : NOT_MEASURED;
	figures->frame_mean_ns = mean_of(frames->total, frames->count);
	figures->frame_p50_ns = lengths_percentile(frames, 50);
	figures->frame_p99_ns = lengths_percentile(frames, 99);
	figures->frame_max_ns = frames->count ? frames->max : NOT_MEASURED;
	figures->frame_low_ns = frame_low(client, window, 100);
	figures->frame_tenth_low_ns = frame_low(client, window, 1000);
	figures->frame_source = main_frame_source(&client->tally[window]);
}

static int64_t memory_of(const struct clock *clock, const struct client *client, size_t window)
{
	if (window == WINDOW_TOTAL)
		return client->memory_peak_bytes;
	if (client->has_exited || (client->memory_read_at_ns < clock->window_start[window] &&
				   clock->now - client->memory_read_at_ns > STALE_USAGE_NS))
		return NOT_MEASURED;
	return client->memory_bytes;
}

static int64_t since_all_cpus(int64_t figure, int64_t before, size_t window)
{
	return figure < 0 || window != WINDOW_TOTAL ? figure : max_i64(figure - before, 0);
}

struct client_figures client_figures_of(const struct wait_figures *waits, struct client *client,
					size_t window, const struct snapshot *snapshot)
{
	const struct tally *tally = &client->tally[window];
	struct client_figures figures = {
		.label = client->label,
		.tid = client->tid,
		.is_kernel_thread = (client->flags & CLIENT_KERNEL_THREAD) != 0,
		.has_exited = client->has_exited,
		.has_focus = client->label.pid == waits->requests->clients->focus_pid,
		.is_folded = client->is_folded,
		.requests = snapshot->requests_measured ? tally->requests : NOT_MEASURED,
		.queued_mean_ns = mean_of(tally->queued.total, tally->queued.count),
		.running_mean_ns = mean_of(tally->running.total, tally->running.count),
		.waits = NOT_MEASURED,
		.wait_total_ns = NOT_MEASURED,
		.blocked_ns = NOT_MEASURED,
		.direct_blocked_ns = NOT_MEASURED,
		.wait_min_ns = tally->waits.count ? tally->waits.min : NOT_MEASURED,
		.wait_mean_ns = mean_of(tally->waits.total, tally->waits.count),
		.wait_p50_ns = lengths_percentile(&tally->waits, 50),
		.wait_p99_ns = lengths_percentile(&tally->waits, 99),
		.wait_max_ns = tally->waits.count ? tally->waits.max : NOT_MEASURED,
		.waits_discarded = tally->discarded ? tally->discarded : NOT_MEASURED,
		.waits_open =
			client->open_wait_count ? (int64_t)client->open_wait_count : NOT_MEASURED,
		.display_wait_ns = NOT_MEASURED,
		.polls = NOT_MEASURED,
		.stalls = NOT_MEASURED,
		.busy_share = NOT_MEASURED,
		.memory_bytes = memory_of(waits->clock, client, window),
	};

	if (snapshot->waits_measured)
		wait_figures_fill_client(waits, client, window, &figures);
	fill_frames(waits->requests->clients, client, window, &figures);
	fill_engines(waits->requests, client, window, snapshot->rate_duration_ns, &figures);
	fill_threads(waits->clock, client, window, snapshot, &figures);
	figures.for_rates.requests =
		since_all_cpus(figures.requests, client->before_all_cpus.requests, window);
	figures.for_rates.waits =
		since_all_cpus(figures.waits, client->before_all_cpus.waits, window);
	figures.for_rates.blocked_ns =
		since_all_cpus(figures.blocked_ns, client->before_all_cpus.blocked_ns, window);
	return figures;
}
