#include "waiting.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const struct {
	int number;
	enum signal_request request;
} meanings[] = {
	{ SIGINT, SIGNAL_QUIT },        { SIGTERM, SIGNAL_QUIT },    { SIGHUP, SIGNAL_QUIT },
	{ SIGUSR1, SIGNAL_SCREENSHOT }, { SIGWINCH, SIGNAL_REDRAW }, { SIGCONT, SIGNAL_REDRAW },
};

int signals_open(struct error *error)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_LENGTH(meanings); i++)
		sigaddset(&set, meanings[i].number);
	/* A blocked signal is queued even if it is ignored, which would defeat nohup. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
		sigdelset(&set, SIGHUP);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigprocmask(SIG_BLOCK, &set, NULL);

	int fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);

	if (fd < 0)
		error_set(error, "cannot listen for signals: %s", strerror(errno));
	return fd;
}

uint32_t signals_take(int fd)
{
	struct signalfd_siginfo arrived;
	uint32_t requests = 0;

	while (read(fd, &arrived, sizeof(arrived)) == sizeof(arrived)) {
		for (size_t i = 0; i < ARRAY_LENGTH(meanings); i++) {
			if (meanings[i].number == (int)arrived.ssi_signo)
				requests |= meanings[i].request;
		}
	}
	return requests;
}

bool wait_until(struct pollfd *fds, size_t count, int64_t deadline_ns)
{
	int ready;

	do {
		int64_t left_ns = max_i64(deadline_ns - monotonic_ns(), 0);
		struct timespec left = { left_ns / NS_PER_S, left_ns % NS_PER_S };

		ready = ppoll(fds, count, deadline_ns == NEVER ? NULL : &left, NULL);
	} while (ready < 0 && errno == EINTR);
	return ready > 0;
}
