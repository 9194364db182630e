/* Runs side by side, as a table, Markdown or JSON. */
#include "view/frame_output.h"

#include "../text/grid.h"
#include "../text/json.h"
#include "changes.h"
#include "common/frame_source.h"

#include <string.h>

enum { ROW_LIMIT = 12 + 2 * CAUSE_COUNT };

struct rows {
	struct row {
		char label[48];
		struct short_text cells[RUN_LIMIT];
		bool has_figure;
	} items[ROW_LIMIT];
	size_t next, run;
};

static const struct short_text unknown = { "n/a" };

/* A row shows if it `is_telling` in any run. */
static void put(struct rows *rows, const char *prefix, const char *label, bool is_telling,
		struct short_text cell)
{
	struct row *row = &rows->items[rows->next++];

	snprintf(row->label, sizeof(row->label), "%s%s", prefix, label);
	row->cells[rows->run] = cell;
	row->has_figure |= is_telling;
}

static void put_value(struct rows *rows, const char *label, double value, const char *unit)
{
	struct short_text cell = unknown;

	if (value > 0)
		snprintf(cell.text, sizeof(cell.text), "%.1f %s", value, unit);
	put(rows, "", label, value > 0, cell);
}

static void put_run(struct rows *rows, const struct compared_run *compared)
{
	const struct client_figures *game = compared->run.game;
	const struct frame_budget *budget = &game->frame_budget;
	bool is_whole = !compared->run.is_sampled, has_causes = compared->run.total->paths_measured;
	struct short_text source;

	snprintf(source.text, sizeof(source.text), "%s", frame_source_of(game->frame_source)->name);
	put_value(rows, "Mean", compared->values[MEASURE_FRAME_RATE], "fps");
	put_value(rows, "Median", NS_PER_S / (double)game->frame_p50_ns, "fps");
	put_value(rows, "1% low", compared->values[MEASURE_LOW], "fps");
	put_value(rows, "0.1% low", compared->values[MEASURE_TENTH_LOW], "fps");
	put(rows, "", "Longest frame", is_whole,
	    is_whole ? format_duration(game->frame_max_ns) : unknown);
	put(rows, "", "Hitches", is_whole, is_whole ? format_count(game->hitches) : unknown);
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		put(rows, "Hitches: ", cause_label(cause),
		    has_causes && game->hitch_causes[cause].count > 0,
		    has_causes ? format_count(game->hitch_causes[cause].count) : unknown);
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		put(rows, "Usual frame: ", cause_label(cause),
		    budget->frames > 0 && budget->ns[cause] > budget->frame_ns / 100,
		    budget->frames > 0 ? format_duration(budget->ns[cause]) : unknown);
	put_value(rows, "GPU power", compared->values[MEASURE_GPU_POWER], "W");
	put_value(rows, "CPU power", compared->values[MEASURE_PACKAGE_POWER], "W");
	put(rows, "", "Length", true, format_duration(compared->played_ns));
	put(rows, "", "Frames", is_whole, is_whole ? format_count(game->frames) : unknown);
	put(rows, "", "Frames from", true, source);
}

static void fill_rows(struct rows *rows, const struct comparison *comparison)
{
	for (rows->run = 0; rows->run < comparison->count; rows->run++) {
		rows->next = 0;
		put_run(rows, &comparison->runs[rows->run]);
	}
}

static const char *demo_mark(const struct compared_run *compared)
{
	return compared->run.total->is_demo ? " (DEMO)" : "";
}

void comparison_write_table(FILE *out, const struct comparison *comparison)
{
	const struct compared_run *runs = comparison->runs;
	struct rows rows = { 0 };
	struct grid grid = { 0 };

	for (size_t i = 0; i < comparison->count; i++)
		fprintf(out, "%c  %s%s: %s\n", (int)('A' + i), runs[i].title, demo_mark(&runs[i]),
			runs[i].run.game->label.name);
	fputc('\n', out);
	fill_rows(&rows, comparison);
	for (const struct row *row = rows.items; row < rows.items + rows.next; row++) {
		if (!row->has_figure)
			continue;
		grid_text(&grid, " ", row->label);
		for (size_t i = 0; i < comparison->count; i++)
			grid_figure(&grid, (char[]){ (char)('A' + i), '\0' }, row->cells[i]);
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
	fputc('\n', out);
	for (size_t i = 1; i < comparison->count; i++)
		fprintf(out, "%c against A: %s.\n", (int)('A' + i),
			describe_changes(runs, &runs[i]).text);
}

/* Only within code is a name safe from becoming markup, a link or a mention. */
static void write_code(FILE *out, const char *clean)
{
	fputc('`', out);
	for (; *clean; clean++)
		fputc(*clean == '`' ? '\'' : *clean == '|' ? '/' : *clean, out);
	fputc('`', out);
}

void comparison_write_markdown(FILE *out, const struct comparison *comparison)
{
	const struct compared_run *runs = comparison->runs;
	struct rows rows = { 0 };

	fputs("| |", out);
	for (size_t i = 0; i < comparison->count; i++) {
		fputc(' ', out);
		write_code(out, runs[i].title);
		fprintf(out, "%s |", demo_mark(&runs[i]));
	}
	fputs("\n|---|", out);
	for (size_t i = 0; i < comparison->count; i++)
		fputs("--:|", out);
	fill_rows(&rows, comparison);
	for (const struct row *row = rows.items; row < rows.items + rows.next; row++) {
		if (!row->has_figure)
			continue;
		fprintf(out, "\n| %s |", row->label);
		for (size_t i = 0; i < comparison->count; i++)
			fprintf(out, " %s |", row->cells[i].text);
	}
	fputs("\n\n", out);
	for (size_t i = 1; i < comparison->count; i++) {
		fputs("- ", out);
		write_code(out, runs[i].title);
		fprintf(out, " against the first: %s.\n", describe_changes(runs, &runs[i]).text);
	}
}

static json_t *json_of_changes(const struct compared_run *first, const struct compared_run *other)
{
	static const char *const keys[MEASURE_COUNT] = { "frame_rate", "low", "tenth_low",
							 "gpu_power", "package_power" };
	json_t *object = json_pack("{ss sb}", "summary", describe_changes(first, other).text,
				   "hitches_differ", other->hitches_differ);

	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		const struct change *change = &other->changes[measure];

		json_object_set_new(object, keys[measure],
				    change->is_judged
					    ? json_pack("{sf sf sb}", "ratio", change->ratio,
							"margin", change->margin, "differs",
							change->differs)
					    : json_null());
	}
	return object;
}

static json_t *json_of_watts(double watts)
{
	return watts > 0 ? json_real(watts) : json_null();
}

void comparison_write_json(FILE *out, const struct comparison *comparison)
{
	json_t *runs = json_array();

	for (size_t i = 0; i < comparison->count; i++) {
		const struct compared_run *compared = &comparison->runs[i];
		json_t *run = json_of_client(compared->run.game);

		json_object_update_new(
			run,
			json_pack("{ss sb sb so so so?}", "file", compared->title, "demo",
				  compared->run.total->is_demo, "sampled", compared->run.is_sampled,
				  "power_watts", json_of_watts(compared->values[MEASURE_GPU_POWER]),
				  "package_power_watts",
				  json_of_watts(compared->values[MEASURE_PACKAGE_POWER]), "changes",
				  i ? json_of_changes(comparison->runs, compared) : NULL));
		json_array_append_new(runs, run);
	}
	json_write_line(out, json_pack("{si so}", "version", JSON_FORMAT_VERSION, "runs", runs));
}
