#include "process.h"

#include "common/capture_protocol.h"
#include "common/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM_NAME "gpu-overlay-capture"

/* Room for a whole tick, so that it takes one write and wakes us once. */
enum { PIPE_SIZE = 1 << 20 };

/* The kernel can take seconds to close a large machine's events, and needs nobody for it. */
enum { END_TIMEOUT_MS = 1000 };

static void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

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
static int run_program(pid_t *pid, const char *path, char *argument, int input, int output)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

	int error = posix_spawn(pid, path, &actions, &attributes,
				(char *[]){ PROGRAM_NAME, argument, NULL }, (char *[]){ NULL });

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		*pid = 0;
	return error;
}

int capture_launcher_init(struct capture_launcher *launcher, bool needs_parent)
{
	int ends[2];

	*launcher = (struct capture_launcher){ .parent_fd = -1 };

	int error = find_program(launcher->program);

	if (error || !needs_parent)
		return error;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return errno;
	error = run_program(&launcher->parent_pid, launcher->program, CAPTURE_PARENT_ARGUMENT,
			    ends[1], ends[1]);
	close(ends[1]);
	launcher->parent_fd = ends[0];
	return error;
}

void capture_launcher_finish(struct capture_launcher *launcher, bool have_processes_ended)
{
	/* A child of ours that never calls exec() may hold the descriptor too. */
	shutdown(launcher->parent_fd, SHUT_WR);
	close_if_open(launcher->parent_fd);
	if (launcher->parent_pid && have_processes_ended)
		TEMP_FAILURE_RETRY(waitpid(launcher->parent_pid, NULL, 0));
}

int capture_process_init(struct capture_process *process, const struct capture_launcher *launcher)
{
	int control[2] = { -1, -1 }, stream[2] = { -1, -1 }, error = 0;
	pid_t pid = 0;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, control) != 0 ||
	    pipe2(stream, O_CLOEXEC | O_NONBLOCK) != 0)
		error = errno;
	else
		fcntl(stream[0], F_SETPIPE_SZ, PIPE_SIZE);
	if (!error && launcher->parent_fd < 0)
		error = run_program(&pid, launcher->program, NULL, control[1], stream[1]);
	else if (!error &&
		 !descriptors_send(launcher->parent_fd, "", 1, (int[]){ control[1], stream[1] }, 2))
		error = errno;
	close_if_open(control[1]);
	close_if_open(stream[1]);
	*process = (struct capture_process){ pid, control[0], stream[0] };
	return error;
}

bool capture_process_finish(struct capture_process *process)
{
	struct pollfd hangup = { .fd = process->control_fd };

	shutdown(process->control_fd, SHUT_WR);
	close_if_open(process->stream_fd);

	bool has_ended = hangup.fd < 0 || poll(&hangup, 1, END_TIMEOUT_MS) > 0;

	if (has_ended && process->pid)
		TEMP_FAILURE_RETRY(waitpid(process->pid, NULL, 0));
	close_if_open(process->control_fd);
	*process = (struct capture_process){ .control_fd = -1, .stream_fd = -1 };
	return has_ended;
}
