#include "readings.h"

#include "common/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GAUGE_LIMIT = 256 };

/* A gauge that misses a reading keeps its place and its graph for this long. */
#define STALE_GAUGE_NS (3 * NS_PER_S)

struct gauge_tally {
	int64_t count, min, max;
	double sum;
};

struct gauge {
	enum gauge_kind kind;
	char engine[LABEL_SIZE];
	struct gauge_tally tally[WINDOW_COUNT];
	struct gauge_point latest[GAUGE_POINT_LIMIT]; /* a ring */
	size_t reading_count;
	/* Every `stride`th reading of the total window. The stride doubles when it is full. */
	struct gauge_point selection[GAUGE_POINT_LIMIT];
	size_t selected;
	int64_t stride;
};

static struct gpu *gpu_named(struct readings *readings, const char *hostile)
{
	char label[LABEL_SIZE];

	text_clean(label, sizeof(label), hostile);
	if (!label[0])
		return &readings->machine;
	for (size_t i = 0; i < readings->gpu_count; i++) {
		if (strcmp(readings->gpus[i].device, label) == 0)
			return &readings->gpus[i];
	}
	if (readings->gpu_count == GPU_LIMIT)
		return NULL;

	struct gpu *gpu = &readings->gpus[readings->gpu_count++];

	memcpy(gpu->device, label, sizeof(label));
	return gpu;
}

const char *readings_device_name(const struct readings *readings, const char *label)
{
	const char *candidate = label;
	size_t candidates = 0;

	for (size_t i = 0; i < readings->gpu_count; i++) {
		const struct gpu *gpu = &readings->gpus[i];

		if (label[0] && strcmp(gpu->card, label) == 0)
			return gpu->device;
		/* Intel's events always name their device, so nameless ones are another GPU's. */
		if (!label[0] && strcmp(gpu->driver, "i915") != 0 &&
		    strcmp(gpu->driver, "xe") != 0) {
			candidate = gpu->device;
			candidates++;
		}
	}
	return candidates == 1 ? candidate : label;
}

static void describe_gpu(struct readings *readings, const struct event *event)
{
	struct gpu *gpu = gpu_named(readings, event->gpu.device);

	if (!gpu)
		return;
	snprintf(gpu->card, sizeof(gpu->card), "card%d", event->gpu.card);
	text_clean(gpu->driver, sizeof(gpu->driver), event->gpu.driver);
	text_clean(gpu->name, sizeof(gpu->name), event->gpu.name);
	gpu->is_chosen = event->gpu.is_chosen;
}

static struct gauge *gauge_of(struct gpu *gpu, const struct event *event)
{
	char engine[LABEL_SIZE];

	text_clean(engine, sizeof(engine), event->gauge.engine);
	for (size_t i = 0; i < gpu->gauge_count; i++) {
		if (gpu->gauges[i].kind == event->gauge.kind &&
		    strcmp(gpu->gauges[i].engine, engine) == 0)
			return &gpu->gauges[i];
	}
	if (gpu->gauge_count == GAUGE_LIMIT)
		return NULL;
	gpu->gauges = grow_array(gpu->gauges, &gpu->gauge_capacity, gpu->gauge_count + 1,
				 sizeof(*gpu->gauges));

	struct gauge *gauge = &gpu->gauges[gpu->gauge_count++];

	gauge->kind = (enum gauge_kind)event->gauge.kind;
	gauge->stride = 1;
	memcpy(gauge->engine, engine, sizeof(engine));
	return gauge;
}

static void select_point(struct gauge *gauge, struct gauge_point point)
{
	if (gauge->tally[WINDOW_TOTAL].count % gauge->stride)
		return;
	if (gauge->selected == GAUGE_POINT_LIMIT) {
		gauge->selected /= 2;
		gauge->stride *= 2;
		for (size_t i = 0; i < gauge->selected; i++)
			gauge->selection[i] = gauge->selection[2 * i];
	}
	gauge->selection[gauge->selected++] = point;
}

static void add_gauge(struct readings *readings, const struct clock *clock,
		      const struct event *event)
{
	struct gpu *gpu = gpu_named(readings, event->gauge.device);
	struct gauge_point point = { clock->now, event->gauge.value };

	/* A later release may record kinds that this one does not know. */
	if (!gpu || event->gauge.kind >= GAUGE_KIND_COUNT)
		return;
	if (event->gauge.kind == GAUGE_ASLEEP) {
		gpu->is_asleep = point.value != 0;
		return;
	}

	struct gauge *gauge = gauge_of(gpu, event);

	if (!gauge)
		return;
	gauge->latest[gauge->reading_count++ % GAUGE_POINT_LIMIT] = point;
	select_point(gauge, point);
	for (size_t window = 0; window < clock->windows; window++) {
		struct gauge_tally *tally = &gauge->tally[window];

		tally->min = tally->count ? min_i64(tally->min, point.value) : point.value;
		tally->max = tally->count ? max_i64(tally->max, point.value) : point.value;
		tally->sum += (double)point.value;
		tally->count++;
	}
}

static void add_if_measured(int64_t *sum, int64_t part)
{
	if (part >= 0)
		*sum = add_saturating(max_i64(*sum, 0), part);
}

static void add_oa(struct oa_figures *sums, const struct event *event)
{
	if (!sums->is_measured)
		*sums = (struct oa_figures){ .is_measured = true,
					     .clocks = NOT_MEASURED,
					     .busy_ns = NOT_MEASURED,
					     .eu_active_ns = NOT_MEASURED,
					     .eu_stalled_ns = NOT_MEASURED };
	add_if_measured(&sums->reports, event->oa.reports);
	add_if_measured(&sums->gaps, event->oa.gaps);
	add_if_measured(&sums->duration_ns, event->oa.duration_ns);
	add_if_measured(&sums->clocks, event->oa.clocks);
	add_if_measured(&sums->busy_ns, event->oa.busy_ns);
	add_if_measured(&sums->eu_active_ns, event->oa.eu_active_ns);
	add_if_measured(&sums->eu_stalled_ns, event->oa.eu_stalled_ns);
}

/* When the list is full, the least busy context makes way. */
static void add_oa_context(struct oa_tally *tally, const struct event *event)
{
	struct oa_context_figures *place = tally->contexts;

	for (size_t i = 0; i < tally->context_count; i++) {
		if (tally->contexts[i].id == event->oa_context.id) {
			add_if_measured(&tally->contexts[i].busy_ns, event->oa_context.busy_ns);
			return;
		}
		if (tally->contexts[i].busy_ns < place->busy_ns)
			place = &tally->contexts[i];
	}
	if (tally->context_count < OA_CONTEXT_LIMIT)
		place = &tally->contexts[tally->context_count++];
	*place = (struct oa_context_figures){ event->oa_context.id,
					      max_i64(event->oa_context.busy_ns, 0) };
}

void readings_put(struct readings *readings, const struct clock *clock, const struct event *event)
{
	if (event->kind == EVENT_GPU)
		describe_gpu(readings, event);
	else if (event->kind == EVENT_GAUGE)
		add_gauge(readings, clock, event);
	for (size_t window = 0; window < clock->windows; window++) {
		if (event->kind == EVENT_OA)
			add_oa(&readings->oa[window].sums, event);
		else if (event->kind == EVENT_OA_CONTEXT)
			add_oa_context(&readings->oa[window], event);
	}
}

static void clear_gauges(struct gpu *gpu, size_t window)
{
	for (size_t i = 0; i < gpu->gauge_count; i++) {
		gpu->gauges[i].tally[window] = (struct gauge_tally){ 0 };
		if (window == WINDOW_TOTAL) {
			gpu->gauges[i].selected = 0;
			gpu->gauges[i].stride = 1;
		}
	}
}

void readings_clear_window(struct readings *readings, size_t window)
{
	for (size_t i = 0; i < readings->gpu_count; i++)
		clear_gauges(&readings->gpus[i], window);
	clear_gauges(&readings->machine, window);
	readings->oa[window].sums.is_measured = false;
	readings->oa[window].context_count = 0;
}

void readings_finish(struct readings *readings)
{
	for (size_t i = 0; i < readings->gpu_count; i++)
		free(readings->gpus[i].gauges);
	free(readings->machine.gauges);
}

static int64_t mean_reading(const struct gauge_tally *tally)
{
	double mean = round(tally->sum / (double)tally->count);

	if (mean <= (double)tally->min)
		return tally->min;
	return mean >= (double)tally->max ? tally->max : (int64_t)mean;
}

static void fill_gauge(const struct gauge *gauge, size_t window, struct gauge_figures *figures)
{
	const struct gauge_tally *tally = &gauge->tally[window];
	int64_t last = gauge->latest[(gauge->reading_count - 1) % GAUGE_POINT_LIMIT].value;

	figures->kind = gauge->kind;
	memcpy(figures->engine, gauge->engine, sizeof(figures->engine));
	figures->readings = tally->count;
	figures->value = tally->count ? mean_reading(tally) : last;
	figures->min = tally->count ? tally->min : last;
	figures->max = tally->count ? tally->max : last;
	if (window == WINDOW_TOTAL) {
		figures->point_count = gauge->selected;
		memcpy(figures->points, gauge->selection, sizeof(figures->points));
		return;
	}
	figures->point_count = (size_t)min_i64((int64_t)gauge->reading_count, GAUGE_POINT_LIMIT);
	for (size_t i = 0; i < figures->point_count; i++)
		figures->points[i] =
			gauge->latest[(gauge->reading_count - figures->point_count + i) %
				      GAUGE_POINT_LIMIT];
}

static struct gauge_figures *gauges_of(const struct gpu *gpu, const struct clock *clock,
				       size_t window, size_t *count)
{
	struct gauge_figures *figures = allocate(gpu->gauge_count, sizeof(*figures));

	for (size_t i = 0; i < gpu->gauge_count; i++) {
		const struct gauge *gauge = &gpu->gauges[i];
		int64_t read_at_ns =
			gauge->latest[(gauge->reading_count - 1) % GAUGE_POINT_LIMIT].time_ns;

		if (gauge->tally[window].count || (window == WINDOW_INTERVAL && !gpu->is_asleep &&
						   clock->now - read_at_ns <= STALE_GAUGE_NS))
			fill_gauge(gauge, window, &figures[(*count)++]);
	}
	return figures;
}

static int busiest_context_first(const void *left, const void *right)
{
	const struct oa_context_figures *a = left;
	const struct oa_context_figures *b = right;

	if (a->busy_ns != b->busy_ns)
		return a->busy_ns > b->busy_ns ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}

static struct oa_figures oa_of(const struct oa_tally *tally)
{
	struct oa_figures figures = tally->sums;

	if (!figures.is_measured)
		return (struct oa_figures){ 0 };
	figures.context_count = tally->context_count;
	figures.contexts =
		memcpy(allocate(tally->context_count, sizeof(*figures.contexts)), tally->contexts,
		       tally->context_count * sizeof(*figures.contexts));
	qsort(figures.contexts, figures.context_count, sizeof(*figures.contexts),
	      busiest_context_first);
	return figures;
}

void readings_fill(const struct readings *readings, const struct clock *clock, size_t window,
		   size_t spare_gpus, struct snapshot *snapshot)
{
	snapshot->gpus = allocate(readings->gpu_count + spare_gpus, sizeof(*snapshot->gpus));
	snapshot->gpu_count = readings->gpu_count;
	for (size_t i = 0; i < readings->gpu_count; i++) {
		const struct gpu *gpu = &readings->gpus[i];
		struct gpu_figures *figures = &snapshot->gpus[i];

		memcpy(figures->device, gpu->device, sizeof(figures->device));
		memcpy(figures->driver, gpu->driver, sizeof(figures->driver));
		memcpy(figures->name, gpu->name, sizeof(figures->name));
		figures->is_chosen = gpu->is_chosen;
		figures->is_asleep = gpu->is_asleep;
		figures->busy_ns = NOT_MEASURED;
		figures->gauges = gauges_of(gpu, clock, window, &figures->gauge_count);
	}
	snapshot->machine_gauges =
		gauges_of(&readings->machine, clock, window, &snapshot->machine_gauge_count);
	snapshot->oa = oa_of(&readings->oa[window]);
}
