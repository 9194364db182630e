/* The built capture program, started in ways that the overlay never would. It needs no privilege.
 */
#include "tests/support/unit.h"

#include "common/capture_protocol.h"
#include "common/sensor_grants.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXTRA_FD = 40 };

/* Of each pair, the program gets the second. */
static int control[2], stream[2], extra[2];

static int open_pairs(void **state)
{
	(void)state;
	return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, control) ||
	       pipe2(stream, O_CLOEXEC) || pipe2(extra, O_CLOEXEC);
}

static int close_pairs(void **state)
{
	(void)state;
	return close(control[0]) || close(stream[0]) || close(extra[0]);
}

static pid_t spawn(int input, int output, char *argument)
{
	posix_spawn_file_actions_t actions;
	char path[4096];
	pid_t pid;

	snprintf(path, sizeof(path), "%s/gpu-overlay-capture",
		 getenv("BUILD") ? getenv("BUILD") : "build");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, extra[1], EXTRA_FD);
	assert_int_equal(posix_spawn(&pid, path, &actions, NULL, (char *[]){ path, argument, NULL },
				     environ),
			 0);
	posix_spawn_file_actions_destroy(&actions);
	close(control[1]);
	close(stream[1]);
	close(extra[1]);
	return pid;
}

static void assert_ends_silently(pid_t pid, int expected_status)
{
	int status;
	char byte;

	/* So that one which wrongly waits for a request fails the test, and does not hang it. */
	shutdown(control[0], SHUT_WR);
	assert_true(read(control[0], &byte, 1) <= 0);
	assert_int_equal(read(stream[0], &byte, 1), 0);
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_true(WIFEXITED(status));
	assert_int_equal(WEXITSTATUS(status), expected_status);
}

TEST(an_argument_is_refused)
{
	assert_ends_silently(spawn(control[1], stream[1], "--help"), EXIT_USAGE);
}

TEST(a_file_as_its_output_is_refused)
{
	int file = memfd_create("output", MFD_CLOEXEC);

	assert_ends_silently(spawn(control[1], file, NULL), EXIT_USAGE);
	assert_int_equal(lseek(file, 0, SEEK_END), 0);
	close(file);
}

TEST(another_kind_of_socket_is_refused)
{
	int other[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, other), 0);
	close(other[0]);
	assert_ends_silently(spawn(other[1], stream[1], NULL), EXIT_USAGE);
	close(other[1]);
}

TEST(other_descriptors_are_closed_before_any_request)
{
	pid_t pid = spawn(control[1], stream[1], NULL);
	struct pollfd hangup = { .fd = extra[0] };

	assert_int_equal(poll(&hangup, 1, 30000), 1);
	assert_int_equal(waitpid(pid, NULL, WNOHANG), 0);
	assert_ends_silently(pid, EXIT_FAILURE);
}

static const struct capture_request good = { .version = CAPTURE_PROTOCOL_VERSION,
					     .tick_ns = NS_PER_S };

static void assert_unanswered(const void *message, size_t size)
{
	assert_int_equal(open_pairs(NULL), 0);
	assert_int_equal(send(control[0], message, size, 0), size);
	assert_ends_silently(spawn(control[1], stream[1], NULL), EXIT_FAILURE);
	close_pairs(NULL);
}

TEST(a_request_out_of_range_gets_no_answer_and_no_sensors)
{
	struct capture_request bad[8];

	for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
		bad[i] = good;
	assert_unanswered(bad, sizeof(good) - 1);
	assert_unanswered(bad, sizeof(good) + 1);
	bad[0].version++;
	bad[1].verb = CAPTURE_VERB_SET_TICK;
	bad[2].tick_ns = CAPTURE_TICK_MIN_NS - 1;
	bad[3].tick_ns = INT64_MAX;
	bad[4].wait_method = WAIT_METHOD_OFF + 1;
	bad[5].ring_kib = CAPTURE_RING_KIB_MAX + 1;
	bad[6].reads_oa = 2;
	memset(bad[7].tracefs, '/', sizeof(bad[7].tracefs));
	for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
		assert_unanswered(&bad[i], sizeof(bad[i]));
}

TEST(a_good_request_is_answered_even_if_nothing_can_be_traced)
{
	struct capture_request request = good;
	struct sensor_grants grants;
	struct capture_reply reply;
	pid_t pid = spawn(control[1], stream[1], NULL);

	/* No tracefs, so that this enables nothing on the machine. */
	stpcpy(request.tracefs, "/");
	assert_int_equal(send(control[0], &request, sizeof(request), 0), sizeof(request));
	assert_true(sensor_grants_receive(control[0], &grants));
	sensor_grants_close(&grants);
	assert_int_equal(recv(control[0], &reply, sizeof(reply), 0), sizeof(reply));
	assert_int_not_equal(reply.outcome, CAPTURE_STARTED);
	assert_ends_silently(pid, EXIT_FAILURE);
}

#define WITH_PAIRS(test) cmocka_unit_test_setup_teardown(test, open_pairs, close_pairs)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_PAIRS(an_argument_is_refused),
		WITH_PAIRS(a_file_as_its_output_is_refused),
		WITH_PAIRS(another_kind_of_socket_is_refused),
		WITH_PAIRS(other_descriptors_are_closed_before_any_request),
		cmocka_unit_test(a_request_out_of_range_gets_no_answer_and_no_sensors),
		WITH_PAIRS(a_good_request_is_answered_even_if_nothing_can_be_traced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
