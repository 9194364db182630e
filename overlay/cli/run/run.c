/*
 * `run`: this process only supervises, so that no fault of the overlay can reach the game.
 *
 *     supervisor -+- overlay -- capture     in a session of their own
 *                 +- game -- its children   in the caller's session and process group
 *
 * A socket joins the supervisor and the overlay. The overlay sends one byte on it when tracing is
 * on, and ends when the supervisor closes its side, by choice or by dying.
 */
#include "../commands.h"

#include "../live/loop.h"
#include "../live/waiting.h"
#include "../startup.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define START_TIMEOUT_NS (10 * NS_PER_S)
#define END_TIMEOUT_NS (20 * NS_PER_S)

/* As the shell's. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

/* Stop and continue are not among them: they act on the whole process group by themselves. */
static const int passed_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
				      SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH };

struct supervisor {
	pid_t pid, overlay, game; /* 0 for one that has ended */
	int lifeline_fd;
	int game_status;
	sigset_t awaited;
	/* As we were given them. */
	sigset_t mask;
	struct sigaction on_child;
};

static int run_overlay(const struct options *options, struct capture *capture, void *context)
{
	const struct supervisor *supervisor = context;
	struct error error;
	int signal_fd = signals_open(&error);

	if (signal_fd < 0)
		return fail_with(&error);

	struct feed *feed =
		live_feed_open(options, capture,
			       (struct live_feed_options){ .chosen_pid = supervisor->pid }, &error);

	send(supervisor->lifeline_fd, "", 1, MSG_NOSIGNAL);

	int status = feed ? loop_run(options, feed, signal_fd, supervisor->lifeline_fd)
			  : fail_with(&error);

	close(signal_fd);
	return status;
}

static int become_overlay(struct supervisor *supervisor, struct options *options)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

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

/* Returns as fork() does, with `lifeline_fd` set on both sides. */
static pid_t fork_overlay(struct supervisor *supervisor)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return -1;

	pid_t child = fork();

	supervisor->lifeline_fd = ends[child == 0];
	close(ends[child != 0]);
	return child;
}

/* False if the overlay has neither sent a byte nor ended by then. */
static bool await_overlay(const struct supervisor *supervisor, int64_t deadline_ns, bool *has_ended)
{
	struct pollfd lifeline = readable(supervisor->lifeline_fd);
	char byte;

	if (!wait_until(&lifeline, 1, deadline_ns))
		return false;
	*has_ended = read(lifeline.fd, &byte, 1) <= 0;
	return true;
}

static _Noreturn void become_game(const struct supervisor *supervisor, char **command)
{
	sigaction(SIGCHLD, &supervisor->on_child, NULL);
	sigprocmask(SIG_SETMASK, &supervisor->mask, NULL);
	execvp(command[0], command);

	int cause = errno;

	complain("cannot run %s: %s", command[0], strerror(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static bool start_game(struct supervisor *supervisor, char **command)
{
	sigemptyset(&supervisor->awaited);
	sigaddset(&supervisor->awaited, SIGCHLD);
	for (size_t i = 0; i < ARRAY_LENGTH(passed_signals); i++)
		sigaddset(&supervisor->awaited, passed_signals[i]);
	sigprocmask(SIG_BLOCK, &supervisor->awaited, &supervisor->mask);
	/* What a launcher leaves behind stays our descendant, and so stays the chosen game. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	supervisor->game = fork();
	if (supervisor->game == 0)
		become_game(supervisor, command);
	if (supervisor->game < 0)
		complain("cannot run %s: %s", command[0], strerror(errno));
	/* A closed standard error must not cost the caller the game's status. */
	signal(SIGPIPE, SIG_IGN);
	return supervisor->game > 0;
}

static void reap(struct supervisor *supervisor)
{
	int status;

	for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (child == supervisor->game) {
			supervisor->game = 0;
			supervisor->game_status = status;
		} else if (child == supervisor->overlay) {
			supervisor->overlay = 0;
			if (WIFSIGNALED(status))
				complain("the overlay died (%s); the game is not affected",
					 strsignal(WTERMSIG(status)));
		}
	}
}

static void pass_on(const struct supervisor *supervisor, const siginfo_t *arrived)
{
	int number = arrived->si_signo;
	/* A terminal signals the whole process group, but a hangup only the session's leader. */
	bool has_reached_game = arrived->si_code == SI_KERNEL &&
				!(number == SIGHUP && getsid(0) == supervisor->pid);

	if (!has_reached_game && arrived->si_pid != supervisor->game)
		kill(supervisor->game, number);
}

static void supervise(struct supervisor *supervisor)
{
	siginfo_t arrived;

	for (reap(supervisor); supervisor->game; reap(supervisor)) {
		int number = sigwaitinfo(&supervisor->awaited, &arrived);

		if (number > 0 && number != SIGCHLD)
			pass_on(supervisor, &arrived);
	}
}

static void end_overlay(struct supervisor *supervisor)
{
	int64_t deadline_ns = deadline_after(END_TIMEOUT_NS);
	bool has_ended = false;

	if (!supervisor->overlay)
		return;
	shutdown(supervisor->lifeline_fd, SHUT_WR);
	while (!has_ended && await_overlay(supervisor, deadline_ns, &has_ended))
		continue;
	if (!has_ended) {
		complain("the overlay does not answer, so there is no summary");
		kill(supervisor->overlay, SIGKILL);
	} else {
		waitpid(supervisor->overlay, NULL, 0);
	}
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
	struct supervisor supervisor = { .pid = getpid(), .lifeline_fd = -1 };
	struct error error;
	bool has_ended = false;

	/* While SIGCHLD is ignored, children leave no status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &supervisor.on_child);

	pid_t overlay = fork_overlay(&supervisor);

	if (overlay == 0)
		return become_overlay(&supervisor, options);
	if (overlay < 0)
		complain("cannot start the overlay: %s", strerror(errno));
	else
		supervisor.overlay = overlay;
	if (!privilege_drop(&error))
		return fail_with(&error);
	if (supervisor.overlay)
		await_overlay(&supervisor, deadline_after(START_TIMEOUT_NS), &has_ended);
	if (has_ended)
		complain("starting the game without the overlay");

	bool has_started = start_game(&supervisor, options->run_command);

	if (has_started)
		supervise(&supervisor);
	end_overlay(&supervisor);
	return has_started ? end_like(supervisor.game_status) : EXIT_CANNOT_RUN;
}
