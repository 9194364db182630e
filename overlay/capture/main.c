/*
 * gpu-overlay-capture: the only code that runs with privilege. Whoever starts it may be hostile,
 * so it takes no options, reads no environment, and trusts no descriptor that it has not checked.
 */
#include "common/capture_protocol.h"
#include "parent.h"
#include "rights.h"
#include "service.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static bool socket_option_is(int fd, int option, int expected)
{
	int value = -1;
	socklen_t size = sizeof(value);

	return getsockopt(fd, SOL_SOCKET, option, &value, &size) == 0 && value == expected;
}

static bool has_proper_input(void)
{
	return socket_option_is(STDIN_FILENO, SO_DOMAIN, AF_UNIX) &&
	       socket_option_is(STDIN_FILENO, SO_TYPE, SOCK_SEQPACKET);
}

/* Our writes carry our privilege, so they must not reach a file in /proc or a netlink socket. */
static bool has_proper_descriptors(void)
{
	return has_proper_input() && fcntl(STDOUT_FILENO, F_GETPIPE_SZ) > 0 &&
	       fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK) == 0;
}

/* For the same reason, a standard error that an ordinary user chose is not written to. */
static bool secure_standard_error(void)
{
	if (getuid() == 0 && fcntl(STDERR_FILENO, F_GETFD) >= 0)
		return true;

	int fd = open("/dev/null", O_WRONLY);

	return fd >= 0 && dup2(fd, STDERR_FILENO) == STDERR_FILENO;
}

/* Each event on each CPU takes a descriptor. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

int main(int argc, char **argv)
{
	bool is_parent = argc == 2 && strcmp(argv[1], CAPTURE_PARENT_ARGUMENT) == 0 &&
			 getuid() == 0 && has_proper_input();

	clearenv();
	rights_restrict();
	if (is_parent) {
		closefrom(STDERR_FILENO + 1);
		parent_serve();
	}
	if ((argc != 1 && !is_parent) || !has_proper_descriptors()) {
		rights_give_up();
		fputs("gpu-overlay-capture is started by gpu-overlay. Run that instead.\n", stderr);
		return EXIT_USAGE;
	}
	if (!secure_standard_error())
		return EXIT_FAILURE;
	closefrom(STDERR_FILENO + 1);
	allow_many_descriptors();
	signal(SIGPIPE, SIG_IGN);
	/* When a whole service is told to end, our caller still wants the last events. */
	signal(SIGTERM, SIG_IGN);
	/* Not exit(), whose handlers may need calls that the seal forbids. */
	_exit(service_run(STDIN_FILENO, STDOUT_FILENO) ? EXIT_SUCCESS : EXIT_FAILURE);
}
