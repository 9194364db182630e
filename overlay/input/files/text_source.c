/* Trace text from tracefs, trace-cmd and perf script, line by line. */
#include "readers.h"

#include "line_reader.h"
#include "repeats.h"
#include "text_remark.h"
#include "text_tables.h"
#include "trace_times.h"

#include <inttypes.h>
#include <stdlib.h>

struct text_source {
	struct source base;
	struct line_reader lines;
	struct text_tables tables;
	struct record_queue queue;
	struct trace_times times;
	struct repeats repeats;
	int64_t repeated_line; /* the one that the last line repeats, or 0 */
	bool has_ended, has_trace_lines;
	int64_t unreadable_count, first_unreadable_line;
	struct text_remark overrun, pending; /* they take their time from the next line */
};

static void settle_remarks(struct text_source *text, int64_t time_ns)
{
	if (text->overrun.kind == REMARK_OVERRUN)
		record_queue_loss(&text->queue, time_ns, time_ns, ID_UNKNOWN, text->overrun.count);
	if (text->pending.kind == REMARK_LOST)
		trace_times_put_loss(&text->times, text->pending.cpu, time_ns, text->pending.count);
	if (text->pending.kind == REMARK_CPU_STARTED)
		trace_times_put_late_cpu(&text->times, time_ns);
	text->overrun = text->pending = (struct text_remark){ 0 };
}

static void count_unreadable(struct text_source *text)
{
	if (!text->unreadable_count++)
		text->first_unreadable_line = text->lines.line_number;
}

static void read_remark(struct text_source *text, struct slice line)
{
	struct text_remark remark = text_remark_parse(line);

	if (remark.kind == REMARK_OVERRUN) {
		text->overrun = remark;
	} else if (remark.kind == REMARK_TRACE_CMD) {
		text->times.infers_late_cpus = true;
	} else if (remark.kind == REMARK_UNREADABLE) {
		/* Above the trace stand commands and prose. */
		if (text->has_trace_lines)
			count_unreadable(text);
	} else if (remark.kind != REMARK_HARMLESS) {
		if (text->pending.kind == REMARK_LOST)
			settle_remarks(text, text->times.cpus.newest_ns);
		text->pending = remark;
	}
}

static void read_perf_record(struct text_source *text, struct slice rest, struct record *record)
{
	if (!text_remark_parse_perf_record(rest, record))
		return;
	trace_times_advance(&text->times, record->time_ns);
	if (record->kind == RECORD_LOST) {
		trace_times_put_loss(&text->times, record->cpu, record->time_ns, record->lost);
		return;
	}

	struct text_thread *thread = text_tables_thread(&text->tables, record->tid);
	const char *name = record->data;

	thread->pid = record->pid;
	if (record->kind == RECORD_FORK)
		thread->name_size = 0;
	if (name)
		text_thread_rename(thread, (struct slice){ name, name + record->size });
	/* perf makes up a fork at time 0 for each task that was there already. */
	if (record->kind != RECORD_FORK || record->time_ns)
		record_queue_put(&text->queue, record);
}

static inline void identify_thread(struct text_source *text, const struct text_task *task,
				   struct record *sample)
{
	struct text_thread *thread = text_tables_thread(&text->tables, task->tid);
	bool has_moved = task->pid != ID_UNKNOWN && task->pid != thread->pid;

	if (has_moved) {
		thread->pid = task->pid;
		thread->name_size = 0;
	}
	sample->pid = thread->pid;
	if (task->name.start && text_thread_rename(thread, task->name))
		record_queue_put(&text->queue, &(struct record){ .kind = RECORD_COMM,
								 .time_ns = sample->time_ns,
								 .data = thread->name,
								 .size = thread->name_size,
								 .pid = sample->pid,
								 .tid = sample->tid,
								 .cpu = sample->cpu });
}

/* perf's period, or the "(+20)" of `trace-cmd report --ts-diff`. */
static void skip_number_column(struct slice *rest)
{
	struct slice after = *rest;
	bool is_difference = slice_take_word(&after, "(+");
	int64_t number;

	if (slice_take_number(&after, &number) &&
	    slice_take_word(&after, is_difference ? ")" : " "))
		*rest = after;
	slice_skip_blanks(rest);
}

/* Whether `record` is a sample to be yielded. */
static inline bool read_event(struct text_source *text, const struct text_task *task,
			      struct slice rest, struct record *record)
{
	if (slice_size(rest) && (is_digit(*rest.start) || *rest.start == '('))
		skip_number_column(&rest);
	if (slice_take_word(&rest, "PERF_RECORD_")) {
		read_perf_record(text, rest, record);
		return false;
	}
	if (!text_tables_take_event(&text->tables, &rest, &record->format, &text->queue)) {
		if (!slice_take_word(&rest, "<")) /* "<stack trace>" */
			count_unreadable(text);
		return false;
	}
	text->has_trace_lines = true;
	if (!record->format)
		return false;
	record->data = rest.start;
	record->size = (uint32_t)slice_size(rest);
	if (task->tid != ID_UNKNOWN)
		identify_thread(text, task, record);
	trace_times_advance(&text->times, record->time_ns);
	return true;
}

static inline bool read_line(struct text_source *text, struct slice content, struct record *record)
{
	struct text_line line;
	struct text_task task;

	if (!text_line_split(content, &line) ||
	    !text_tables_task(&text->tables, line.task, &task)) {
		read_remark(text, content);
		return false;
	}
	text->repeated_line =
		repeats_check(&text->repeats, &line, task.tid, text->lines.line_number);
	if (text->repeated_line)
		return false;
	if (text->pending.kind || text->overrun.kind)
		settle_remarks(text, line.time_ns);
	*record = (struct record){ .kind = RECORD_SAMPLE,
				   .time_ns = line.time_ns,
				   .pid = task.pid,
				   .tid = task.tid,
				   .cpu = task.cpu };

	bool is_sample = read_event(text, &task, line.rest, record);

	trace_times_note(&text->times, task.cpu, line.time_ns);
	return is_sample;
}

static enum source_step end_input(struct text_source *text, struct error *error)
{
	int64_t time_ns = text->times.cpus.newest_ns;

	if (!text->has_trace_lines)
		return input_fail(
			&text->lines.input, error,
			"it holds no trace lines. Each needs a pid, a time in seconds and "
			"an event, as from `trace-cmd report`, tracefs's `trace` or "
			"`perf script`");
	if (text->pending.kind == REMARK_LOST)
		settle_remarks(text, time_ns);
	if (text->unreadable_count)
		record_queue_note(
			&text->queue, time_ns, "unreadable-lines", "some lines could not be read",
			"%" PRId64 " %s could not be read as trace text, %sline %" PRId64 ".",
			text->unreadable_count, text->unreadable_count == 1 ? "line" : "lines",
			text->unreadable_count == 1 ? "at " : "from ", text->first_unreadable_line);
	if (text->lines.lacks_last_line_ending)
		record_queue_note(&text->queue, time_ns, "cut-off", NULL,
				  "The last line has no line ending, so the text may be cut off.");
	text->has_ended = true;
	return SOURCE_RECORD;
}

/* SOURCE_RECORD means that there is more to do. */
static enum source_step read_more(struct text_source *text, struct error *error)
{
	enum source_step step = line_reader_read(&text->lines, error);

	text->base.bytes_read = text->lines.input.offset;
	/* A stream that has run dry should show what it has. */
	if (step == SOURCE_AGAIN && text->times.window_count) {
		trace_times_put_horizon(&text->times, text->times.cpus.newest_ns);
		return SOURCE_RECORD;
	}
	return step == SOURCE_END ? end_input(text, error) : step;
}

static enum source_step next_record(struct source *source, struct record *record,
				    struct error *error)
{
	struct text_source *text = CONTAINER_OF(source, struct text_source, base);
	struct slice line;

	while (record_queue_is_empty(&text->queue)) {
		if (text->has_ended)
			return SOURCE_END;
		if (!line_reader_take(&text->lines, &line)) {
			enum source_step step = read_more(text, error);

			if (step != SOURCE_RECORD)
				return step;
		} else if (slice_size(line) > LINE_LIMIT) {
			return input_fail(&text->lines.input, error,
					  "line %" PRId64 " is longer than the limit of 64 KiB",
					  text->lines.line_number);
		} else if (read_line(text, line, record)) {
			if (record_queue_is_empty(&text->queue))
				return SOURCE_RECORD;
			record_queue_put(&text->queue, record);
		} else if (text->repeated_line) {
			return input_fail(&text->lines.input, error,
					  "line %" PRId64 " repeats line %" PRId64
					  ", so the trace or "
					  "a part of it seems to be there twice. Remove the copy",
					  text->lines.line_number, text->repeated_line);
		}
	}
	record_queue_take(&text->queue, record);
	return SOURCE_RECORD;
}

static void destroy(struct source *source)
{
	struct text_source *text = CONTAINER_OF(source, struct text_source, base);

	input_finish(&text->lines.input);
	text_tables_finish(&text->tables);
	record_queue_finish(&text->queue);
	trace_times_finish(&text->times);
	free(text);
}

struct source *text_source_open(struct input input, struct error *error)
{
	static const struct source_ops ops = { next_record, destroy };
	struct text_source *text = allocate(1, sizeof(*text));

	text->base = (struct source){ .ops = &ops, .fd = input.fd, .bytes_total = input.file_size };
	text->times.queue = &text->queue;
	text->lines.input = input;
	(void)error;
	return &text->base;
}
