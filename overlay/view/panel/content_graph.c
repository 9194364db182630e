/* Turns histories into the points of the large graph and of the sparklines. */
#include "content.h"

#include <math.h>

#define BIN_NS (HISTORY_BIN_MS * NS_PER_MS)
#define BINS_PER_S (1000.0 / HISTORY_BIN_MS)

/* The top of a graph over its labelled line. */
#define HEADROOM 1.4
#define FASTEST_RULE_US (1e6 / 480)
/* One loading screen must not flatten the ordinary frames: slower ones run off the top. */
#define TALLEST_FRAME_OVER_TYPICAL 4.0

enum { SPARK_BINS_PER_POINT = 4, FEWEST_GAUGE_SLOTS = 24 };

/* Earlier bins are empty and not idle, and one that the run began in would read too low. */
static size_t first_whole_bin(const struct snapshot *snapshot)
{
	double bins = ((double)snapshot->history_end_ns - (double)snapshot->run_start_ns) / BIN_NS;

	return HISTORY_BINS - (size_t)fmin(fmax(bins, 0), HISTORY_BINS);
}

static struct series *add_series(struct chart *chart, size_t count, const char *name, enum ink ink,
				 bool is_filled)
{
	struct series *series = &chart->series[chart->count++];

	*series =
		(struct series){ .count = count, .ink = ink, .is_filled = is_filled, .name = name };
	for (size_t i = 0; i < count; i++)
		series->points[i] = SERIES_GAP;
	return series;
}

void chart_add_gauge(struct chart *chart, const struct gauge_figures *gauge, double top,
		     enum ink ink)
{
	if (!gauge)
		return;

	size_t slots = (size_t)max_i64((int64_t)gauge->point_count, FEWEST_GAUGE_SLOTS);
	struct series *series = add_series(chart, slots, "", ink, chart->count == 0);

	for (size_t i = 0; i < gauge->point_count; i++)
		series->points[slots - gauge->point_count + i] =
			series_point(fmax((double)gauge->points[i].value, 0), top);
}

/* The frame time at the graph's top; 0 without frames. It moves in steps, to stand still. */
static double frame_top_us(const struct history_bin *history)
{
	double slowest = 0, rates = 0, bins = 0;

	for (size_t i = 0; i < HISTORY_BINS; i++) {
		if (history[i].frame_us == 0)
			continue;
		slowest = fmax(slowest, history[i].frame_us);
		rates += 1.0 / history[i].frame_us;
		bins++;
	}
	if (bins == 0)
		return 0;

	double typical = bins / rates;
	double needed = fmin(slowest, typical * TALLEST_FRAME_OVER_TYPICAL);
	double rule = FASTEST_RULE_US;

	/* Ordinary frames stay under the line, clear of its label. */
	while (rule * 1.05 < typical || rule * 2 < needed)
		rule *= 2;
	return rule * (rule * HEADROOM < needed ? 2 : HEADROOM);
}

/* The highest line that leaves headroom, of the frame times of 60 fps doubled or halved. */
static void set_frame_rule(struct graph *graph, double top_us)
{
	double rule_us = FASTEST_RULE_US;

	while (rule_us * 2 < top_us)
		rule_us *= 2;
	graph->rule = series_point(rule_us, top_us);
	graph->rule_label = format_duration((int64_t)(rule_us * NS_PER_US));
	graph->top_label = format_duration((int64_t)(top_us * NS_PER_US));
}

static void set_rule(struct graph *graph, struct short_text label)
{
	graph->rule = series_point(1, HEADROOM);
	graph->rule_label = label;
}

const char *blocked_name(const struct client_figures *client)
{
	return client->only_helpers_wait ? "work outstanding" : "blocked";
}

static void mark_hitch(struct graph *graph, size_t bin, int64_t us, enum cause cause)
{
	int64_t spanned = us / (BIN_NS / NS_PER_US);

	graph->hitches[bin] = (struct hitch_mark){ (uint32_t)min_i64(us, UINT32_MAX),
						   (uint8_t)max_i64((int64_t)bin - spanned, 0),
						   (uint8_t)ink_of_cause(cause) };
}

static void mark_hitches(struct graph *graph, const struct snapshot *snapshot)
{
	const struct history_bin *history = snapshot->headline->history;
	const struct hitch *latest = &snapshot->latest_hitch;

	graph->marks_hitches = true;
	for (size_t i = 0; i < HISTORY_BINS; i++)
		mark_hitch(graph, i, history[i].hitch_us, history[i].hitch_cause);
	if (latest->is_open)
		mark_hitch(graph, HISTORY_BINS - 1, latest->duration_ns / NS_PER_US, latest->cause);
}

static void plot_frames(struct graph *graph, const struct snapshot *snapshot, double top_us)
{
	const struct client_figures *client = snapshot->headline;
	struct series *blocked = NULL;

	if (snapshot->waits_measured && has_visible_waits(client))
		blocked = add_series(&graph->chart, HISTORY_BINS, blocked_name(client),
				     ink_of_cause(CAUSE_GPU), true);

	struct series *frames =
		add_series(&graph->chart, HISTORY_BINS, "frame time", INK_TEXT, false);

	for (size_t i = 0; i < HISTORY_BINS; i++) {
		const struct history_bin *bin = &client->history[i];
		/* A frame longer than a bin also stands for the empty bins that it spanned. */
		size_t spanned = bin->frame_us / (HISTORY_BIN_MS * 1000);

		for (size_t back = 0; bin->frame_us > 0 && back <= spanned && back <= i; back++) {
			if (frames->points[i - back] != SERIES_GAP)
				break;
			frames->points[i - back] = series_point(bin->frame_us, top_us);
			if (blocked)
				blocked->points[i - back] =
					series_point(bin->frame_blocked_us, top_us);
		}
	}
	/* A hang shows no frame, and must not look like a pause. */
	for (size_t i = 0; blocked && i < HISTORY_BINS; i++)
		if (blocked->points[i] == SERIES_GAP && client->history[i].blocked_ns >= BIN_NS)
			blocked->points[i] = SERIES_TOP;
	set_frame_rule(graph, top_us);
	mark_hitches(graph, snapshot);
}

static void plot_blocked_share(struct graph *graph, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;
	struct series *series = add_series(&graph->chart, HISTORY_BINS, blocked_name(client),
					   ink_of_colour(client->label.colour), true);
	double values[HISTORY_BINS], highest = 0;
	size_t first = first_whole_bin(snapshot);

	for (size_t i = first; i < HISTORY_BINS; i++) {
		const struct history_bin *bin = &client->history[i];

		values[i] = client->only_helpers_wait ? bin->blocked_ns : bin->direct_blocked_ns;
		highest = fmax(highest, values[i]);
	}

	int64_t rule_ns = highest > BIN_NS * 0.25 ? BIN_NS : BIN_NS / 4;

	for (size_t i = first; i < HISTORY_BINS; i++)
		series->points[i] = series_point(values[i], (double)rule_ns * HEADROOM);
	set_rule(graph, format_share(rule_ns, BIN_NS));
}

double round_up_plainly(double value)
{
	double power = pow(10, floor(log10(fmax(value, 1))));

	return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

static void plot_requests(struct graph *graph, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;
	struct series *series = add_series(&graph->chart, HISTORY_BINS, "requests/s",
					   ink_of_colour(client->label.colour), true);
	double highest = 0;

	for (size_t i = 0; i < HISTORY_BINS; i++)
		highest = fmax(highest, client->history[i].requests);

	double rule = round_up_plainly(highest);

	for (size_t i = first_whole_bin(snapshot); i < HISTORY_BINS; i++)
		series->points[i] = series_point(client->history[i].requests, rule * HEADROOM);
	set_rule(graph, format_count((int64_t)(rule * BINS_PER_S)));
}

static void plot_gpu_load(struct graph *graph, const struct gpu_figures *gpu)
{
	chart_add_gauge(&graph->chart,
			snapshot_gauge(gpu->gauges, gpu->gauge_count, GAUGE_BUSY, ""),
			SHARE_WHOLE * HEADROOM, INK_DIM);
	if (graph->chart.count > 0) {
		graph->chart.series[0].name = "GPU load";
		set_rule(graph, format_share(1, 1));
	}
}

void graph_fill(struct graph *graph, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;
	const struct history_bin *history =
		client && first_whole_bin(snapshot) < HISTORY_BINS ? client->history : NULL;
	double top_us = history ? frame_top_us(history) : 0;

	graph->is_shown = true;
	if (history && top_us > 0)
		plot_frames(graph, snapshot, top_us);
	else if (history && snapshot->waits_measured && has_visible_waits(client))
		plot_blocked_share(graph, snapshot);
	else if (history && snapshot->requests_measured)
		plot_requests(graph, snapshot);
	else if (snapshot->gpu_count > 0)
		plot_gpu_load(graph, &snapshot->gpus[0]);
	if (graph->chart.count == 0)
		graph->placeholder = client ? "No history to draw" : "No GPU work seen yet";
	for (size_t i = 0; history && !graph->marks_hitches && i < HISTORY_BINS; i++)
		graph->has_stall[i] = history[i].stall_us > 0;
}

enum { SPARK_POINTS = HISTORY_BINS / SPARK_BINS_PER_POINT - 1 };

/* Returns the highest. Each bin always joins the same neighbours, so the line just scrolls. */
static double average_for_spark(double means[SPARK_POINTS], const struct snapshot *snapshot,
				const struct client_figures *client, bool of_waits)
{
	size_t spare = (uint64_t)(snapshot->history_end_ns / BIN_NS) % SPARK_BINS_PER_POINT;
	size_t bin = SPARK_BINS_PER_POINT - spare, first = first_whole_bin(snapshot);
	double highest = 0;

	for (size_t i = 0; i < SPARK_POINTS; i++, bin += SPARK_BINS_PER_POINT) {
		double sum = 0, count = 0;

		for (size_t k = bin; client->history && k < bin + SPARK_BINS_PER_POINT; k++) {
			if (k < first)
				continue;
			sum += of_waits ? client->history[k].blocked_ns
					: client->history[k].requests;
			count++;
		}
		means[i] = count > 0 ? sum / count : NOT_MEASURED;
		highest = fmax(highest, means[i]);
	}
	return highest;
}

void sparks_fill(struct table *table, const struct snapshot *snapshot)
{
	double means[ROW_LIMIT][SPARK_POINTS], highest = 0;
	bool of_waits = false;

	for (size_t i = 0; i < table->row_count; i++)
		of_waits |= table->rows[i].client && has_visible_waits(table->rows[i].client);
	if (!of_waits && !snapshot->requests_measured)
		return;
	table->spark_title = of_waits ? "BLOCKED" : "REQUESTS";
	for (size_t i = 0; i < table->row_count; i++)
		if (table->rows[i].client)
			highest = fmax(highest, average_for_spark(means[i], snapshot,
								  table->rows[i].client, of_waits));
	for (size_t i = 0; i < table->row_count; i++) {
		struct row *row = &table->rows[i];

		if (!row->client)
			continue;
		row->spark = (struct series){ SPARK_POINTS, .ink = row->ink, .is_filled = true };
		for (size_t k = 0; k < SPARK_POINTS; k++)
			row->spark.points[k] = series_point(means[i][k], highest);
	}
}
