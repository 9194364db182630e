#include "reaper.h"

#include "../live/waiting.h"
#include "input/live_capture.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct reaper {
	int fd, signal_fd;
	pid_t command;                   /* 0 once it has ended */
	struct sent_signal caught[NSIG]; /* the latest of each number that reached this process */
};

static _Noreturn void fail_to_run(const char *program)
{
	int cause = errno;

	signal(SIGPIPE, SIG_IGN);
	complain("cannot run %s: %s", program, strerror(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static void start_command(struct reaper *reaper, char **command, const struct sigaction *on_child)
{
	sigset_t all, given;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &given);
	reaper->signal_fd = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
	reaper->command = reaper->signal_fd < 0 ? -1 : fork();
	if (reaper->command > 0)
		return;
	if (reaper->command == 0) {
		sigaction(SIGCHLD, on_child, NULL);
		sigprocmask(SIG_SETMASK, &given, NULL);
		execvp(command[0], command);
	}
	fail_to_run(command[0]);
}

static void catch_signals(struct reaper *reaper)
{
	struct signalfd_siginfo arrived;

	while (read(reaper->signal_fd, &arrived, sizeof(arrived)) == sizeof(arrived))
		reaper->caught[arrived.ssi_signo] =
			(struct sent_signal){ (int)arrived.ssi_signo, (pid_t)arrived.ssi_pid };
}

/* False once no process of the game is left. */
static bool reap(struct reaper *reaper)
{
	pid_t child;
	int status;

	while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
		if (child != reaper->command)
			continue;
		reaper->command = 0;
		send(reaper->fd, &status, sizeof(status), MSG_NOSIGNAL);
	}
	return child == 0;
}

/*
 * A signal does not say whether it was sent to one process or to a group. One that reached this
 * process too, from the same sender, went to the group, and the game has had it already.
 */
static void pass_on(struct reaper *reaper, struct sent_signal sent)
{
	struct sent_signal *caught = &reaper->caught[sent.number];

	catch_signals(reaper);

	bool was_to_group = caught->number && caught->sender == sent.sender;

	caught->number = 0;
	if (reaper->command && sent.sender != reaper->command &&
	    !(was_to_group && getpgid(reaper->command) == getpgrp()))
		kill(reaper->command, sent.number);
}

_Noreturn void reaper_run(int fd, char **command, const struct sigaction *on_child)
{
	struct reaper reaper = { .fd = fd };
	struct sent_signal sent;
	struct error error;

	/* Else `killall gpu-overlay` would look like a signal to the group. */
	prctl(PR_SET_NAME, "game-reaper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	/* The supervisor fails to drop it as well, and says why. */
	if (!privilege_drop(&error) || read(fd, &sent, sizeof(sent)) <= 0)
		_exit(EXIT_FAILURE);
	start_command(&reaper, command, on_child);
	while (reap(&reaper)) {
		struct pollfd fds[] = { readable(fd), readable(reaper.signal_fd) };

		wait_until(fds, ARRAY_LENGTH(fds), NEVER);
		if (fds[1].revents)
			catch_signals(&reaper);
		else if (read(fd, &sent, sizeof(sent)) > 0)
			pass_on(&reaper, sent);
		else
			break;
	}
	_exit(EXIT_SUCCESS);
}
