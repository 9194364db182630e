/*
 * MangoHud's log: lines on the machine, a header, and a row for each frame or, with `log_interval`,
 * for the latest frame at each interval. Columns go by name, since releases have added some.
 */
#include "readers.h"

#include "cells.h"
#include "common/frame_source.h"
#include "common/mangohud_log.h"
#include "common/own_events.h"
#include "line_reader.h"
#include "record_queue.h"

#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The log's clock starts at 0, and its first frame began before that. */
#define START_NS NS_PER_S
#define READING_PERIOD_NS (500 * NS_PER_MS)
#define YEAR_NS (365.0 * 86400 * NS_PER_S)
#define DEVICE "card0"

enum { HEAD_SIZE = 4096, NO_COLUMN = -1 };

struct mangohud_source {
	struct source base;
	struct line_reader lines;
	struct record_queue queue;
	struct record_sink sink;
	bool has_ended;

	char separator; /* of the header; 0 until that is found */
	char machine_separator;
	int gpu_name_column; /* while the next line is the machine's */
	char gpu_name[NAME_SIZE];
	int fps_column, frame_column, elapsed_column, gauge_columns[MANGOHUD_COLUMN_COUNT];
	size_t column_count;

	double unit_ns; /* of `frametime`; 0 until a row has shown it */
	int64_t first_ns, time_ns, next_reading_ns;
	int64_t rows, rows_out_of_step;
	double logged_ns; /* the sum of the frames after the first */
};

static bool head_has(const struct buffer *buffer, const char *word)
{
	char head[HEAD_SIZE + 1] = "";

	memcpy(head, buffer_data(buffer), (size_t)min_i64((int64_t)buffer_size(buffer), HEAD_SIZE));
	return strcasestr(head, word) != NULL;
}

bool mangohud_is_log(const struct buffer *head)
{
	return head_has(head, "cpuscheduler") || head_has(head, "0.1% Min FPS") ||
	       (head_has(head, "fps") && head_has(head, "elapsed") &&
		(head_has(head, "frametime") || head_has(head, "gpu_core_clock")) &&
		!head_has(head, "# tracer") && !head_has(head, "] "));
}

static bool PRINTF_LIKE(3) refuse_line(const struct mangohud_source *source, struct error *error,
				       const char *format, ...)
{
	char text[320];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	input_fail(&source->lines.input, error, "line %lld: %s",
		   (long long)source->lines.line_number, text);
	return false;
}

/* MangoHud names its logs GAME_DATE_TIME.csv, and the game nowhere else. */
static void name_game(const struct mangohud_source *source, char name[NAME_SIZE])
{
	const char *file = basename(source->lines.input.name);

	snprintf(name, NAME_SIZE, "game");
	for (const char *at = file; (at = strchr(at, '_')); at++) {
		if (at > file && fnmatch("_[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]_*", at, 0) == 0)
			snprintf(name, NAME_SIZE, "%.*s", (int)(at - file), file);
	}
}

static void put_beginning(struct mangohud_source *source)
{
	char name[NAME_SIZE];

	name_game(source, name);
	own_event_put(&source->sink, &(struct event){ .kind = EVENT_CLIENT_NAME,
						      .time_ns = START_NS,
						      .pid = ID_UNKNOWN,
						      .client_name.name = name });
	own_event_put(&source->sink,
		      &(struct event){ .kind = EVENT_GPU,
				       .time_ns = START_NS,
				       .gpu = { .device = DEVICE, .name = source->gpu_name } });
}

static bool take_header(struct mangohud_source *source, const struct cells *cells,
			struct error *error)
{
	source->fps_column = cells_find(cells, "fps");
	source->frame_column = cells_find(cells, "frametime");
	source->elapsed_column = cells_find(cells, "elapsed");
	source->column_count = cells->count;
	for (size_t i = 0; i < MANGOHUD_COLUMN_COUNT; i++)
		source->gauge_columns[i] = mangohud_columns[i].unit > 0
						   ? cells_find(cells, mangohud_columns[i].name)
						   : NO_COLUMN;
	if (source->frame_column == NO_COLUMN)
		return refuse_line(source, error,
				   "there is no column frametime, which MangoHud logs since 0.6");
	put_beginning(source);
	return true;
}

static bool take_preamble(struct mangohud_source *source, struct slice line, struct error *error)
{
	struct cells cells;

	if (source->machine_separator) {
		cells_split(&cells, line, source->machine_separator);
		if ((int)cells.count > source->gpu_name_column) {
			struct slice name = cells.items[source->gpu_name_column];

			snprintf(source->gpu_name, NAME_SIZE, "%.*s", (int)slice_size(name),
				 name.start);
		}
		if (cells.count)
			source->machine_separator = 0;
	}
	for (const char *separator = ",;\t|"; *separator; separator++) {
		cells_split(&cells, line, *separator);
		if (cells_find(&cells, "0.1% Min FPS") != NO_COLUMN)
			return refuse_line(
				source, error,
				"this is MangoHud's summary, which has no frames. Give the "
				"log beside it, whose name lacks _summary");
		if (cells_find(&cells, "gpu") != NO_COLUMN &&
		    cells_find(&cells, "os") != NO_COLUMN) {
			source->machine_separator = *separator;
			source->gpu_name_column = cells_find(&cells, "gpu");
		}
		if (cells_find(&cells, "fps") != NO_COLUMN &&
		    cells_find(&cells, "elapsed") != NO_COLUMN) {
			source->separator = *separator;
			return take_header(source, &cells, error);
		}
	}
	return true;
}

static bool read_number(const struct mangohud_source *source, const struct cells *cells, int column,
			double *number, struct error *error)
{
	struct slice cell = cells->items[column];

	if (column >= (int)cells->count)
		return refuse_line(source, error, "it has %zu cells, and the header %zu",
				   cells->count, source->column_count);
	return cell_to_number(cell, number) ||
	       refuse_line(source, error, "'%.*s' in column %d is not a number of MangoHud's log",
			   (int)min_i64((int64_t)slice_size(cell), 40), cell.start, column + 1);
}

/*
 * `frametime` is in milliseconds since 0.6.9, in microseconds before, and in nanoseconds in 0.6.1.
 * `fps` tells which, though in early releases it is only a mean of some frames.
 */
static bool follow_unit(struct mangohud_source *source, double fps, double frame,
			struct error *error)
{
	double second = fps * frame;
	double unit_ns = second < 3e4 ? 1e6 : second < 3e7 ? 1e3 : 1;

	if (source->unit_ns == 0)
		source->unit_ns = unit_ns;
	if (unit_ns == source->unit_ns || fabs(second * unit_ns / NS_PER_S - 1) > 0.002)
		return true;
	return refuse_line(
		source, error,
		"a frametime of %g does not suit %g fps as the rows before did. Save the "
		"log without thousands separators",
		frame, fps);
}

/* A sensor that MangoHud lacks reads 0. */
static void put_readings(struct mangohud_source *source, const struct cells *cells)
{
	for (size_t i = 0; i < MANGOHUD_COLUMN_COUNT; i++) {
		const struct mangohud_column *column = &mangohud_columns[i];
		int index = source->gauge_columns[i];
		double value;

		if (index == NO_COLUMN || index >= (int)cells->count ||
		    !cell_to_number(cells->items[index], &value) || value == 0 || value > 1e6)
			continue;
		own_event_put(
			&source->sink,
			&(struct event){ .kind = EVENT_GAUGE,
					 .time_ns = source->time_ns,
					 .gauge = { .kind = column->kind,
						    .value = llround(value * column->unit),
						    .device = column->is_of_gpu ? DEVICE : "" } });
	}
	source->next_reading_ns = source->time_ns + READING_PERIOD_NS;
}

static void put_frame(struct mangohud_source *source, int64_t time_ns, double frame_ns)
{
	if (source->rows++) {
		source->logged_ns += frame_ns;
		source->rows_out_of_step +=
			fabs((double)(time_ns - source->time_ns) - frame_ns) > frame_ns / 5;
	} else {
		source->first_ns = time_ns;
	}
	source->time_ns = time_ns;
	own_event_put(&source->sink,
		      &(struct event){ .kind = EVENT_FRAME,
				       .time_ns = time_ns,
				       .pid = ID_UNKNOWN,
				       .frame = { .duration_ns = (int64_t)(frame_ns + 0.5),
						  .source = FRAME_SOURCE_MANGOHUD } });
}

static bool take_row(struct mangohud_source *source, struct slice line, struct error *error)
{
	struct cells cells;
	double fps = 0, frame = 0, elapsed = 0;

	cells_split(&cells, line, source->separator);
	/* A game that was killed leaves its last row unfinished, perhaps within a number. */
	if (!cells.count ||
	    (source->lines.lacks_last_line_ending && cells.count < source->column_count))
		return true;
	if (cells.count > source->column_count)
		return refuse_line(source, error,
				   "it has %zu cells, and the header %zu. Decimal commas need "
				   "semicolons between the cells",
				   cells.count, source->column_count);
	if (!read_number(source, &cells, source->frame_column, &frame, error) ||
	    !read_number(source, &cells, source->elapsed_column, &elapsed, error))
		return false;
	/* Rows from before the first frame have no rate, or "inf". */
	if (frame == 0)
		return true;
	if (!read_number(source, &cells, source->fps_column, &fps, error) ||
	    (fps > 0 && !follow_unit(source, fps, frame, error)))
		return false;
	if (elapsed > YEAR_NS)
		return refuse_line(source, error, "elapsed is more than a year");

	int64_t time_ns = START_NS + (int64_t)elapsed;
	double frame_ns = frame * source->unit_ns;

	if (time_ns < source->time_ns)
		return source->lines.lacks_last_line_ending ||
		       refuse_line(
			       source, error,
			       "elapsed goes back. Give each log by itself, in MangoHud's order");
	/* Its very first frame can last since the machine started. */
	if (frame_ns < 1 || frame_ns > (double)time_ns)
		return true;
	put_frame(source, time_ns, frame_ns);
	if (time_ns >= source->next_reading_ns)
		put_readings(source, &cells);
	return true;
}

static bool take_end(struct mangohud_source *source, struct error *error)
{
	double span_ns = (double)(source->time_ns - source->first_ns);

	source->has_ended = true;
	if (!source->rows) {
		input_fail(&source->lines.input, error, "this MangoHud log has no %s",
			   source->separator ? "frames" : "header with fps and elapsed");
		return false;
	}
	if (source->rows_out_of_step > source->rows / 4 &&
	    fabs(source->logged_ns - span_ns) > span_ns / 20)
		record_queue_note(
			&source->queue, source->time_ns, NOTE_SAMPLED_FRAMES,
			"The log holds only a sample of the frames",
			"the log holds one frame every %.0f ms, so its count, lows and hitches "
			"are not the game's. Set log_interval=0 in MangoHud",
			span_ns / (double)(source->rows - 1) / NS_PER_MS);
	return true;
}

static bool take_more(struct mangohud_source *source, struct error *error, enum source_step *step)
{
	struct slice line;

	if (!line_reader_take(&source->lines, &line)) {
		*step = line_reader_read(&source->lines, error);
		source->base.bytes_read = input_position(&source->lines.input);
		return *step == SOURCE_END ? take_end(source, error) : *step != SOURCE_FAILED;
	}
	if (slice_size(line) > LINE_LIMIT)
		return refuse_line(source, error, "it is too long for a MangoHud log");
	return source->separator ? take_row(source, line, error)
				 : take_preamble(source, line, error);
}

static enum source_step next_record(struct source *base, struct record *record, struct error *error)
{
	struct mangohud_source *source = CONTAINER_OF(base, struct mangohud_source, base);

	while (record_queue_is_empty(&source->queue)) {
		enum source_step step = SOURCE_RECORD;

		if (source->has_ended)
			return SOURCE_END;
		if (!take_more(source, error, &step))
			return SOURCE_FAILED;
		if (step == SOURCE_AGAIN)
			return step;
	}
	record_queue_take(&source->queue, record);
	return SOURCE_RECORD;
}

static void destroy(struct source *base)
{
	struct mangohud_source *source = CONTAINER_OF(base, struct mangohud_source, base);

	input_finish(&source->lines.input);
	record_queue_finish(&source->queue);
	free(source);
}

struct source *mangohud_source_open(struct input input)
{
	static const struct source_ops ops = { next_record, destroy };
	struct mangohud_source *source = allocate(1, sizeof(*source));

	source->base =
		(struct source){ .ops = &ops, .fd = input.fd, .bytes_total = input.file_size };
	/* Having "seen an event", the reader takes no row's first number for a line number. */
	source->lines = (struct line_reader){ .input = input, .has_seen_event = true };
	source->sink = record_queue_sink(&source->queue);
	return &source->base;
}
