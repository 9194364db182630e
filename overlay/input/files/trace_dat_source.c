/* Turns the messages of the process that reads trace.dat into records. */
#include "readers.h"

#include "common/map.h"
#include "cursor.h"
#include "trace_dat.h"
#include "trace_times.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

struct trace_dat_source {
	struct source base;
	struct input pipe;
	pid_t child;
	struct map format_of_id;
	struct record_queue queue;
	struct trace_times times;
	int64_t damaged_count;
	bool has_ended;
};

static void add_format(struct trace_dat_source *dat, const struct trace_dat_message *message,
		       struct cursor body)
{
	if (map_get(&dat->format_of_id, (uint64_t)message->value))
		return;

	const char *system = cursor_string(&body);
	struct record_format *format = record_format_for_text(system, cursor_string(&body));

	format->is_text = false;
	format->is_byte_swapped = message->is_byte_swapped;
	format->id = (uint32_t)message->value;
	map_put(&dat->format_of_id, (uint64_t)message->value, format);
}

static void add_field(struct record_format *format, struct cursor body)
{
	const char *bytes = cursor_take(&body, sizeof(struct record_field));

	if (!format || !bytes)
		return;
	format->fields = reallocate(format->fields, ++format->field_count, sizeof(*format->fields));

	struct record_field *field = &format->fields[format->field_count - 1];

	memcpy(field, bytes, sizeof(*field));
	field->name = duplicate_text(cursor_string(&body));
}

static void put_for_thread(struct trace_dat_source *dat, const struct trace_dat_message *message,
			   const struct record_format *format, struct cursor body)
{
	record_queue_put(&dat->queue,
			 &(struct record){ .kind = format ? RECORD_SAMPLE : RECORD_COMM,
					   .time_ns = message->time_ns,
					   .format = format,
					   .data = body.at,
					   .size = (uint32_t)(format ? body.left
								     : strnlen(body.at, body.left)),
					   .pid = ID_UNKNOWN,
					   .tid = message->tid,
					   .cpu = message->cpu });
	trace_times_advance(&dat->times, message->time_ns);
}

static bool end_input(struct trace_dat_source *dat, bool is_whole, struct error *error)
{
	int64_t time_ns = dat->times.cpus.newest_ns;

	if (!time_ns) {
		input_fail(&dat->pipe, error, "it is trace.dat, but %s",
			   is_whole ? "holds no events: none were recorded, or it is cut off"
				    : "cut off, or too damaged for libtracecmd");
		return false;
	}
	record_queue_damaged(&dat->queue, time_ns, dat->damaged_count);
	if (!is_whole)
		record_queue_note(&dat->queue, time_ns, "cut-off", "recording is damaged",
				  "The recording is damaged, and libtracecmd could not read all of "
				  "it. The figures cover only what it could.");
	dat->has_ended = true;
	return true;
}

static bool read_message(struct trace_dat_source *dat, const struct trace_dat_message *message,
			 struct cursor body, struct error *error)
{
	struct record_format *format = map_get(&dat->format_of_id, (uint64_t)message->value);

	dat->base.bytes_read = min_i64(message->bytes_read, dat->base.bytes_total);
	switch (message->kind) {
	case TRACE_DAT_FORMAT:
		add_format(dat, message, body);
		break;
	case TRACE_DAT_FIELD:
		add_field(format, body);
		break;
	case TRACE_DAT_SAMPLE:
		if (format)
			put_for_thread(dat, message, format, body);
		/* fall through */
	case TRACE_DAT_SKIPPED:
		trace_times_note(&dat->times, message->cpu, message->time_ns);
		break;
	case TRACE_DAT_NAME:
		put_for_thread(dat, message, NULL, body);
		break;
	case TRACE_DAT_LOST:
		trace_times_put_loss(&dat->times, message->cpu, message->time_ns, message->value);
		break;
	case TRACE_DAT_TICKS:
		record_queue_note(
			&dat->queue, 0, "clock", "times are not in seconds",
			"The clock \"%s\" does not count nanoseconds, so all times and rates are "
			"wrong, unless trace-cmd had --tsc2nsec. Record again with `-C mono`.",
			cursor_string(&body));
		break;
	case TRACE_DAT_REFUSAL:
		input_fail(&dat->pipe, error, "%s", cursor_string(&body));
		return false;
	case TRACE_DAT_END:
		/* The library reads a list of CPUs that is cut off as one of idle CPUs. */
		if (message->value)
			record_queue_note(&dat->queue, dat->times.cpus.newest_ns, "cut-off", NULL,
					  "The recording's last buffer holds no events, so it may "
					  "be cut off.");
		return end_input(dat, true, error);
	default:
		dat->damaged_count++;
	}
	return true;
}

/* SOURCE_RECORD means that there is more to do. */
static enum source_step read_more(struct trace_dat_source *dat, struct error *error)
{
	struct buffer *buffer = &dat->pipe.buffer;
	struct cursor held = { .at = buffer_data(buffer), .left = buffer_size(buffer) };
	struct trace_dat_message message = { 0 };
	const char *header = cursor_take(&held, sizeof(message));

	if (header)
		memcpy(&message, header, sizeof(message));

	struct cursor body = { .at = cursor_take(&held, message.size), .left = message.size };
	/* A child whose memory the library has overwritten may send anything. */
	bool is_sound = message.size <= RECORD_SIZE_LIMIT && message.value >= 0 &&
			(uint64_t)message.time_ns < (uint64_t)RECORD_TIME_LIMIT;

	if (is_sound && header && body.at) {
		buffer->start += sizeof(message) + message.size;
		return read_message(dat, &message, body, error) ? SOURCE_RECORD : SOURCE_FAILED;
	}

	enum source_step step = is_sound ? input_read(&dat->pipe, error) : SOURCE_END;

	if (step != SOURCE_END)
		return step;
	return end_input(dat, false, error) ? SOURCE_RECORD : SOURCE_FAILED;
}

static enum source_step next_record(struct source *source, struct record *record,
				    struct error *error)
{
	struct trace_dat_source *dat = CONTAINER_OF(source, struct trace_dat_source, base);

	while (record_queue_is_empty(&dat->queue)) {
		enum source_step step = dat->has_ended ? SOURCE_END : read_more(dat, error);

		if (step != SOURCE_RECORD)
			return step;
	}
	record_queue_take(&dat->queue, record);
	return SOURCE_RECORD;
}

static void destroy(struct source *source)
{
	struct trace_dat_source *dat = CONTAINER_OF(source, struct trace_dat_source, base);

	kill(dat->child, SIGKILL);
	while (waitpid(dat->child, NULL, 0) < 0 && errno == EINTR)
		;
	for (size_t i = 0; i < dat->format_of_id.capacity; i++)
		record_format_destroy(dat->format_of_id.slots[i].value);
	map_finish(&dat->format_of_id);
	input_finish(&dat->pipe);
	record_queue_finish(&dat->queue);
	trace_times_finish(&dat->times);
	free(dat);
}

struct source *trace_dat_source_open(struct input input, struct error *error)
{
	static const struct source_ops ops = { next_record, destroy };
	struct trace_dat_source *dat = NULL;
	int ends[2] = { -1, -1 };
	pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

	if (child == 0) {
		close(ends[0]);
		trace_dat_send_all(input.fd, ends[1]);
	}
	if (child < 0) {
		input_fail(&input, error, "cannot start a process to read it: %s", strerror(errno));
		close(ends[0]);
	} else {
		dat = allocate(1, sizeof(*dat));
		dat->base = (struct source){ &ops, ends[0], .bytes_total = input.file_size };
		dat->child = child;
		dat->times = (struct trace_times){ .queue = &dat->queue, .infers_late_cpus = true };
		input_init(&dat->pipe, ends[0], input.name, input.may_block);
	}
	close(ends[1]);
	input_finish(&input);
	return dat ? &dat->base : NULL;
}
