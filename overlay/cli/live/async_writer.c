#include "async_writer.h"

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

struct async_writer {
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
	size_t page = memory_page_size();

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
static int write_first(struct async_writer *writer)
{
	const struct piece *piece = writer->first;

	if (writer->keeps_pieces_whole) {
		pthread_mutex_unlock(&writer->lock);
		wait_for_room(writer->fd, piece->size);
		pthread_mutex_lock(&writer->lock);
	}
	if (writer->is_abandoned)
		return ETIMEDOUT;
	pthread_mutex_unlock(&writer->lock);

	int failure = write_all(writer->fd, piece->bytes, piece->size);

	pthread_mutex_lock(&writer->lock);
	return failure;
}

static void *write_pieces(void *context)
{
	struct async_writer *writer = context;

	pthread_mutex_lock(&writer->lock);
	while (writer->first || !writer->is_closing) {
		struct piece *piece = writer->first;

		if (!piece) {
			pthread_cond_wait(&writer->has_work, &writer->lock);
			continue;
		}
		if (!writer->failure)
			writer->failure = write_first(writer);
		if (writer->failure || writer->is_closing || writer->backlog >= BACKLOG_LIMIT)
			eventfd_write(writer->change_fd, 1);
		writer->first = piece->next;
		writer->backlog -= piece->size;
		free(piece->bytes);
		free(piece);
	}
	pthread_mutex_unlock(&writer->lock);
	return NULL;
}

static void destroy(struct async_writer *writer)
{
	if (writer->change_fd >= 0)
		close(writer->change_fd);
	pthread_cond_destroy(&writer->has_work);
	pthread_mutex_destroy(&writer->lock);
	free(writer);
}

struct async_writer *async_writer_open(int fd, bool keeps_pieces_whole, struct error *error)
{
	struct async_writer *writer = allocate(1, sizeof(*writer));

	writer->fd = fd;
	writer->keeps_pieces_whole = keeps_pieces_whole;
	pthread_mutex_init(&writer->lock, NULL);
	pthread_cond_init(&writer->has_work, NULL);
	writer->change_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);

	int failure = writer->change_fd < 0
			      ? errno
			      : pthread_create(&writer->thread, NULL, write_pieces, writer);

	if (!failure)
		return writer;
	error_set(error, "cannot start writing: %s", strerror(failure));
	destroy(writer);
	return NULL;
}

void async_writer_send(struct async_writer *writer, char *bytes, size_t size)
{
	struct piece *piece = allocate(1, sizeof(*piece));

	*piece = (struct piece){ .bytes = bytes, .size = size };
	pthread_mutex_lock(&writer->lock);
	if (writer->first)
		writer->last->next = piece;
	else
		writer->first = piece;
	writer->last = piece;
	writer->backlog += size;
	pthread_mutex_unlock(&writer->lock);
	pthread_cond_signal(&writer->has_work);
}

struct async_writer_state async_writer_state(struct async_writer *writer)
{
	eventfd_t changes;

	eventfd_read(writer->change_fd, &changes);
	pthread_mutex_lock(&writer->lock);

	struct async_writer_state state = { writer->backlog >= BACKLOG_LIMIT, writer->failure };

	pthread_mutex_unlock(&writer->lock);
	return state;
}

int async_writer_fd(const struct async_writer *writer)
{
	return writer->change_fd;
}

/* False when it is time to give up. */
static bool wait_for_progress(struct async_writer *writer, int signal_fd, int64_t timeout_ns)
{
	struct pollfd fds[] = { readable(writer->change_fd), readable(signal_fd) };
	eventfd_t changes;

	if (!wait_until(fds, ARRAY_LENGTH(fds), deadline_after(timeout_ns)))
		return false;
	eventfd_read(writer->change_fd, &changes);
	return !(fds[1].revents && signals_take(signal_fd) & SIGNAL_QUIT);
}

int async_writer_close(struct async_writer *writer, int signal_fd, int64_t timeout_ns)
{
	bool may_go_on = true;

	pthread_mutex_lock(&writer->lock);
	writer->is_closing = true;
	pthread_cond_signal(&writer->has_work);
	while (writer->first && may_go_on) {
		pthread_mutex_unlock(&writer->lock);
		may_go_on = wait_for_progress(writer, signal_fd, timeout_ns);
		pthread_mutex_lock(&writer->lock);
	}

	bool is_stuck = writer->first != NULL;

	writer->is_abandoned = is_stuck;
	pthread_mutex_unlock(&writer->lock);
	if (is_stuck) {
		/* The thread keeps the writer until the process ends, which is soon. */
		pthread_detach(writer->thread);
		return ETIMEDOUT;
	}
	pthread_join(writer->thread, NULL);

	int failure = writer->failure;

	destroy(writer);
	return failure;
}
