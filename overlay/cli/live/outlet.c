#include "outlet.h"

#include "waiting.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BACKLOG_LIMIT = 4 << 20, LONGEST_ROOM_CHECK_MS = 256 };

struct piece {
	struct piece *next;
	char *bytes;
	size_t size;
};

struct outlet {
	int fd, change_fd;
	bool keeps_pieces_whole;
	pthread_t thread;

	pthread_mutex_t lock; /* guards all that follows */
	pthread_cond_t has_work;
	struct piece *first, *last;
	size_t backlog;
	int failure;
	bool is_closing, is_abandoned;
};

/*
 * A pipe holds pages, and any two neighbours among them hold more than one page of bytes. The
 * first and the last may be almost empty.
 */
static bool fits_at_once(int fd, size_t size)
{
	int capacity = fcntl(fd, F_GETPIPE_SZ), unread = 0;
	size_t page = (size_t)sysconf(_SC_PAGESIZE);

	if (size <= PIPE_BUF || capacity < 0 || ioctl(fd, FIONREAD, &unread) != 0)
		return true;
	if (size > (size_t)capacity && size <= INT_MAX)
		fcntl(fd, F_SETPIPE_SZ, (int)size);
	return unread == 0 || 2 * (size_t)unread + size + 3 * page <= (size_t)capacity;
}

/* No event says that a pipe has this much room. The poll ends early if the reader goes. */
static void wait_for_room(int fd, size_t size)
{
	int pause_ms = 1;

	while (!fits_at_once(fd, size) && poll(&(struct pollfd){ .fd = fd }, 1, pause_ms) == 0) {
		if (pause_ms < LONGEST_ROOM_CHECK_MS)
			pause_ms *= 2;
	}
}

static int write_all(int fd, const char *bytes, size_t size)
{
	while (size > 0) {
		ssize_t written = write(fd, bytes, size);

		if (written >= 0) {
			bytes += written;
			size -= (size_t)written;
		} else if (errno == EAGAIN) {
			wait_until(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, NEVER);
		} else if (errno != EINTR) {
			return errno;
		}
	}
	return 0;
}

/* Called and returns with the lock held, but does not hold it while it waits. */
static int write_first(struct outlet *outlet)
{
	const struct piece *piece = outlet->first;

	if (outlet->keeps_pieces_whole) {
		pthread_mutex_unlock(&outlet->lock);
		wait_for_room(outlet->fd, piece->size);
		pthread_mutex_lock(&outlet->lock);
	}
	if (outlet->is_abandoned)
		return ETIMEDOUT;
	pthread_mutex_unlock(&outlet->lock);

	int failure = write_all(outlet->fd, piece->bytes, piece->size);

	pthread_mutex_lock(&outlet->lock);
	return failure;
}

static void *write_pieces(void *context)
{
	struct outlet *outlet = context;

	pthread_mutex_lock(&outlet->lock);
	while (outlet->first || !outlet->is_closing) {
		struct piece *piece = outlet->first;

		if (!piece) {
			pthread_cond_wait(&outlet->has_work, &outlet->lock);
			continue;
		}
		if (!outlet->failure)
			outlet->failure = write_first(outlet);
		if (outlet->failure || outlet->is_closing || outlet->backlog >= BACKLOG_LIMIT)
			eventfd_write(outlet->change_fd, 1);
		outlet->first = piece->next;
		outlet->backlog -= piece->size;
		free(piece->bytes);
		free(piece);
	}
	pthread_mutex_unlock(&outlet->lock);
	return NULL;
}

static void destroy(struct outlet *outlet)
{
	if (outlet->change_fd >= 0)
		close(outlet->change_fd);
	pthread_cond_destroy(&outlet->has_work);
	pthread_mutex_destroy(&outlet->lock);
	free(outlet);
}

struct outlet *outlet_open(int fd, bool keeps_pieces_whole, struct error *error)
{
	struct outlet *outlet = allocate(1, sizeof(*outlet));

	outlet->fd = fd;
	outlet->keeps_pieces_whole = keeps_pieces_whole;
	pthread_mutex_init(&outlet->lock, NULL);
	pthread_cond_init(&outlet->has_work, NULL);
	outlet->change_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);

	int failure = outlet->change_fd < 0
			      ? errno
			      : pthread_create(&outlet->thread, NULL, write_pieces, outlet);

	if (!failure)
		return outlet;
	error_set(error, "cannot start writing: %s", strerror(failure));
	destroy(outlet);
	return NULL;
}

void outlet_send(struct outlet *outlet, char *bytes, size_t size)
{
	struct piece *piece = allocate(1, sizeof(*piece));

	*piece = (struct piece){ .bytes = bytes, .size = size };
	pthread_mutex_lock(&outlet->lock);
	if (outlet->first)
		outlet->last->next = piece;
	else
		outlet->first = piece;
	outlet->last = piece;
	outlet->backlog += size;
	pthread_mutex_unlock(&outlet->lock);
	pthread_cond_signal(&outlet->has_work);
}

struct outlet_state outlet_state(struct outlet *outlet)
{
	eventfd_t changes;

	eventfd_read(outlet->change_fd, &changes);
	pthread_mutex_lock(&outlet->lock);

	struct outlet_state state = { outlet->backlog >= BACKLOG_LIMIT, outlet->failure };

	pthread_mutex_unlock(&outlet->lock);
	return state;
}

int outlet_fd(const struct outlet *outlet)
{
	return outlet->change_fd;
}

/* False when it is time to give up. */
static bool wait_for_progress(struct outlet *outlet, int signal_fd, int64_t timeout_ns)
{
	struct pollfd fds[] = { readable(outlet->change_fd), readable(signal_fd) };
	eventfd_t changes;

	if (!wait_until(fds, ARRAY_LENGTH(fds), deadline_after(timeout_ns)))
		return false;
	eventfd_read(outlet->change_fd, &changes);
	return !(fds[1].revents && signals_take(signal_fd) & SIGNAL_QUIT);
}

int outlet_close(struct outlet *outlet, int signal_fd, int64_t timeout_ns)
{
	bool may_go_on = true;

	pthread_mutex_lock(&outlet->lock);
	outlet->is_closing = true;
	pthread_cond_signal(&outlet->has_work);
	while (outlet->first && may_go_on) {
		pthread_mutex_unlock(&outlet->lock);
		may_go_on = wait_for_progress(outlet, signal_fd, timeout_ns);
		pthread_mutex_lock(&outlet->lock);
	}

	bool is_stuck = outlet->first != NULL;

	outlet->is_abandoned = is_stuck;
	pthread_mutex_unlock(&outlet->lock);
	if (is_stuck) {
		/* The thread keeps the outlet until the process ends, which is soon. */
		pthread_detach(outlet->thread);
		return ETIMEDOUT;
	}
	pthread_join(outlet->thread, NULL);

	int failure = outlet->failure;

	destroy(outlet);
	return failure;
}
