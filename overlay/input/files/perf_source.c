/* Turns perf.data's records into ours, and tells from its rounds how far time has surely come. */
#include "readers.h"

#include "common/perf_data.h"
#include "cpu_times.h"
#include "perf_file.h"
#include "perf_frames.h"

#include <inttypes.h>
#include <stdlib.h>

/* Older headers lack it. It marks samples that the user's own filter dropped. */
enum { MISC_LOST_SAMPLES_BPF = 1 << 15 };

struct perf_source {
	struct source base;
	struct perf_frames frames;
	struct perf_events events;
	struct record_queue queue;
	bool is_pipe_form, has_end_mark, is_within_round, has_ended;
	struct cpu_times times;
	int64_t round_newest_ns, horizon_ns;
	int64_t lost_in_rings, lost_by_events, damaged_count;
};

static void put_horizon(struct perf_source *perf, int64_t time_ns)
{
	perf->horizon_ns = time_ns;
	record_queue_put(&perf->queue,
			 &(struct record){ .kind = RECORD_HORIZON, .time_ns = time_ns });
}

/* Every ring was drained in this round, so nothing older than the last round is still to come. */
static void end_round(struct perf_source *perf, struct cursor body)
{
	perf->has_end_mark = body.left == strlen(PERF_DATA_END_MARK) &&
			     memcmp(body.at, PERF_DATA_END_MARK, body.left) == 0;
	if (!perf->events.is_own && perf->round_newest_ns > perf->horizon_ns)
		put_horizon(perf, perf->round_newest_ns);
	perf->round_newest_ns = perf->times.newest_ns;
	perf->is_within_round = false;
}

static bool read_name(struct perf_frame *frame, struct record *record)
{
	record->kind = frame->misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_EXEC : RECORD_COMM;
	record->pid = (int32_t)cursor_u32(&frame->body);
	record->tid = (int32_t)cursor_u32(&frame->body);
	record->data = frame->body.at;
	record->size = (uint32_t)strnlen(frame->body.at, frame->body.left);
	return true;
}

static bool read_task(const struct perf_source *perf, struct perf_frame *frame,
		      struct record *record)
{
	record->kind = frame->type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
	record->pid = (int32_t)cursor_u32(&frame->body);

	int32_t parent_pid = (int32_t)cursor_u32(&frame->body);

	record->tid = (int32_t)cursor_u32(&frame->body);

	int32_t parent_tid = (int32_t)cursor_u32(&frame->body);

	if (record->kind == RECORD_EXIT)
		return true;
	record->parent.pid = parent_pid;
	record->parent.tid = parent_tid;
	/* perf makes up a fork at time 0 for each task that was there already. */
	return record->time_ns || perf->events.is_own;
}

static int64_t read_count(struct cursor *body)
{
	uint64_t count = cursor_u64(body);

	return count < INT64_MAX ? (int64_t)count : INT64_MAX;
}

static bool read_loss(struct perf_source *perf, struct perf_frame *frame, struct record *record)
{
	int64_t since_ns = max_i64(cpu_times_newest(&perf->times, record->cpu), perf->horizon_ns);

	cursor_u64(&frame->body); /* an event's id */
	record->kind = RECORD_LOST;
	record->lost = read_count(&frame->body);
	/* Our own files say themselves where their gaps are. */
	if (perf->events.is_own || frame->body.has_overrun)
		return true;
	if (!record->time_ns)
		record->time_ns = perf->times.newest_ns;
	cpu_times_note(&perf->times, record->cpu, record->time_ns);
	perf->lost_in_rings = add_saturating(perf->lost_in_rings, record->lost);
	record_queue_loss(&perf->queue, since_ns, record->time_ns, record->cpu, record->lost);
	return false;
}

/* A record of the kernel's that is no sample. Whether `record` is to be yielded. */
static bool read_side_record(struct perf_source *perf, struct perf_frame *frame,
			     struct record *record)
{
	*record = (struct record){ .time_ns = perf->times.newest_ns,
				   .pid = ID_UNKNOWN,
				   .tid = ID_UNKNOWN,
				   .cpu = ID_UNKNOWN };

	bool is_whole = perf_events_take_sample_id(&perf->events, &frame->body, record);
	bool is_wanted = false;

	if (is_whole && frame->type == PERF_RECORD_COMM)
		is_wanted = read_name(frame, record);
	else if (is_whole && frame->type == PERF_RECORD_LOST)
		is_wanted = read_loss(perf, frame, record);
	else if (is_whole)
		is_wanted = read_task(perf, frame, record);
	if (!is_whole || frame->body.has_overrun) {
		perf->damaged_count++;
		return false;
	}
	if (is_wanted)
		cpu_times_note(&perf->times, record->cpu, record->time_ns);
	return is_wanted;
}

static inline bool read_sample(struct perf_source *perf, const char *body, size_t size,
			       struct record *record)
{
	const struct perf_event *event = perf_events_read_sample(&perf->events, body, size, record);

	if (!event)
		perf->damaged_count++;
	if (!event || !event->format)
		return false;
	cpu_times_note(&perf->times, record->cpu, record->time_ns);
	perf->is_within_round = true;
	if (event->is_tick)
		put_horizon(perf, record->time_ns);
	return true;
}

static inline bool read_frame(struct perf_source *perf, struct perf_frame *frame,
			      struct record *record)
{
	switch (frame->type) {
	case PERF_RECORD_SAMPLE:
		return read_sample(perf, frame->body.at, frame->body.left, record);
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_LOST:
		return read_side_record(perf, frame, record);
	case PERF_RECORD_LOST_SAMPLES:
		if (!(frame->misc & MISC_LOST_SAMPLES_BPF))
			perf->lost_by_events =
				add_saturating(perf->lost_by_events, read_count(&frame->body));
		return false;
	case PERF_DATA_FINISHED_ROUND:
		end_round(perf, frame->body);
		return false;
	default:
		return false;
	}
}

/* The pipe form describes its events in records of their own, before any sample. */
static bool read_description(struct perf_source *perf, struct perf_frame *frame,
			     struct error *error)
{
	struct perf_events *events = &perf->events;
	struct cursor ids = frame->body;

	if (frame->type == PERF_DATA_ATTR) {
		cursor_u32(&ids); /* the attribute's type */

		uint32_t size = cursor_u32(&ids);

		size = size ? size : PERF_ATTR_SIZE_VER0;
		ids = frame->body;
		frame->body.left = cursor_take(&ids, size) ? size : 0;
		if (!perf_events_add(events, frame->body, ids, error))
			return false;
	} else if (frame->type == PERF_DATA_TRACING) {
		if (!perf_events_add_tracing_data(events, frame->body, error))
			return false;
	}
	if (frame->type == PERF_RECORD_SAMPLE || (events->has_formats && events->count))
		return perf_events_announce(events, &perf->queue, error);
	return true;
}

/* The pipe form does not know its size. Ours ends in a mark, and perf's with a whole round. */
static bool lacks_its_end(const struct perf_source *perf)
{
	return perf->is_pipe_form &&
	       (perf->events.is_own ? !perf->has_end_mark : perf->is_within_round);
}

static void put_closing_notes(struct perf_source *perf)
{
	const struct input *input = &perf->frames.input;

	/* The events' own counts include every LOST record, and what was lost after the last. */
	if (perf->lost_by_events > perf->lost_in_rings)
		record_queue_loss(&perf->queue, perf->times.newest_ns, perf->times.newest_ns,
				  ID_UNKNOWN, perf->lost_by_events - perf->lost_in_rings);
	record_queue_damaged(&perf->queue, perf->times.newest_ns, perf->damaged_count);
	if (perf->frames.is_damaged)
		record_queue_note(&perf->queue, perf->times.newest_ns, "cut-off",
				  "recording is damaged",
				  "The recording is damaged near byte %" PRId64
				  ". The figures cover only what comes before.",
				  input_position(input));
	else if (perf_frames_are_cut_off(&perf->frames) || lacks_its_end(perf))
		record_queue_note(&perf->queue, perf->times.newest_ns, "cut-off",
				  "recording is cut off",
				  "The recording is cut off. The figures cover what it holds.");
}

static bool end_input(struct perf_source *perf, struct error *error)
{
	struct error cause;

	if (!perf->events.announced_count) {
		if (perf->frames.is_past_limit)
			error_set(&cause, TRACING_DATA_REFUSAL);
		else if (!perf->events.count || perf->frames.is_damaged ||
			 perf_frames_are_cut_off(&perf->frames))
			error_set(&cause, "it is cut off or damaged within its header");
		else
			perf_events_announce(&perf->events, &perf->queue, &cause);
		input_fail(&perf->frames.input, error, "%s", cause.text);
		return false;
	}
	put_closing_notes(perf);
	perf->has_ended = true;
	return true;
}

OUT_OF_LINE enum source_step next_of_any_kind(struct perf_source *perf, struct record *record,
					      struct error *error)
{
	struct perf_frame frame;
	struct error cause;

	while (record_queue_is_empty(&perf->queue)) {
		if (perf->has_ended)
			return SOURCE_END;

		enum source_step step = perf_frames_next(&perf->frames, &frame, error);

		perf->base.bytes_read = perf->frames.input.offset;
		if (step == SOURCE_END) {
			if (!end_input(perf, error))
				return SOURCE_FAILED;
		} else if (step != SOURCE_RECORD) {
			return step;
		} else if (!perf->events.announced_count || frame.type == PERF_DATA_ATTR ||
			   frame.type == PERF_DATA_TRACING) {
			if (!read_description(perf, &frame, &cause))
				return input_fail(&perf->frames.input, error, "%s", cause.text);
		} else if (read_frame(perf, &frame, record)) {
			return SOURCE_RECORD;
		}
	}
	record_queue_take(&perf->queue, record);
	return SOURCE_RECORD;
}

static enum source_step next_record(struct source *source, struct record *record,
				    struct error *error)
{
	struct perf_source *perf = CONTAINER_OF(source, struct perf_source, base);
	size_t size;
	const char *body = perf->events.announced_count && record_queue_is_empty(&perf->queue)
				   ? perf_frames_take_sample(&perf->frames, &size)
				   : NULL;

	if (body && read_sample(perf, body, size, record))
		return SOURCE_RECORD;
	return next_of_any_kind(perf, record, error);
}

static void destroy(struct source *source)
{
	struct perf_source *perf = CONTAINER_OF(source, struct perf_source, base);

	perf_frames_finish(&perf->frames);
	perf_events_finish(&perf->events);
	record_queue_finish(&perf->queue);
	cpu_times_finish(&perf->times);
	free(perf);
}

static struct perf_source *create(struct input input)
{
	static const struct source_ops ops = { next_record, destroy };
	struct perf_source *perf = allocate(1, sizeof(*perf));

	perf->base = (struct source){ .ops = &ops, .fd = input.fd, .bytes_total = input.file_size };
	perf->frames.input = input;
	return perf;
}

struct source *source_open_perf_stream(int fd)
{
	struct input input;

	input_init(&input, fd, "the stream of events", false);

	struct perf_source *perf = create(input);

	perf->frames.bytes_to_skip = PERF_DATA_PIPE_HEADER_SIZE;
	return &perf->base;
}

struct source *perf_source_open_pipe_form(struct input input, struct error *error)
{
	struct perf_source *perf = create(input);

	(void)error;
	perf->frames.bytes_to_skip = PERF_DATA_PIPE_HEADER_SIZE;
	perf->is_pipe_form = perf->is_within_round = true;
	return &perf->base;
}

struct source *perf_source_open_file_form(struct input input, struct error *error)
{
	struct perf_source *perf = create(input);
	struct error cause;

	if (perf_file_read_header(&perf->frames.input, &perf->events, &cause) &&
	    perf_events_announce(&perf->events, &perf->queue, &cause))
		return &perf->base;
	input_fail(&perf->frames.input, error, "%s", cause.text);
	destroy(&perf->base);
	return NULL;
}
