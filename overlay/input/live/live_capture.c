/* Starts the capture program, and talks to it. */
#include "input/capture_access.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM_NAME "gpu-overlay-capture"

/* Room for a whole tick, so that it takes one write and wakes us once. */
enum { PIPE_SIZE = 1 << 20 };

enum { END_TIMEOUT_MS = 1000 };

struct capture {
	pid_t pid; /* 0 if it could not be started */
	int control_fd, stream_fd;
	struct source *source; /* takes over `stream_fd` */
	struct capture_access access;
	struct capture_request request;
	struct capture_reply reply;
	struct sensor_grants grants;
	bool has_grants;
};

/* Beside ourselves, and never from PATH: under sudo it runs as root. Returns 0 or an errno. */
static int find_program(char path[PATH_MAX])
{
	ssize_t size = readlink("/proc/self/exe", path, PATH_MAX - sizeof(PROGRAM_NAME));
	int error = size < 0 ? errno : 0;
	char *slash = size > 0 ? memrchr(path, '/', (size_t)size) : NULL;

	memcpy(slash ? slash + 1 : path, PROGRAM_NAME, sizeof(PROGRAM_NAME));
	return error;
}

/* In a session of its own, so that Ctrl+C leaves it to hand over the last events. */
static int run_program(struct capture *capture, int control_fd, int stream_fd)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, control_fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, stream_fd, STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

	int error = posix_spawn(&capture->pid, capture->access.program, &actions, &attributes,
				(char *[]){ PROGRAM_NAME, NULL }, (char *[]){ NULL });

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		capture->pid = 0;
	return error;
}

static void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

struct capture *capture_spawn(void)
{
	struct capture *capture = allocate(1, sizeof(*capture));
	int control[2] = { -1, -1 }, stream[2] = { -1, -1 };
	int error = find_program(capture->access.program);

	if (!error && (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, control) != 0 ||
		       pipe2(stream, O_CLOEXEC | O_NONBLOCK) != 0))
		error = errno;
	if (!error) {
		fcntl(stream[0], F_SETPIPE_SZ, PIPE_SIZE);
		error = run_program(capture, control[1], stream[1]);
	}
	close_if_open(control[1]);
	close_if_open(stream[1]);
	capture->control_fd = control[0];
	capture->stream_fd = stream[0];
	capture->access.spawn_error = error;
	capture_access_read(&capture->access);
	return capture;
}

static bool send_request(struct capture *capture, enum capture_verb verb)
{
	capture->request.verb = verb;
	return send(capture->control_fd, &capture->request, sizeof(capture->request),
		    MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

static int64_t clamp(int64_t value, int64_t lowest, int64_t highest)
{
	return min_i64(max_i64(value, lowest), highest);
}

static struct capture_reply ask_to_start(struct capture *capture,
					 const struct capture_options *options)
{
	struct capture_request *request = &capture->request;
	const char *tracefs = options->tracefs ? options->tracefs : "";
	struct capture_reply reply;

	*request = (struct capture_request){
		.version = CAPTURE_PROTOCOL_VERSION,
		.tick_ns = clamp(options->tick_ns, CAPTURE_TICK_MIN_NS, CAPTURE_TICK_MAX_NS),
		.wait_method = options->wait_method,
		.reads_oa = options->reads_oa,
	};
	if (options->ring_kib)
		request->ring_kib = (uint32_t)clamp(options->ring_kib, CAPTURE_RING_KIB_MIN,
						    CAPTURE_RING_KIB_MAX);
	if (strlen(tracefs) >= sizeof(request->tracefs))
		return (struct capture_reply){ .outcome = CAPTURE_TRACEFS_FAILED,
					       .error = ENAMETOOLONG,
					       .tracefs_place = TRACEFS_GIVEN };
	memcpy(request->tracefs, tracefs, strlen(tracefs));
	capture->has_grants = capture->pid && send_request(capture, CAPTURE_VERB_START) &&
			      sensor_grants_receive(capture->control_fd, &capture->grants);
	if (capture->has_grants &&
	    TEMP_FAILURE_RETRY(recv(capture->control_fd, &reply, sizeof(reply), 0)) ==
		    sizeof(reply) &&
	    reply.version == CAPTURE_PROTOCOL_VERSION)
		return reply;
	return (struct capture_reply){ .outcome = CAPTURE_NOT_RUNNING,
				       .error = capture->access.spawn_error };
}

bool capture_start(struct capture *capture, const struct capture_options *options,
		   struct capture_obstacle *obstacle)
{
	struct capture_advice advice;

	capture->reply = ask_to_start(capture, options);
	if (capture->reply.outcome == CAPTURE_STARTED) {
		capture->source = source_open_perf_stream(capture->stream_fd);
		capture->stream_fd = -1;
		return true;
	}
	capture_advise(&advice, &capture->access, &capture->reply);
	snprintf(obstacle->brief, sizeof(obstacle->brief), "%s", advice.brief);
	snprintf(obstacle->text, sizeof(obstacle->text), "%s %s%s%s", advice.cause, advice.remedy,
		 advice.command[0] ? " " : "", advice.command);
	return false;
}

struct sensor_grants *capture_grants(struct capture *capture)
{
	return capture->has_grants ? &capture->grants : NULL;
}

struct source *capture_source(struct capture *capture)
{
	return capture->source;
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
	send_request(capture, CAPTURE_VERB_STOP);
}

void capture_destroy(struct capture *capture)
{
	struct pollfd hangup = { .fd = capture->control_fd };

	shutdown(capture->control_fd, SHUT_WR);
	close_if_open(capture->stream_fd);
	source_destroy(capture->source);
	sensor_grants_close(&capture->grants);
	/* The kernel can take seconds to remove a large machine's probes, and needs nobody for it.
	 */
	if (capture->pid && poll(&hangup, 1, END_TIMEOUT_MS) > 0)
		TEMP_FAILURE_RETRY(waitpid(capture->pid, NULL, 0));
	close_if_open(capture->control_fd);
	free(capture);
}
