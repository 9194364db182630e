/* A Sysprof capture, with a mark for each request, wait, vblank and loss, and counters. */
#include "view/exporter.h"

#include "common/map.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sysprof-capture.h>
#include <unistd.h>

enum { ANY_CPU = -1, NO_PID = -1, COUNTER_LIMIT = 4096, MESSAGE_SIZE = 512 };

struct sysprof {
	struct exporter base;
	SysprofCaptureWriter *writer;
	int fd;
	int failure;           /* the errno of the first write that failed */
	struct map counter_of; /* from the hash of a counter's description into `counter_ids` */
	unsigned int counter_ids[COUNTER_LIMIT];
	bool has_dropped_counters;
};

static struct sysprof *sysprof_of(struct exporter *exporter)
{
	return CONTAINER_OF(exporter, struct sysprof, base);
}

static void check(struct sysprof *sysprof, bool is_written)
{
	if (!is_written && !sysprof->failure)
		sysprof->failure = errno ? errno : EIO;
}

static void mark(struct sysprof *sysprof, int32_t pid, int64_t start_ns, int64_t duration_ns,
		 const char *group, const char *name, const char *message)
{
	/* The library would cut it in the middle of a character. */
	char fitted[sizeof(((SysprofCaptureMark *)NULL)->name)];

	text_clean(fitted, sizeof(fitted), name);
	check(sysprof,
	      sysprof_capture_writer_add_mark(sysprof->writer, start_ns, ANY_CPU, pid,
					      (uint64_t)duration_ns, group, fitted, message));
}

/* Ends the message with the request's context, engine and seqno. */
static void append_request(char message[MESSAGE_SIZE], const struct request_span *request)
{
	size_t used = strlen(message);

	if (request->key == REQUEST_KEY_NONE)
		snprintf(message + used, MESSAGE_SIZE - used, " engine=%s", request->engine);
	else
		snprintf(message + used, MESSAGE_SIZE - used,
			 " context=%" PRIu32 " engine=%s seqno=%" PRIu32,
			 request_key_context(request->key), request->engine,
			 (uint32_t)request->key);
}

static void sysprof_wait(struct exporter *exporter, const struct wait_span *wait)
{
	const struct blame *blame = wait->behind.count ? &wait->behind.items[0] : NULL;
	char message[MESSAGE_SIZE];
	char behind[2 * NAME_SIZE] = "";

	if (blame && blame->ns == NOT_MEASURED)
		snprintf(behind, sizeof(behind), " (%s also had work queued)", blame->client.name);
	else if (blame)
		snprintf(behind, sizeof(behind), " (behind %s, est. %s)", blame->client.name,
			 format_duration(blame->ns).text);
	snprintf(message, sizeof(message), "%s%s%s tid=%d", wait->thread_name,
		 wait->is_stall ? " stalled" : "", behind, wait->tid);
	if (wait->awaited)
		append_request(message, wait->awaited);
	mark(sysprof_of(exporter), wait->client.pid, wait->start_ns, wait->duration_ns,
	     wait->is_for_display ? "Display wait"
	     : wait->is_open      ? "GPU wait, open"
				  : "GPU wait",
	     wait->client.name, message);
}

static void sysprof_request(struct exporter *exporter, const struct request_span *request)
{
	char name[2 * LABEL_SIZE];
	char message[MESSAGE_SIZE];

	snprintf(name, sizeof(name), "%s%s%s", request->device, request->device[0] ? " " : "",
		 request->engine[0] ? request->engine : "unknown engine");
	snprintf(message, sizeof(message), "%s%s", request->client.name,
		 request->finish_ns == NOT_MEASURED ? " (finish not seen)" : "");
	append_request(message, request);
	mark(sysprof_of(exporter), request->client.pid, request->submit_ns,
	     max_i64(request->end_ns - request->submit_ns, 0), "GPU request", name, message);
}

static void sysprof_frame(struct exporter *exporter, const struct frame_span *frame)
{
	mark(sysprof_of(exporter), frame->client.pid, frame->start_ns, frame->duration_ns,
	     frame->hitch ? "hitch" : "frame", frame->client.name,
	     frame->hitch ? frame->hitch->summary : "");
}

static void sysprof_vblank(struct exporter *exporter, const struct event *vblank)
{
	char name[LABEL_SIZE];
	char message[LABEL_SIZE];

	snprintf(name, sizeof(name), "crtc %" PRIu32, vblank->vblank.crtc);
	snprintf(message, sizeof(message), "sequence=%" PRIu32, vblank->vblank.sequence);
	mark(sysprof_of(exporter), NO_PID, vblank->time_ns, 0, "vblank", name, message);
}

static void sysprof_loss(struct exporter *exporter, const struct event *loss)
{
	mark(sysprof_of(exporter), NO_PID, loss->time_ns, 0, "gpu-overlay", "events lost",
	     loss->lost > 0 ? format_count(loss->lost).text : "an unknown number");
}

static void sysprof_marker(struct exporter *exporter, const struct marker *marker)
{
	mark(sysprof_of(exporter), marker->pid, marker->time_ns, 0, "marker", marker->thread_name,
	     marker->text);
}

/* NULL past the limit. */
static const unsigned int *id_of(struct sysprof *sysprof, const struct counter *counter)
{
	SysprofCaptureCounter definition = { .category = "GPU" };
	char description[2 * NAME_SIZE];

	if (counter->pid > 0)
		snprintf(description, sizeof(description), "pid %d %s", counter->pid,
			 counter->where);
	else
		snprintf(description, sizeof(description), "%s", counter->where);
	text_clean(definition.name, sizeof(definition.name), counter->quantity);
	text_clean(definition.description, sizeof(definition.description), description);

	uint64_t key = map_key_of_bytes(&definition, sizeof(definition));
	unsigned int *id = map_get(&sysprof->counter_of, key);

	if (id || sysprof->counter_of.count == COUNTER_LIMIT)
		return id;
	id = &sysprof->counter_ids[sysprof->counter_of.count];
	*id = sysprof_capture_writer_request_counter(sysprof->writer, 1);
	map_put(&sysprof->counter_of, key, id);
	definition.id = *id;
	definition.type = SYSPROF_CAPTURE_COUNTER_DOUBLE;
	check(sysprof, sysprof_capture_writer_define_counters(sysprof->writer, counter->time_ns,
							      ANY_CPU, NO_PID, &definition, 1));
	return id;
}

static void sysprof_counter(struct exporter *exporter, const struct counter *counter)
{
	struct sysprof *sysprof = sysprof_of(exporter);
	const unsigned int *id = id_of(sysprof, counter);
	SysprofCaptureCounterValue value = { .vdbl = counter->value };

	if (id)
		check(sysprof,
		      sysprof_capture_writer_set_counters(sysprof->writer, counter->time_ns,
							  ANY_CPU, NO_PID, id, &value, 1));
	else
		sysprof->has_dropped_counters = true;
}

static void add_note(struct sysprof *sysprof, int64_t time_ns, bool is_warning, const char *text)
{
	/* GLib's log levels, which Sysprof shows. */
	enum { LEVEL_WARNING = 1 << 4, LEVEL_MESSAGE = 1 << 5 };

	check(sysprof, sysprof_capture_writer_add_log(sysprof->writer, time_ns, ANY_CPU, NO_PID,
						      is_warning ? LEVEL_WARNING : LEVEL_MESSAGE,
						      "gpu-overlay", text));
}

static void close_writer(struct sysprof *sysprof)
{
	if (sysprof->writer)
		sysprof_capture_writer_unref(sysprof->writer);
	sysprof->writer = NULL;
}

static bool sysprof_finish(struct exporter *exporter, const struct snapshot *total)
{
	struct sysprof *sysprof = sysprof_of(exporter);
	const int64_t range[] = { total->start_ns, total->start_ns + total->duration_ns };

	for (size_t i = 0; i < total->client_count; i++) {
		const struct client_label *label = &total->clients[i].label;

		check(sysprof,
		      sysprof_capture_writer_add_process(sysprof->writer, total->start_ns, ANY_CPU,
							 label->pid, label->name));
	}
	for (size_t i = 0; i < total->note_count; i++)
		add_note(sysprof, total->start_ns, total->notes[i].is_warning,
			 total->notes[i].text);
	if (sysprof->has_dropped_counters)
		add_note(sysprof, total->start_ns, true, "only the first 4,096 counters are here");
	check(sysprof, sysprof_capture_writer_flush(sysprof->writer));
	close_writer(sysprof);

	/* The library stamps the file with the times at which it ran, up to its last moment. */
	check(sysprof, pwrite(sysprof->fd, range, sizeof(range),
			      offsetof(SysprofCaptureFileHeader, time)) == (ssize_t)sizeof(range));
	errno = sysprof->failure;
	return !sysprof->failure;
}

static void sysprof_destroy(struct exporter *exporter)
{
	struct sysprof *sysprof = sysprof_of(exporter);

	close_writer(sysprof);
	map_finish(&sysprof->counter_of);
	free(sysprof);
}

struct exporter *exporter_open_sysprof(FILE *out, struct error *error)
{
	static const struct exporter_ops ops = {
		.wait = sysprof_wait,
		.request = sysprof_request,
		.frame = sysprof_frame,
		.vblank = sysprof_vblank,
		.loss = sysprof_loss,
		.marker = sysprof_marker,
		.counter = sysprof_counter,
		.finish = sysprof_finish,
		.destroy = sysprof_destroy,
	};
	int fd = fileno(out);

	/* The library empties the file, and the header is written last. */
	if (lseek(fd, 0, SEEK_END) != 0 || (fcntl(fd, F_GETFL) & O_APPEND)) {
		error_set(error,
			  "a Sysprof capture cannot be streamed: give -o the name of a file");
		return NULL;
	}

	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	SysprofCaptureWriter *writer = sysprof_capture_writer_new_from_fd(copy, 0);

	if (!writer) {
		error_set(error, "cannot write a Sysprof capture: %s", strerror(errno));
		close(copy);
		return NULL;
	}

	struct sysprof *sysprof = allocate(1, sizeof(*sysprof));

	sysprof->base.ops = &ops;
	sysprof->writer = writer;
	sysprof->fd = fd;
	return &sysprof->base;
}
