/*
 * `run`, and `record` with a command: this process only supervises, so that no fault of the overlay
 * can reach the game.
 *
 *     supervisor -+- overlay -- capture                  in a session of their own
 *                 +- reaper -- command -- its children   in the caller's session and process group
 *
 * A socket joins the supervisor to each child: see reaper.h and live/game_end.h. The overlay sends
 * one byte on its own when it is measuring.
 */
#include "../commands.h"

#include "../live/loop.h"
#include "../live/waiting.h"
#include "../startup.h"
#include "reaper.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define START_TIMEOUT_NS (10 * NS_PER_S)
#define END_TIMEOUT_NS (20 * NS_PER_S)
/* `timeout` signals its child and then the whole group. Within this time the two count as one. */
#define SIGNAL_DELAY_NS (100 * NS_PER_MS)

/* Stop and continue are not among them: they act on the whole process group by themselves. */
static const struct {
	int number;
	bool asks_to_end;
} passed_signals[] = {
	{ SIGHUP, true },   { SIGINT, true },   { SIGQUIT, true },  { SIGTERM, true },
	{ SIGUSR1, false }, { SIGUSR2, false }, { SIGALRM, false }, { SIGWINCH, false },
};

struct child {
	pid_t pid;
	int fd; /* -1 once it has ended */
};

struct supervisor {
	struct child reaper, overlay;
	int signal_fd;
	int status; /* the command's */
	bool has_status, is_asked_to_end, has_overlay_failed;
};

/* Returns as fork() does, with `fd` set on both sides. */
static pid_t fork_child(struct child *child)
{
	int ends[2];

	child->fd = -1;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return -1;
	child->pid = fork();
	close(ends[child->pid != 0]);
	if (child->pid < 0)
		close(ends[0]);
	else
		child->fd = ends[child->pid == 0];
	return child->pid;
}

/* Returns its wait status. */
static int collect(struct child *child)
{
	int status = 0;

	close(child->fd);
	child->fd = -1;
	waitpid(child->pid, &status, 0);
	return status;
}

static int run_overlay(struct options *options, struct capture *capture, void *context)
{
	const struct supervisor *supervisor = context;
	struct error error;
	int signal_fd = signals_open(&error);

	if (signal_fd < 0)
		return fail_with(&error);

	struct feed *feed = live_feed_open(options, capture, supervisor->reaper.pid, &error);
	int status = feed ? loop_run(options, feed, signal_fd, supervisor->overlay.fd)
			  : fail_with(&error);

	close(signal_fd);
	return status;
}

static int become_overlay(struct supervisor *supervisor, struct options *options)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	close(supervisor->reaper.fd);
	/* Ctrl+C is for the game, which may well survive it. */
	setsid();
	if (nothing >= 0) {
		dup2(nothing, STDIN_FILENO);
		close(nothing);
	}
	/* Steam's hooks are meant for the game. */
	unsetenv("LD_PRELOAD");
	return startup_run(options, run_overlay, supervisor);
}

/* False if the overlay has neither sent a byte nor ended by then. */
static bool hear_overlay(struct supervisor *supervisor, int64_t deadline_ns)
{
	struct pollfd overlay = readable(supervisor->overlay.fd);
	char byte;

	if (overlay.fd < 0 || !wait_until(&overlay, 1, deadline_ns))
		return false;
	if (read(overlay.fd, &byte, 1) > 0)
		return true;

	int status = collect(&supervisor->overlay);

	supervisor->has_overlay_failed = status != 0;
	if (WIFSIGNALED(status))
		complain("the overlay died (%s); the game is not affected",
			 strsignal(WTERMSIG(status)));
	return true;
}

static void hear_reaper(struct supervisor *supervisor)
{
	if (read(supervisor->reaper.fd, &supervisor->status, sizeof(supervisor->status)) > 0) {
		supervisor->has_status = true;
		send(supervisor->overlay.fd, "", 1, MSG_NOSIGNAL);
		return;
	}

	int status = collect(&supervisor->reaper);

	if (!supervisor->has_status)
		supervisor->status = status;
}

static void start_game(struct supervisor *supervisor)
{
	sigset_t passed;

	sigemptyset(&passed);
	for (size_t i = 0; i < ARRAY_LENGTH(passed_signals); i++)
		sigaddset(&passed, passed_signals[i].number);
	sigprocmask(SIG_BLOCK, &passed, NULL);
	supervisor->signal_fd = signalfd(-1, &passed, SFD_NONBLOCK | SFD_CLOEXEC);
	send(supervisor->reaper.fd, &(struct sent_signal){ 0 }, sizeof(struct sent_signal),
	     MSG_NOSIGNAL);
}

/* As after nohup. It is passed on even so, since the game may have set a handler. */
static bool is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void pass_on_signal(struct supervisor *supervisor)
{
	struct signalfd_siginfo arrived;
	sigset_t same;

	if (read(supervisor->signal_fd, &arrived, sizeof(arrived)) != sizeof(arrived))
		return;

	struct sent_signal sent = { (int)arrived.ssi_signo, (pid_t)arrived.ssi_pid };

	wait_until(NULL, 0, deadline_after(SIGNAL_DELAY_NS));
	sigemptyset(&same);
	sigaddset(&same, sent.number);
	sigtimedwait(&same, NULL, &(struct timespec){ 0 });
	send(supervisor->reaper.fd, &sent, sizeof(sent), MSG_NOSIGNAL | MSG_DONTWAIT);
	for (size_t i = 0; i < ARRAY_LENGTH(passed_signals); i++) {
		if (passed_signals[i].number == sent.number && !is_ignored(sent.number))
			supervisor->is_asked_to_end |= passed_signals[i].asks_to_end;
	}
}

/* What the command leaves running is waited for only while the overlay measures it. */
static bool is_over(const struct supervisor *supervisor)
{
	return supervisor->reaper.fd < 0 ||
	       (supervisor->has_status &&
		(supervisor->overlay.fd < 0 || supervisor->is_asked_to_end));
}

static void supervise(struct supervisor *supervisor)
{
	while (!is_over(supervisor)) {
		enum { SIGNALS, REAPER, OVERLAY, COUNT };
		struct pollfd fds[COUNT] = { [SIGNALS] = readable(supervisor->signal_fd),
					     [REAPER] = readable(supervisor->reaper.fd),
					     [OVERLAY] = readable(supervisor->overlay.fd) };

		wait_until(fds, COUNT, NEVER);
		if (fds[SIGNALS].revents)
			pass_on_signal(supervisor);
		if (fds[REAPER].revents)
			hear_reaper(supervisor);
		if (fds[OVERLAY].revents)
			hear_overlay(supervisor, 0);
	}
}

static void end_children(struct supervisor *supervisor)
{
	int64_t deadline_ns = deadline_after(END_TIMEOUT_NS);

	shutdown(supervisor->overlay.fd, SHUT_WR);
	while (hear_overlay(supervisor, deadline_ns))
		continue;
	if (supervisor->overlay.fd >= 0) {
		complain("the overlay does not answer, so there is no summary");
		kill(supervisor->overlay.pid, SIGKILL);
		supervisor->has_overlay_failed = true;
	}
	if (supervisor->reaper.fd >= 0)
		collect(&supervisor->reaper);
}

/* A game that a signal ended is passed on by ending of the same, without a second core dump. */
static int end_like(int status)
{
	if (WIFEXITED(status))
		return WEXITSTATUS(status);

	int number = WTERMSIG(status);
	sigset_t only;

	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	return EXIT_SIGNALLED + number;
}

int command_run(struct options *options)
{
	struct supervisor supervisor = { 0 };
	struct sigaction on_child;
	struct error error;

	/* While SIGCHLD is ignored, children leave no status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &on_child);
	if (fork_child(&supervisor.reaper) == 0)
		reaper_run(supervisor.reaper.fd, options->run_command, &on_child);
	/* A message that cannot be written must cost neither the game nor its status. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (supervisor.reaper.fd < 0) {
		complain("cannot run %s: %s", options->run_command[0], strerror(errno));
		return EXIT_CANNOT_RUN;
	}
	if (fork_child(&supervisor.overlay) == 0)
		return become_overlay(&supervisor, options);
	if (supervisor.overlay.fd < 0)
		complain("cannot start the overlay: %s", strerror(errno));
	if (!privilege_drop(&error))
		return fail_with(&error);
	hear_overlay(&supervisor, deadline_after(START_TIMEOUT_NS));

	/* Unlike a game, a benchmark is not worth running without its recording. */
	bool needs_overlay = options->command == COMMAND_RECORD;

	if (needs_overlay && supervisor.overlay.fd < 0) {
		collect(&supervisor.reaper);
		return EXIT_FAILURE;
	}
	start_game(&supervisor);
	if (supervisor.overlay.fd < 0)
		complain("starting the game without the overlay");
	supervise(&supervisor);
	end_children(&supervisor);
	if (needs_overlay && supervisor.has_overlay_failed && supervisor.status == 0)
		return EXIT_FAILURE;
	return end_like(supervisor.status);
}
