#include "relay.h"

#include "../seal.h"
#include "common/oa_live.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { RAPL_PERIOD_MS = 250, OA_PERIOD_MS = 50 };

/* The PMU counts in units of 2^-32 J, so this is 7.8 mJ: 128 of the usual hardware's steps. */
#define ENERGY_STEP (UINT64_C(1) << 25)

/* The child has only the standard three. A group lasts only while all its counters are open. */
enum { SOCKET_FD, FIRST_COUNTER_FD, COUNTER_LIMIT = 2 };

static bool keep_only(int socket, const struct sensor_grant *grants, size_t count)
{
	bool is_moved = count <= COUNTER_LIMIT && dup2(socket, SOCKET_FD) >= 0;

	for (size_t i = 0; is_moved && i < count; i++)
		is_moved = dup2(grants[i].fd, FIRST_COUNTER_FD + (int)i) >= 0;
	closefrom(FIRST_COUNTER_FD + (int)count);
	return is_moved;
}

/* False once the overlay has gone. Nothing that it sends or does makes the wait shorter. */
static bool await_next(int period_ms)
{
	struct pollfd hangup = { .fd = SOCKET_FD };

	return TEMP_FAILURE_RETRY(poll(&hangup, 1, period_ms)) == 0;
}

static bool pass_on(const void *message, size_t size)
{
	return TEMP_FAILURE_RETRY(send(SOCKET_FD, message, size, MSG_NOSIGNAL)) >= 0;
}

static void serve_rapl(const struct sensor_grant *grant)
{
	struct pmu_reading reading;
	ssize_t size;

	(void)grant;
	do {
		size = read(FIRST_COUNTER_FD, &reading, sizeof(reading));
		for (size_t i = 0; size > 0 && i < reading.count; i++)
			reading.values[i] -= reading.values[i] % ENERGY_STEP;
	} while (size > 0 && pass_on(&reading, (size_t)size) && await_next(RAPL_PERIOD_MS));
}

static void serve_oa(const struct sensor_grant *grant)
{
	struct oa_live *live = oa_live_create(FIRST_COUNTER_FD, &grant->oa_device);
	struct oa_message *message = allocate(1, sizeof(*message));
	struct record_sink sink = oa_message_sink(message);

	do {
		message->size = 0;
		oa_live_collect(live, monotonic_ns(), &sink);
	} while ((!message->size || pass_on(message->bytes, message->size)) &&
		 await_next(OA_PERIOD_MS));
	free(message);
	oa_live_destroy(live);
}

/* Returns the overlay's end of the socket, or a negative errno. */
static int start_child(const struct sensor_grant *grants, size_t count,
		       void (*serve)(const struct sensor_grant *grant))
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
		return -errno;
	/* It then leaves no zombie. */
	signal(SIGCHLD, SIG_IGN);

	pid_t child = fork();
	int error = errno;

	if (child == 0) {
		if (!keep_only(ends[1], grants, count) || seal_process() != 0)
			_exit(EXIT_FAILURE);
		serve(grants);
		_exit(EXIT_SUCCESS);
	}
	close(ends[1]);
	if (child > 0)
		return ends[0];
	close(ends[0]);
	return -error;
}

static void relay(struct sensor_grant *grants, size_t count,
		  void (*serve)(const struct sensor_grant *grant))
{
	if (!count || grants[0].fd < 0)
		return;

	int socket = start_child(grants, count, serve);

	for (size_t i = 0; i < count; i++) {
		if (socket < 0 || dup2(socket, grants[i].fd) < 0) {
			close(grants[i].fd);
			grants[i].fd = socket < 0 ? socket : -EBADF;
		}
		grants[i].is_relayed = true;
	}
	if (socket >= 0)
		close(socket);
}

void relay_rapl(struct sensor_grant *grants, size_t count)
{
	relay(grants, count, serve_rapl);
}

void relay_oa(struct sensor_grant *grant)
{
	relay(grant, 1, serve_oa);
	if (grant->fd < 0 && grant->oa_obstacle == OA_NO_OBSTACLE)
		grant->oa_obstacle = OA_REFUSED;
}
