/*
 * Load is the busy share of a GPU's graphics and compute engines. Its sources differ in meaning:
 *
 *     traced running time   exact, but only for jobs that pass the kernel's scheduler
 *     PMU, NVML             exact, for all work
 *     fdinfo                only the processes that we may see. amdgpu's also counts the time
 *                           that a job queues on the ring, so there it is an upper bound.
 *     gpu_busy_percent      amdgpu's sample of all work, ROCm and user queues included.
 *                           On some APUs it is stuck.
 *
 * All but amdgpu's fdinfo can only miss work, so the highest of them counts. amdgpu's fdinfo is
 * the last resort, and a check on gpu_busy_percent.
 */
#include "load.h"

#include "../clients.h"
#include "common/attribute.h"

#include <string.h>

enum {
	PERCENT = SHARE_WHOLE / 100,
	/* gpu_busy_percent is sampled, so it may lie this far above what the clients did. */
	SAMPLING_ERROR = 15 * PERCENT,
	LEAST_RENDERING_SHARE = PERCENT / 10,
};

/* Each is a share, or NOT_MEASURED. */
struct sources {
	int64_t traced, counted; /* of the busiest engine: by its requests, and by its gauge */
	int64_t whole;           /* a gauge of the GPU as a whole */
	int64_t explained;       /* an upper bound on all the work that has an owner */
	const struct gauge_figures *counter; /* the gauge behind `counted` */
};

static bool engine_runs_shaders(const char *name)
{
	/* Copies, video, page tables and the drivers' own work. */
	static const char *const others[] = {
		"copy",      "bcs",     "dma",  "sdma", "page", "tfu",      "v3d_tfu",
		"video",     "vcs",     "vecs", "dec",  "enc",  "jpeg",     "vpe",
		"uvd",       "vce",     "vcn",  "gsc",  "cpu",  "v3d_cpu",  "cache_",
		"v3d_cache", "vm-bind", "npu",  "kiq",  "mes",  "internal",
	};

	for (size_t i = 0; i < ARRAY_LENGTH(others); i++) {
		if (has_prefix(name, others[i]))
			return false;
	}
	return true;
}

static bool is_amdgpu(const struct gpu_figures *gpu)
{
	return strcmp(gpu->driver, "amdgpu") == 0;
}

static bool is_shader_engine_of(const struct gpu_figures *gpu, const char *device, const char *name)
{
	return strcmp(device, gpu->device) == 0 && engine_runs_shaders(name);
}

static bool is_shader_gauge(const struct gauge_figures *gauge)
{
	return gauge->kind == GAUGE_BUSY && gauge->engine[0] && engine_runs_shaders(gauge->engine);
}

static int64_t share_in(const struct gauge_figures *gauge)
{
	return min_i64(max_i64(gauge->value, 0), SHARE_WHOLE);
}

static int64_t add_share(int64_t sum, int64_t share)
{
	return share < 0 ? sum : min_i64(max_i64(sum, 0) + share, SHARE_WHOLE);
}

/* Of its busiest graphics or compute engine there. */
static int64_t client_share_of_gpu(const struct client_figures *client,
				   const struct gpu_figures *gpu)
{
	int64_t share = NOT_MEASURED;

	for (size_t i = 0; i < client->engine_count; i++) {
		const struct client_engine_figures *engine = &client->engines[i];

		if (is_shader_engine_of(gpu, engine->device, engine->name))
			share = max_i64(share, engine->busy_share);
	}
	return share;
}

static struct gauge_figures *whole_gauge(struct gpu_figures *gpu)
{
	const struct gauge_figures *gauge =
		snapshot_gauge(gpu->gauges, gpu->gauge_count, GAUGE_BUSY, "");

	return gauge ? &gpu->gauges[gauge - gpu->gauges] : NULL;
}

static struct sources sources_of(const struct snapshot *snapshot, struct gpu_figures *gpu)
{
	struct sources found = { NOT_MEASURED, NOT_MEASURED, NOT_MEASURED, NOT_MEASURED, NULL };
	const struct gauge_figures *whole = whole_gauge(gpu);
	int64_t traced_sum = NOT_MEASURED, counted_sum = NOT_MEASURED, client_sum = NOT_MEASURED;
	bool has_other_engines = false;

	for (size_t i = 0; i < snapshot->engine_count; i++) {
		const struct engine_figures *engine = &snapshot->engines[i];
		int64_t share = share_of(engine->busy_ns, snapshot->rate_duration_ns);

		if (is_shader_engine_of(gpu, engine->device, engine->name)) {
			found.traced = max_i64(found.traced, share);
			traced_sum = add_share(traced_sum, share);
		}
	}
	for (size_t i = 0; i < gpu->gauge_count; i++) {
		const struct gauge_figures *gauge = &gpu->gauges[i];

		has_other_engines |=
			gauge->kind == GAUGE_BUSY && !engine_runs_shaders(gauge->engine);
		if (!is_shader_gauge(gauge))
			continue;
		counted_sum = add_share(counted_sum, share_in(gauge));
		if (share_in(gauge) > found.counted) {
			found.counted = share_in(gauge);
			found.counter = gauge;
		}
	}
	for (size_t i = 0; i < snapshot->client_count; i++)
		client_sum = add_share(client_sum, client_share_of_gpu(&snapshot->clients[i], gpu));
	if (found.counted == NOT_MEASURED && found.traced == NOT_MEASURED)
		found.counted = client_sum;
	/* Elsewhere, earlier releases recorded the busiest engine under this name, video included.
	 */
	if (whole && (is_amdgpu(gpu) || !has_other_engines))
		found.whole = share_in(whole);
	found.explained =
		traced_sum != NOT_MEASURED ? traced_sum : max_i64(counted_sum, client_sum);
	return found;
}

static void choose_load(struct gpu_figures *gpu, const struct sources *found)
{
	gpu->load = max_i64(found->traced, found->whole);
	if (!is_amdgpu(gpu)) {
		gpu->load = max_i64(gpu->load, found->counted);
	} else if (gpu->load == NOT_MEASURED && found->counted != NOT_MEASURED) {
		gpu->load = found->counted;
		gpu->load_doubt = LOAD_COUNTS_QUEUES;
	} else if (found->explained != NOT_MEASURED &&
		   found->whole > found->explained + SAMPLING_ERROR) {
		gpu->load_doubt = LOAD_UNEXPLAINED;
	}
}

static int64_t busiest_shader_engine(const struct client_figures *client)
{
	int64_t share = NOT_MEASURED;

	for (size_t i = 0; i < client->engine_count; i++) {
		const struct client_engine_figures *engine = &client->engines[i];

		share = max_i64(share, engine_runs_shaders(engine->name)
					       ? engine->busy_share
					       : min_i64(engine->busy_share, 0));
	}
	return share;
}

/* No engine and no client was busier than the GPU: the excess is time in amdgpu's queue. */
static void leave_out_queued_time(struct snapshot *snapshot, struct gpu_figures *gpu,
				  const struct gauge_figures *whole)
{
	for (size_t i = 0; i < gpu->gauge_count; i++) {
		struct gauge_figures *gauge = &gpu->gauges[i];

		if (!is_shader_gauge(gauge))
			continue;
		gauge->value = min_i64(gauge->value, gpu->load);
		gauge->min = min_i64(gauge->min, whole->min);
		gauge->max = min_i64(gauge->max, whole->max);
		for (size_t back = 1; back <= gauge->point_count && back <= whole->point_count;
		     back++) {
			int64_t *value = &gauge->points[gauge->point_count - back].value;

			*value = min_i64(*value, whole->points[whole->point_count - back].value);
		}
	}
	for (size_t i = 0; i < snapshot->client_count; i++) {
		for (size_t e = 0; e < snapshot->clients[i].engine_count; e++) {
			struct client_engine_figures *engine = &snapshot->clients[i].engines[e];

			if (is_shader_engine_of(gpu, engine->device, engine->name))
				engine->busy_share = min_i64(engine->busy_share, gpu->load);
		}
	}
}

static struct load_graph *graph_of(struct loads *loads, const struct gpu_figures *gpu)
{
	for (size_t i = 0; i < loads->graph_count; i++) {
		if (strcmp(loads->graphs[i].device, gpu->device) == 0)
			return &loads->graphs[i];
	}
	if (loads->graph_count == GPU_LIMIT)
		return NULL;
	memcpy(loads->graphs[loads->graph_count].device, gpu->device, LABEL_SIZE);
	return &loads->graphs[loads->graph_count++];
}

static void extend_graph(struct load_graph *graph, int64_t time_ns, struct gauge_figures *gauge)
{
	if (!graph)
		return;
	if (graph->count == GAUGE_POINT_LIMIT)
		memmove(graph->points, graph->points + 1, --graph->count * sizeof(*graph->points));
	graph->points[graph->count++] = (struct gauge_point){ time_ns, gauge->value };
	memcpy(gauge->points, graph->points, sizeof(graph->points));
	gauge->point_count = graph->count;
}

/* The views read the load as the busy gauge of the whole GPU. Returns that, or NULL. */
static struct gauge_figures *put_load_gauge(struct gpu_figures *gpu, const struct sources *found)
{
	struct gauge_figures *whole = whole_gauge(gpu);
	struct gauge_figures load = { .readings = 1, .min = gpu->load, .max = gpu->load };

	if (gpu->load == NOT_MEASURED) {
		if (whole)
			*whole = gpu->gauges[--gpu->gauge_count];
		return NULL;
	}
	if (gpu->load == found->whole)
		load = *whole;
	else if (gpu->load == found->counted && found->counter)
		load = *found->counter;
	load.kind = GAUGE_BUSY;
	load.engine[0] = '\0';
	load.value = gpu->load;
	if (!whole) {
		gpu->gauges = reallocate(gpu->gauges, gpu->gauge_count + 1, sizeof(load));
		whole = &gpu->gauges[gpu->gauge_count++];
	}
	*whole = load;
	return whole;
}

/* How well a client's figures say that it renders on a GPU. */
enum evidence { KNOWN_IDLE, NOT_RULED_OUT, HAS_CONTEXT, RENDERS };

static bool is_seen_on(const struct client_figures *client, const struct gpu_figures *gpu)
{
	for (size_t i = 0; i < client->engine_count; i++) {
		if (strcmp(client->engines[i].device, gpu->device) == 0)
			return true;
	}
	return false;
}

static int64_t shader_requests(const struct client_figures *client, const struct gpu_figures *gpu)
{
	int64_t requests = 0;

	for (size_t i = 0; i < client->engine_count; i++) {
		const struct client_engine_figures *engine = &client->engines[i];

		if (is_shader_engine_of(gpu, engine->device, engine->name))
			requests += max_i64(engine->requests, 0);
	}
	return requests;
}

/* Programs open every GPU to list them, so an open DRM file is no evidence. NVML lists contexts. */
static enum evidence evidence_for(const struct snapshot *snapshot, const struct gpu_figures *gpu)
{
	const struct client_figures *game = snapshot->headline;
	int64_t share = client_share_of_gpu(game, gpu), requests = shader_requests(game, gpu);

	if (share >= LEAST_RENDERING_SHARE || (requests && requests * 2 >= game->frames))
		return RENDERS;
	if (is_seen_on(game, gpu) && strcmp(gpu->driver, "nvidia") == 0)
		return HAS_CONTEXT;
	if (share > 0 || requests)
		return NOT_RULED_OUT;
	/* Where any client's work shows, the game's would too. */
	for (size_t i = 0; i < snapshot->client_count; i++) {
		if (is_seen_on(&snapshot->clients[i], gpu))
			return KNOWN_IDLE;
	}
	return gpu->is_asleep ? KNOWN_IDLE : NOT_RULED_OUT;
}

/* Events that name no device make up a GPU of their own, which may be any of the real ones. */
static bool is_used_more(const struct client_figures *game, const struct gpu_figures *a,
			 const struct gpu_figures *b)
{
	if (!a->device[0] != !b->device[0])
		return a->device[0] != '\0';
	if (client_share_of_gpu(game, a) != client_share_of_gpu(game, b))
		return client_share_of_gpu(game, a) > client_share_of_gpu(game, b);
	return shader_requests(game, a) > shader_requests(game, b);
}

static const struct gpu_figures *find_headline_gpu(struct loads *loads, size_t window,
						   const struct snapshot *snapshot)
{
	const struct client_figures *game = snapshot->headline;
	const struct gpu_figures *best = NULL, *last = NULL;
	enum evidence strongest = KNOWN_IDLE;
	size_t equals = 0;

	for (size_t i = 0; i < snapshot->gpu_count; i++) {
		const struct gpu_figures *gpu = &snapshot->gpus[i];
		enum evidence evidence = evidence_for(snapshot, gpu);

		if (loads->client_id == game->label.id && strcmp(loads->device, gpu->device) == 0)
			last = gpu;
		if (evidence > strongest) {
			strongest = evidence;
			best = gpu;
			equals = 1;
		} else if (best && evidence == strongest) {
			best = is_used_more(game, gpu, best) ? gpu : best;
			equals++;
		}
	}
	if (!best || strongest != RENDERS)
		return last ? last : equals == 1 ? best : NULL;
	if (window == WINDOW_INTERVAL) {
		loads->client_id = game->label.id;
		memcpy(loads->device, best->device, LABEL_SIZE);
	}
	return best;
}

/* Load counts in tenths, so that two idle GPUs do not swap places at every refresh. */
static int64_t prominence_of(const struct snapshot *snapshot, const struct gpu_figures *gpu)
{
	if (gpu->is_chosen)
		return INT64_MAX;
	if (gpu == snapshot->headline_gpu)
		return INT64_MAX - 1;
	return max_i64(gpu->load, 0) / (10 * (int64_t)PERCENT) * 2 + !gpu->is_asleep;
}

static void put_leader_first(struct snapshot *snapshot)
{
	struct gpu_figures *gpus = snapshot->gpus, *leader = gpus;

	for (size_t i = 1; i < snapshot->gpu_count; i++) {
		if (prominence_of(snapshot, &gpus[i]) > prominence_of(snapshot, leader))
			leader = &gpus[i];
	}
	if (leader == gpus)
		return;

	struct gpu_figures first = *leader;

	memmove(gpus + 1, gpus, (size_t)(leader - gpus) * sizeof(first));
	gpus[0] = first;
	if (snapshot->headline_gpu == leader)
		snapshot->headline_gpu = gpus;
	else if (snapshot->headline_gpu && snapshot->headline_gpu < leader)
		snapshot->headline_gpu++;
}

void loads_fill(struct loads *loads, size_t window, struct snapshot *snapshot)
{
	/* First, since it asks which work was seen, before any share is cut down. */
	if (snapshot->headline)
		snapshot->headline_gpu = find_headline_gpu(loads, window, snapshot);
	for (size_t i = 0; i < snapshot->gpu_count; i++) {
		struct gpu_figures *gpu = &snapshot->gpus[i];
		struct sources found = sources_of(snapshot, gpu);

		choose_load(gpu, &found);

		struct gauge_figures *gauge = put_load_gauge(gpu, &found);

		if (gauge && window == WINDOW_INTERVAL)
			extend_graph(graph_of(loads, gpu),
				     snapshot->start_ns + snapshot->duration_ns, gauge);
		if (gauge && is_amdgpu(gpu))
			leave_out_queued_time(snapshot, gpu, gauge);
	}
	for (size_t i = 0; i < snapshot->client_count; i++) {
		struct client_figures *client = &snapshot->clients[i];

		client->busy_share = busiest_shader_engine(client);
	}
	if (snapshot->headline && snapshot->headline_gpu)
		snapshot->clients[snapshot->headline - snapshot->clients].busy_share =
			client_share_of_gpu(snapshot->headline, snapshot->headline_gpu);
	put_leader_first(snapshot);
}
