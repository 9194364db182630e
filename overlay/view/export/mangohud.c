/* MangoHud's log, as its src/logging.cpp writes it: no quotes, and 0 for what is not measured. */
#include "view/frame_output.h"

#include "common/mangohud_log.h"

#include <inttypes.h>
#include <string.h>

/* Its readers split at every comma. No cell may start a spreadsheet's formula either. */
static void write_text(FILE *out, const char *text, size_t length)
{
	for (size_t i = strspn(text, " =+-@\""); i < length; i++)
		fputc(strchr(",;\"", text[i]) ? ' ' : text[i], out);
	fputc(',', out);
}

/* Up to its first comma, after which come details that MangoHud's cell has not. */
static void write_setup(FILE *out, const struct game_run *run, int32_t pid, const char *topic)
{
	const char *text = "";

	for (size_t i = 0; i < run->total->setup_count; i++) {
		const struct setup_line *line = &run->total->setup[i];

		if (line->pid == pid && strcmp(line->topic, topic) == 0)
			text = line->text;
	}
	write_text(out, text, strcspn(text, ","));
}

static void write_header(FILE *out, const struct game_run *run)
{
	const struct snapshot *total = run->total;
	const struct gauge_figures *memory = snapshot_gauge(
		total->machine_gauges, total->machine_gauge_count, GAUGE_RAM_TOTAL, "");
	const char *gpu = run->gpu ? run->gpu->name : "";

	fputs("os,cpu,gpu,ram,kernel,driver,cpuscheduler\n", out);
	write_setup(out, run, 0, "distribution");
	write_setup(out, run, 0, "cpu");
	write_text(out, gpu, strlen(gpu));
	fprintf(out, "%" PRId64 ",", memory ? memory->value / 1024 : 0);
	write_text(out, total->kernel, strlen(total->kernel));
	write_setup(out, run, run->game->label.pid, "graphics");
	fputs("\nfps,frametime", out);
	for (size_t i = 0; i < MANGOHUD_COLUMN_COUNT; i++)
		fprintf(out, ",%s", mangohud_columns[i].name);
	fputs(",elapsed\n", out);
}

/* The gauges' cells change seldom, and so are formatted only then. */
struct gauge_cells {
	int64_t values[GAUGE_KIND_COUNT];
	size_t next_reading;
	char text[MANGOHUD_COLUMN_COUNT * 32];
};

static void format_cells(struct gauge_cells *cells)
{
	char *end = cells->text;

	for (size_t i = 0; i < MANGOHUD_COLUMN_COUNT; i++) {
		const struct mangohud_column *column = &mangohud_columns[i];
		double value =
			column->unit > 0 ? (double)cells->values[column->kind] / column->unit : 0;

		end += snprintf(end, 32, column->is_whole ? ",%.0f" : ",%g", value);
	}
}

/* Frames before a gauge's first reading get that one, since a 0 would lower its mean. */
static void start_cells(struct gauge_cells *cells, const struct game_run *run)
{
	for (size_t i = run->reading_count; i-- > 0;) {
		if (game_run_has_reading(run, &run->readings[i]))
			cells->values[run->readings[i].kind] = run->readings[i].value;
	}
	format_cells(cells);
}

static void advance_cells(struct gauge_cells *cells, const struct game_run *run, int64_t time_ns)
{
	size_t first = cells->next_reading;

	for (; cells->next_reading < run->reading_count; cells->next_reading++) {
		const struct logged_reading *reading = &run->readings[cells->next_reading];

		if (reading->time_ns > time_ns)
			break;
		if (game_run_has_reading(run, reading))
			cells->values[reading->kind] = reading->value;
	}
	if (cells->next_reading != first)
		format_cells(cells);
}

void output_mangohud_log(FILE *out, const struct game_run *run)
{
	struct gauge_cells cells = { 0 };
	int64_t start_ns = run->frames[0].end_ns - run->frames[0].duration_ns;

	write_header(out, run);
	start_cells(&cells, run);
	for (size_t i = 0; i < run->frame_count; i++) {
		const struct logged_frame *frame = &run->frames[i];
		double frame_ms = (double)frame->duration_ns / NS_PER_MS;

		advance_cells(&cells, run, frame->end_ns);
		fprintf(out, "%g,%g%s,%" PRId64 "\n", 1000 / frame_ms, frame_ms, cells.text,
			frame->end_ns - start_ns);
	}
}
