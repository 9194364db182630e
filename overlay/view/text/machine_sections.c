/* The parts of a report that are about the machine, and about no one client. */
#include "sections.h"

#include "grid.h"
#include "view/gauge_text.h"
#include "wording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SPARKLINE_CELLS = 32, OA_CONTEXT_LIMIT = 16 };

static void add_engine(struct grid *grid, const struct engine_figures *engine, int64_t duration_ns,
		       bool is_whole_gpu)
{
	const struct {
		const char *heading;
		int64_t ns;
	} means[] = {
		{ "Queued", engine->queued_mean_ns },
		{ "Run", engine->run_mean_ns },
		{ "Submit", engine->submit_delay_mean_ns },
		{ "Execute", engine->execute_delay_mean_ns },
		{ "Complete", engine->complete_delay_mean_ns },
	};
	int64_t idle_ns =
		engine->busy_ns < 0 ? NOT_MEASURED : max_i64(duration_ns - engine->busy_ns, 0);

	grid_text(grid, "Device", engine->device);
	grid_text(grid, "Engine", engine->name);
	grid_figure(grid, "Requests", format_count(engine->requests));
	grid_figure(grid, "Busy time", format_duration(engine->busy_ns));
	grid_figure(grid, "Busy", format_share(engine->busy_ns, duration_ns));
	grid_figure(grid, "Idle", format_share(idle_ns, duration_ns));
	for (size_t i = 0; i < ARRAY_LENGTH(means); i++)
		grid_figure(grid, means[i].heading,
			    is_whole_gpu ? (struct short_text){ "" }
					 : format_duration(means[i].ns));
	grid_end_row(grid);
}

static void add_whole_gpu(struct grid *grid, const struct snapshot *snapshot,
			  const struct gpu_figures *gpu)
{
	struct engine_figures whole = { .name = "whole GPU", .busy_ns = gpu->busy_ns };
	bool has_engines = false;

	memcpy(whole.device, gpu->device, sizeof(whole.device));
	for (size_t i = 0; i < snapshot->engine_count; i++) {
		if (strcmp(snapshot->engines[i].device, gpu->device) != 0)
			continue;
		has_engines = true;
		whole.requests += max_i64(snapshot->engines[i].requests, 0);
	}
	if (has_engines)
		add_engine(grid, &whole, snapshot->rate_duration_ns, true);
}

void write_engines(FILE *out, const struct report *report)
{
	const struct snapshot *snapshot = report->snapshot;
	struct grid grid = { 0 };

	for (size_t i = 0; i < snapshot->engine_count; i++)
		add_engine(&grid, &snapshot->engines[i], snapshot->rate_duration_ns, false);
	for (size_t i = 0; i < snapshot->gpu_count; i++)
		add_whole_gpu(&grid, snapshot, &snapshot->gpus[i]);
	grid_write(&grid, out);
}

/* From its lowest reading to its highest. Each cell shows the latest reading at its time. */
static struct long_text sparkline(const struct gauge_figures *gauge)
{
	static const char *const blocks[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	const struct gauge_point *point = gauge->points, *end = point + gauge->point_count;
	struct long_text out = { "" };
	char *text = out.text;

	if (gauge->point_count < 2 || strcmp(format_gauge(gauge->kind, gauge->min).text,
					     format_gauge(gauge->kind, gauge->max).text) == 0)
		return out;

	int64_t start_ns = point->time_ns;
	double span_ns = (double)(end[-1].time_ns - start_ns);

	for (int cell = 0; cell < SPARKLINE_CELLS; cell++) {
		while (point + 1 < end && (double)(point[1].time_ns - start_ns) <=
						  span_ns * cell / (SPARKLINE_CELLS - 1))
			point++;

		double height = ((double)point->value - (double)gauge->min) /
				((double)gauge->max - (double)gauge->min);

		text = stpcpy(text, blocks[lround(7 * fmin(fmax(height, 0), 1))]);
	}
	return out;
}

static void add_gauges(struct grid *grid, const char *device, const struct gauge_figures *gauges,
		       size_t count)
{
	for (const struct gauge_figures *gauge = gauges; gauge < gauges + count; gauge++) {
		if (gauge->readings == 0 || (gauge->kind == GAUGE_ASLEEP && gauge->max == 0))
			continue;
		grid_text(grid, "Device", device);
		grid_text(grid, "Gauge", gauge_label(gauge->kind));
		grid_text(grid, "Engine", gauge->engine);
		grid_figure(grid, "Min", format_gauge(gauge->kind, gauge->min));
		grid_figure(grid, "Mean", format_gauge(gauge->kind, gauge->value));
		grid_figure(grid, "Max", format_gauge(gauge->kind, gauge->max));
		grid_text(grid, "Over time", sparkline(gauge).text);
		grid_end_row(grid);
	}
}

void write_gauges(FILE *out, const struct report *report)
{
	const struct snapshot *snapshot = report->snapshot;
	struct grid grid = { 0 };

	for (size_t i = 0; i < snapshot->gpu_count; i++) {
		const struct gpu_figures *gpu = &snapshot->gpus[i];

		add_gauges(&grid, snapshot->gpu_count > 1 ? gpu->device : "", gpu->gauges,
			   gpu->gauge_count);
	}
	add_gauges(&grid, "", snapshot->machine_gauges, snapshot->machine_gauge_count);
	grid_write(&grid, out);
}

void write_displays(FILE *out, const struct report *report)
{
	struct grid grid = { 0 };

	for (size_t i = 0; i < report->snapshot->display_count; i++) {
		const struct display_figures *display = &report->snapshot->displays[i];
		struct short_text rate = format_count(NOT_MEASURED);

		if (display->period_ns > 0) {
			int64_t hundredths = (200 * NS_PER_S / display->period_ns + 1) / 2;

			snprintf(rate.text, sizeof(rate.text), "%" PRId64 ".%02d Hz",
				 hundredths / 100, (int)(hundredths % 100));
		}
		grid_figure(&grid, "CRTC", format_count(display->crtc));
		grid_figure(&grid, "Vblanks", format_count(display->vblanks));
		grid_figure(&grid, "Refresh", rate);
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
}

static struct short_text oa_clock(const struct oa_figures *oa)
{
	double mhz = (double)oa->clocks * NS_PER_US / (double)max_i64(oa->duration_ns, 1);

	if (oa->clocks < 0 || oa->duration_ns <= 0 || mhz > INT32_MAX)
		return format_count(NOT_MEASURED);
	return format_gauge(GAUGE_FREQUENCY, llround(mhz));
}

void write_oa(FILE *out, const struct report *report)
{
	const struct oa_figures *oa = &report->snapshot->oa;
	struct grid grid = { 0 };

	if (!oa->is_measured)
		return;
	grid_figure(&grid, "Reports", format_count(oa->reports));
	grid_figure(&grid, "Gaps", format_count(oa->gaps));
	grid_figure(&grid, "Length", format_duration(oa->duration_ns));
	grid_figure(&grid, "GPU busy", format_share(oa->busy_ns, oa->duration_ns));
	grid_figure(&grid, "Clock", oa_clock(oa));
	grid_figure(&grid, "EU active", format_share(oa->eu_active_ns, oa->duration_ns));
	grid_figure(&grid, "EU stalled", format_share(oa->eu_stalled_ns, oa->duration_ns));
	grid_end_row(&grid);
	grid_write(&grid, out);
	if (oa->context_count)
		fputc('\n', out);
	for (size_t i = 0; i < oa->context_count && i < OA_CONTEXT_LIMIT; i++) {
		struct short_text id;

		snprintf(id.text, sizeof(id.text), "0x%" PRIx32, oa->contexts[i].id);
		grid_figure(&grid, "Context", id);
		grid_figure(&grid, "Busy time", format_duration(oa->contexts[i].busy_ns));
		grid_figure(&grid, "Busy", format_share(oa->contexts[i].busy_ns, oa->duration_ns));
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
	if (oa->context_count > OA_CONTEXT_LIMIT)
		fprintf(out, "  and %zu more\n", oa->context_count - OA_CONTEXT_LIMIT);
}
