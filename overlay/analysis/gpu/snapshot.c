/* Copies one window of the accounts into a snapshot. */
#include "state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_figures(const struct client *client, size_t window)
{
	const struct tally *tally = &client->tally[window];

	return tally->requests || tally->waits.count || tally->discarded || tally->polls ||
	       tally->frames.count || client->open_wait_count || client->usage_count ||
	       client->memory_read_at_ns != NOT_MEASURED;
}

static size_t list_clients(const struct clients *clients, size_t window, struct client **listed)
{
	struct client *client;
	size_t count = 0;

	if (window == WINDOW_TOTAL) {
		for (size_t cursor = 0; (client = clients_next(clients, &cursor));) {
			if (client->is_shown && has_figures(client, window))
				listed[count++] = client;
		}
		return count;
	}
	for (struct list *link = clients->recent.next; link != &clients->recent;
	     link = link->next) {
		client = CONTAINER_OF(link, struct client, live_link);
		if (client->is_shown)
			listed[count++] = client;
	}
	return count;
}

static void fill_clients(struct account *account, size_t window, struct snapshot *snapshot)
{
	struct client **listed =
		reallocate(NULL, account->clients.pool.count, sizeof(struct client *));

	snapshot->client_count = list_clients(&account->clients, window, listed);

	struct client_figures *figures = allocate(snapshot->client_count, sizeof(*figures));

	for (size_t i = 0; i < snapshot->client_count; i++)
		figures[i] = client_figures_of(account, listed[i], window, snapshot);
	ranking_order(account, window, listed, figures, snapshot);
	free(figures);
	free(listed);
}

static int longest_stall_first(const void *left, const void *right)
{
	const struct stall *a = left;
	const struct stall *b = right;

	if (a->duration_ns != b->duration_ns)
		return a->duration_ns > b->duration_ns ? -1 : 1;
	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void fill_stalls(const struct stalls *stalls, struct snapshot *snapshot)
{
	snapshot->stall_count = stalls->count;
	snapshot->stalls = allocate(stalls->count, sizeof(*snapshot->stalls));
	for (size_t i = 0; i < stalls->count; i++)
		snapshot->stalls[i] = stalls->items[i];
	qsort(snapshot->stalls, stalls->count, sizeof(*snapshot->stalls), longest_stall_first);
}

static int by_device_and_name(const void *left, const void *right)
{
	const struct engine_figures *a = left;
	const struct engine_figures *b = right;
	int by_device = strcmp(a->device, b->device);

	return by_device ? by_device : strcmp(a->name, b->name);
}

static struct gpu_figures *gpu_called(struct snapshot *snapshot, const char *device)
{
	for (size_t i = 0; i < snapshot->gpu_count; i++) {
		if (strcmp(snapshot->gpus[i].device, device) == 0)
			return &snapshot->gpus[i];
	}

	struct gpu_figures *gpu = &snapshot->gpus[snapshot->gpu_count++];

	snprintf(gpu->device, sizeof(gpu->device), "%s", device);
	gpu->busy_ns = NOT_MEASURED;
	return gpu;
}

static int64_t mean_if(bool is_known, struct mean mean)
{
	return is_known ? mean_of(mean.total, mean.count) : NOT_MEASURED;
}

static void fill_engines(const struct account *account, size_t window, struct snapshot *snapshot)
{
	const struct clock *clock = &account->clock;

	snapshot->engine_count = account->engines.count;
	snapshot->engines = allocate(snapshot->engine_count, sizeof(*snapshot->engines));
	for (size_t i = 0; i < snapshot->engine_count; i++) {
		const struct engine *engine = account->engines.all[i];
		const struct engine_tally *tally = &engine->tally[window];
		struct engine_figures *figures = &snapshot->engines[i];
		bool is_timed = engine_shows_holder(engine);
		bool has_busy_time =
			is_timed && (snapshot->rate_duration_ns || !snapshot->duration_ns);

		*figures = (struct engine_figures){
			.requests = snapshot->requests_measured ? tally->requests : NOT_MEASURED,
			.busy_ns = has_busy_time ? occupancy_busy_ns(&engine->load, clock, window)
						 : NOT_MEASURED,
			.run_mean_ns = mean_if(is_timed, tally->run),
			.queued_mean_ns = mean_if(is_timed, tally->queued),
			.submit_delay_mean_ns = mean_if(true, tally->delays[DELAY_SUBMIT]),
			.execute_delay_mean_ns = mean_if(true, tally->delays[DELAY_EXECUTE]),
			.complete_delay_mean_ns = mean_if(true, tally->delays[DELAY_COMPLETE]),
		};
		snprintf(figures->device, sizeof(figures->device), "%s",
			 readings_device_name(&account->readings, engine->identity->device));
		memcpy(figures->name, engine->identity->name, sizeof(figures->name));

		struct gpu_figures *gpu = gpu_called(snapshot, figures->device);

		if (has_busy_time)
			gpu->busy_ns = occupancy_busy_ns(&engine->device_keeper->device_load, clock,
							 window);
	}
	qsort(snapshot->engines, snapshot->engine_count, sizeof(*snapshot->engines),
	      by_device_and_name);
}

/* In tenths of full load, so that two idle GPUs do not swap places at every refresh. */
static int64_t prominence_of(const struct snapshot *snapshot, const struct gpu_figures *gpu)
{
	const struct client_figures *headline = snapshot->headline;
	bool is_headlines = headline && headline->engine_count &&
			    strcmp(headline->engines[0].device, gpu->device) == 0;
	int64_t load = gpu_load_of(snapshot, gpu);

	for (size_t i = 0; i < snapshot->client_count; i++) {
		for (size_t e = 0; e < snapshot->clients[i].engine_count; e++) {
			const struct client_engine_figures *engine =
				&snapshot->clients[i].engines[e];

			if (strcmp(engine->device, gpu->device) == 0)
				load = max_i64(load, engine->busy_share);
		}
	}
	return max_i64(load, 0) / (SHARE_WHOLE / 10) * 4 + (is_headlines ? 2 : 0) + !gpu->is_asleep;
}

static void lead_with_busiest_gpu(const struct readings *readings, struct snapshot *snapshot)
{
	size_t leader = 0;
	int64_t best = -1;

	for (size_t i = 0; i < snapshot->gpu_count && snapshot->gpu_count > 1; i++) {
		int64_t prominence = i < readings->gpu_count && readings->gpus[i].is_chosen
					     ? INT64_MAX
					     : prominence_of(snapshot, &snapshot->gpus[i]);

		if (prominence > best) {
			best = prominence;
			leader = i;
		}
	}
	if (leader) {
		struct gpu_figures first = snapshot->gpus[leader];

		memmove(snapshot->gpus + 1, snapshot->gpus, leader * sizeof(first));
		snapshot->gpus[0] = first;
	}
}

struct snapshot *snapshot_of(struct account *account, size_t window)
{
	const struct clock *clock = &account->clock;
	const struct counters *now = &account->counters;
	const struct counters *then = &account->counters_at[window];
	struct snapshot *snapshot = allocate(1, sizeof(*snapshot));

	*snapshot = (struct snapshot){
		.start_ns = clock->window_start[window],
		.duration_ns = clock_since(clock, window, 0),
		.rate_duration_ns = clock_since(clock, window,
						window == WINDOW_TOTAL ? account->all_cpus_ns : 0),
		.run_start_ns = clock->run_start,
		.history_end_ns = history_end(clock),
		.events = now->events - then->events,
		.lost_events = now->lost - then->lost,
		.late_events = now->late - then->late,
		.run_lost_events = now->lost,
		.is_demo = account->is_demo,
		.requests_measured = (account->enabled & ENABLED_REQUESTS) != 0,
		.waits_measured = (account->enabled & ~(uint32_t)ENABLED_REQUESTS) != 0,
	};
	memcpy(snapshot->kernel, account->kernel, sizeof(snapshot->kernel));
	fill_clients(account, window, snapshot);
	fill_stalls(&account->stalls[window], snapshot);
	readings_fill(&account->readings, clock, window, account->engines.count, snapshot);
	fill_engines(account, window, snapshot);
	lead_with_busiest_gpu(&account->readings, snapshot);
	refresh_fill(&account->refresh, clock, window, snapshot);
	caveats_add(account, snapshot);
	return snapshot;
}

void snapshot_destroy(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	for (size_t i = 0; i < snapshot->client_count; i++) {
		free(snapshot->clients[i].engines);
		free(snapshot->clients[i].threads);
		free(snapshot->clients[i].history);
	}
	for (size_t i = 0; i < snapshot->gpu_count; i++)
		free(snapshot->gpus[i].gauges);
	free(snapshot->clients);
	free(snapshot->stalls);
	free(snapshot->engines);
	free(snapshot->gpus);
	free(snapshot->machine_gauges);
	free(snapshot->displays);
	free(snapshot->oa.contexts);
	free(snapshot->notes);
	free(snapshot);
}

const struct gauge_figures *snapshot_gauge(const struct gauge_figures *gauges, size_t count,
					   enum gauge_kind kind, const char *engine)
{
	for (size_t i = 0; i < count; i++) {
		if (gauges[i].kind == kind && strcmp(gauges[i].engine, engine) == 0)
			return &gauges[i];
	}
	return NULL;
}
