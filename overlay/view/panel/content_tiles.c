/* Words the optional sections: the leading GPU's engines, and its sensors. */
#include "content.h"

#include "view/gauge_text.h"

#include <math.h>

enum { ENGINE_TILE_LIMIT = 12, BUSY_COLOUR = 1, WAIT_COLOUR = 0, SEMAPHORE_COLOUR = 3 };

static const struct sensor {
	enum gauge_kind kind;
	enum gauge_kind second_kind; /* of a second gauge on the same axis, if that has a name */
	const char *second_name;
	bool is_share;
} sensors[] = {
	{ GAUGE_FREQUENCY, GAUGE_REQUESTED_FREQUENCY, .second_name = "asked" },
	{ GAUGE_POWER, GAUGE_PACKAGE_POWER, .second_name = "package" },
	{ .kind = GAUGE_TEMPERATURE },
	{ GAUGE_VRAM_USED, GAUGE_VRAM_TOTAL, .second_name = "of" },
	{ GAUGE_RC6, .is_share = true },
	{ .kind = GAUGE_INTERRUPTS },
	{ GAUGE_BUSY, .is_share = true },
	{ GAUGE_CPU_LOAD, .is_share = true },
};

_Static_assert(ENGINE_TILE_LIMIT + ARRAY_LENGTH(sensors) <= TILE_LIMIT, "every tile has room");

static void add_gauge(struct tile *tile, const struct gauge_figures *gauge, double top,
		      enum ink ink)
{
	phrase_add(&tile->line.right, INK_TEXT, "%s", format_gauge(gauge->kind, gauge->value).text);
	chart_add_gauge(&tile->chart, gauge, top, ink);
}

static struct tile *add_tile(struct content *content, const char *name)
{
	struct tile *tile = &content->tiles[content->tile_count++];

	phrase_add_styled(&tile->line.left, INK_DIM, SPAN_ELASTIC, name);
	tile->meter = SERIES_GAP;
	return tile;
}

static void add_second_gauge(struct tile *tile, const struct gauge_figures *gauge, const char *name,
			     double top, enum ink ink)
{
	if (!gauge)
		return;
	phrase_add(&tile->line.right, ink, "  %s %s", name,
		   format_gauge(gauge->kind, gauge->value).text);
	chart_add_gauge(&tile->chart, gauge, top, ink);
}

static const char *why_unread(const struct snapshot *snapshot)
{
	return snapshot->gpu_count > 0 && snapshot->gpus[0].is_asleep ? "asleep" : "n/a";
}

static void add_engine(struct content *content, const struct gpu_figures *gpu,
		       const struct gauge_figures *busy)
{
	struct tile *tile = add_tile(content, busy->engine);

	add_gauge(tile, busy, SHARE_WHOLE, ink_of_colour(BUSY_COLOUR));
	add_second_gauge(tile,
			 snapshot_gauge(gpu->gauges, gpu->gauge_count, GAUGE_WAIT, busy->engine),
			 "wait", SHARE_WHOLE, ink_of_colour(WAIT_COLOUR));
	add_second_gauge(
		tile, snapshot_gauge(gpu->gauges, gpu->gauge_count, GAUGE_SEMAPHORE, busy->engine),
		"sema", SHARE_WHOLE, ink_of_colour(SEMAPHORE_COLOUR));
}

/* Where the driver has no gauges for its engines, their traced requests still give the load. */
static void add_traced_engines(struct content *content, const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->engine_count && i < ENGINE_TILE_LIMIT; i++) {
		const struct engine_figures *engine = &snapshot->engines[i];
		struct tile *tile = add_tile(content, engine->name);

		if (snapshot->gpu_count > 1)
			phrase_add(&tile->line.left, INK_DIM, " %s", engine->device);
		phrase_add(&tile->line.right, INK_TEXT, "%s",
			   format_share(engine->busy_ns, snapshot->rate_duration_ns).text);
		tile->meter =
			series_point((double)engine->busy_ns, (double)snapshot->rate_duration_ns);
	}
}

void engine_tiles_fill(struct content *content, const struct snapshot *snapshot)
{
	const struct gpu_figures *gpu = snapshot->gpus;

	for (size_t i = 0; snapshot->gpu_count > 0 && i < gpu->gauge_count; i++)
		if (gpu->gauges[i].kind == GAUGE_BUSY && gpu->gauges[i].engine[0] &&
		    content->tile_count < ENGINE_TILE_LIMIT)
			add_engine(content, gpu, &gpu->gauges[i]);
	if (content->tile_count == 0)
		add_traced_engines(content, snapshot);
	if (content->tile_count == 0)
		phrase_add(&add_tile(content, "engines")->line.right, INK_DIM, "%s",
			   why_unread(snapshot));
}

const struct gauge_figures *find_gauge(const struct snapshot *snapshot, enum gauge_kind kind)
{
	const struct gpu_figures *gpu = snapshot->gpus;
	const struct gauge_figures *gauge =
		snapshot->gpu_count > 0 ? snapshot_gauge(gpu->gauges, gpu->gauge_count, kind, "")
					: NULL;

	return gauge ? gauge
		     : snapshot_gauge(snapshot->machine_gauges, snapshot->machine_gauge_count, kind,
				      "");
}

static double highest_point(const struct gauge_figures *gauge)
{
	double highest = 0;

	for (size_t i = 0; gauge && i < gauge->point_count; i++)
		highest = fmax(highest, (double)gauge->points[i].value);
	return highest;
}

static void add_sensor(struct content *content, const struct snapshot *snapshot,
		       const struct sensor *sensor)
{
	const struct gauge_figures *gauge = find_gauge(snapshot, sensor->kind);
	const struct gauge_figures *second =
		sensor->second_name ? find_gauge(snapshot, sensor->second_kind) : NULL;
	struct tile *tile = add_tile(
		content, sensor->kind == GAUGE_BUSY ? "GPU load" : gauge_label(sensor->kind));
	double top = sensor->is_share ? SHARE_WHOLE
				      : 1.1 * fmax(highest_point(gauge), highest_point(second));

	if (gauge)
		add_gauge(tile, gauge, top, INK_GOOD);
	else
		phrase_add(&tile->line.right, INK_DIM, "%s",
			   sensor->kind == GAUGE_CPU_LOAD ? "n/a" : why_unread(snapshot));
	add_second_gauge(tile, second, sensor->second_name, top, INK_DIM);
}

void sensor_tiles_fill(struct content *content, const struct snapshot *snapshot)
{
	for (size_t i = 0; i < ARRAY_LENGTH(sensors); i++)
		add_sensor(content, snapshot, &sensors[i]);
}
