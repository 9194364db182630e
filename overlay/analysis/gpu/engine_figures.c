#include "engine_figures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void fill_engines(const struct requests *requests, size_t window, struct snapshot *snapshot)
{
	const struct clock *clock = requests->clock;

	snapshot->engine_count = requests->engines.count;
	snapshot->engines = allocate(snapshot->engine_count, sizeof(*snapshot->engines));
	for (size_t i = 0; i < snapshot->engine_count; i++) {
		const struct engine *engine = requests->engines.all[i];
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
			 readings_device_name(requests->readings, engine->identity->device));
		memcpy(figures->name, engine->identity->name, sizeof(figures->name));

		struct gpu_figures *gpu = gpu_called(snapshot, figures->device);

		if (has_busy_time)
			gpu->busy_ns = occupancy_busy_ns(&engine->first_of_device->device_load,
							 clock, window);
	}
	qsort(snapshot->engines, snapshot->engine_count, sizeof(*snapshot->engines),
	      by_device_and_name);
}

void engine_figures_fill(const struct requests *requests, size_t window, struct snapshot *snapshot)
{
	readings_fill(requests->readings, requests->clock, window, requests->engines.count,
		      snapshot);
	fill_engines(requests, window, snapshot);
}
