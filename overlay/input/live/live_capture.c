/*
 * Talks to the capture program. A sealed process cannot open events on a CPU that comes online, as
 * all but one do after a suspend. It says so, and is stopped and replaced by a fresh one, which
 * counts the time between them as a gap. The caller sees one source throughout.
 */
#include "input/capture_access.h"

#include "process.h"
#include "streams.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATH_TIMEOUT_MS = 500 };

struct capture {
	struct source source; /* its `fd` is a copy of the current stream's, or -1 */
	struct capture_launcher launcher;
	struct capture_process process, replaced;
	struct streams streams;
	bool is_stopping, is_replacing;

	struct capture_access access;
	struct capture_request request;
	struct capture_reply reply;
	struct sensor_grants grants;
	bool has_grants;
};

static bool send_request(struct capture *capture, enum capture_verb verb)
{
	capture->request.verb = verb;
	return send(capture->process.control_fd, &capture->request, sizeof(capture->request),
		    MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

static struct capture_reply ask_to_start(struct capture *capture)
{
	int fd = capture->process.control_fd;
	struct capture_reply reply;

	sensor_grants_close(&capture->grants);
	capture->has_grants = !capture->access.spawn_error &&
			      send_request(capture, CAPTURE_VERB_START) &&
			      sensor_grants_receive(fd, &capture->grants);
	if (capture->has_grants &&
	    TEMP_FAILURE_RETRY(recv(fd, &reply, sizeof(reply), 0)) == sizeof(reply) &&
	    reply.version == CAPTURE_PROTOCOL_VERSION)
		return reply;
	return (struct capture_reply){ .outcome = CAPTURE_NOT_RUNNING,
				       .error = capture->access.spawn_error };
}

static bool start_stream(struct capture *capture)
{
	int *fd = &capture->source.fd, stream_fd = capture->process.stream_fd;

	capture->reply = ask_to_start(capture);
	if (capture->reply.outcome != CAPTURE_STARTED)
		return false;

	int copy = *fd < 0 ? fcntl(stream_fd, F_DUPFD_CLOEXEC, 0) : dup3(stream_fd, *fd, O_CLOEXEC);

	if (copy < 0) {
		capture->reply.outcome = CAPTURE_PERF_FAILED;
		capture->reply.error = errno;
		return false;
	}
	*fd = copy;
	streams_add(&capture->streams, stream_fd);
	capture->process.stream_fd = -1;
	return true;
}

static bool replace_process(struct capture *capture, struct error *error)
{
	struct capture_advice advice;

	/* The latest is still closing its events, which the fresh one need not wait for. */
	capture_process_finish(&capture->replaced);
	capture_release(capture);
	capture->replaced = capture->process;
	capture->access.spawn_error = capture_process_init(&capture->process, &capture->launcher);
	capture->request.gap_from_ns = capture->streams.horizon_ns + 1;
	capture->is_replacing = false;
	if (start_stream(capture)) {
		/* The sensors have the first process's. */
		sensor_grants_close(&capture->grants);
		return true;
	}
	capture_advise(&advice, &capture->access, &capture->reply);
	return error_set(error, "a CPU or GPU came online, and tracing could not start again. %s",
			 advice.cause);
}

static enum source_step next_record(struct source *source, struct record *record,
				    struct error *error)
{
	struct capture *capture = CONTAINER_OF(source, struct capture, source);

	for (;;) {
		enum source_step step = streams_next(&capture->streams, record, error);

		if (capture->streams.has_untraced_cpu && !capture->is_replacing) {
			capture->is_replacing = true;
			send_request(capture, CAPTURE_VERB_STOP);
		}
		if (step != SOURCE_END || !capture->is_replacing || capture->is_stopping)
			return step;
		if (!replace_process(capture, error))
			return SOURCE_FAILED;
	}
}

struct capture *capture_spawn(void)
{
	static const struct source_ops ops = { .next = next_record };
	struct capture *capture = allocate(1, sizeof(*capture));
	int error = capture_launcher_init(&capture->launcher, privilege_is_borrowed());

	capture->source = (struct source){ .ops = &ops, .fd = -1 };
	capture->replaced = (struct capture_process){ .control_fd = -1, .stream_fd = -1 };
	capture->process = capture->replaced;
	capture->access.spawn_error =
		error ? error : capture_process_init(&capture->process, &capture->launcher);
	memcpy(capture->access.program, capture->launcher.program, PATH_MAX);
	capture_access_read(&capture->access);
	return capture;
}

static int64_t clamp(int64_t value, int64_t lowest, int64_t highest)
{
	return min_i64(max_i64(value, lowest), highest);
}

static bool write_request(struct capture *capture, const struct capture_options *options)
{
	struct capture_request *request = &capture->request;
	const char *tracefs = options->tracefs ? options->tracefs : "";

	*request = (struct capture_request){
		.version = CAPTURE_PROTOCOL_VERSION,
		.tick_ns = clamp(options->tick_ns, CAPTURE_TICK_MIN_NS, CAPTURE_TICK_MAX_NS),
		.wait_method = options->wait_method,
		.reads_oa = options->reads_oa,
		.present_opcode = options->present_opcode,
	};
	if (options->ring_kib)
		request->ring_kib = (uint32_t)clamp(options->ring_kib, CAPTURE_RING_KIB_MIN,
						    CAPTURE_RING_KIB_MAX);
	if (strlen(tracefs) >= sizeof(request->tracefs)) {
		capture->reply = (struct capture_reply){ .outcome = CAPTURE_TRACEFS_FAILED,
							 .error = ENAMETOOLONG,
							 .tracefs_place = TRACEFS_GIVEN };
		return false;
	}
	memcpy(request->tracefs, tracefs, strlen(tracefs));
	return true;
}

bool capture_start(struct capture *capture, const struct capture_options *options,
		   struct capture_obstacle *obstacle)
{
	struct capture_advice advice;

	if (write_request(capture, options) && start_stream(capture))
		return true;
	capture_advise(&advice, &capture->access, &capture->reply);
	snprintf(obstacle->brief, sizeof(obstacle->brief), "%s", advice.brief);
	snprintf(obstacle->text, sizeof(obstacle->text), "%s %s%s%s", advice.cause, advice.remedy,
		 advice.command[0] ? " " : "", advice.command);
	return false;
}

const char *capture_presents_obstacle(const struct capture *capture)
{
	return capture_advise_on_presents(&capture->access, &capture->reply);
}

const char *capture_scheduler_obstacle(const struct capture *capture)
{
	return capture_advise_on_scheduler(&capture->access, &capture->reply);
}

bool capture_find_path(struct capture *capture, const struct path_query *query,
		       struct path_reply *reply)
{
	struct pollfd polled = { .fd = capture->process.control_fd, .events = POLLIN };
	uint32_t serial = capture->request.query.serial + 1;

	capture->request.query = *query;
	capture->request.query.serial = serial;
	if (!send_request(capture, CAPTURE_VERB_FIND_PATH))
		return false;
	/* Late answers to earlier queries may come first. */
	do {
		if (TEMP_FAILURE_RETRY(poll(&polled, 1, PATH_TIMEOUT_MS)) <= 0 ||
		    recv(polled.fd, reply, sizeof(*reply), MSG_DONTWAIT) != sizeof(*reply))
			return false;
	} while (reply->serial != serial);
	return true;
}

struct sensor_grants *capture_grants(struct capture *capture)
{
	return capture->has_grants ? &capture->grants : NULL;
}

struct source *capture_source(struct capture *capture)
{
	return &capture->source;
}

const struct capture_access *capture_access_of(const struct capture *capture)
{
	return &capture->access;
}

const struct capture_reply *capture_reply_of(const struct capture *capture)
{
	return &capture->reply;
}

void capture_set_tick(struct capture *capture, int64_t tick_ns)
{
	capture->request.tick_ns = clamp(tick_ns, CAPTURE_TICK_MIN_NS, CAPTURE_TICK_MAX_NS);
	send_request(capture, CAPTURE_VERB_SET_TICK);
}

void capture_stop(struct capture *capture)
{
	capture->is_stopping = true;
	send_request(capture, CAPTURE_VERB_STOP);
}

void capture_release(struct capture *capture)
{
	shutdown(capture->process.control_fd, SHUT_WR);
}

void capture_destroy(struct capture *capture)
{
	if (capture->source.fd >= 0)
		close(capture->source.fd);
	streams_finish(&capture->streams);
	sensor_grants_close(&capture->grants);

	bool have_ended = capture_process_finish(&capture->process);

	have_ended &= capture_process_finish(&capture->replaced);
	capture_launcher_finish(&capture->launcher, have_ended);
	free(capture);
}
