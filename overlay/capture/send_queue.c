#include "send_queue.h"

#include "common/own_events.h"
#include "common/perf_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>

enum {
	RESERVE = 128 << 10, /* for the largest record, then a loss and a horizon */
	KEPT_RESIDENT = 1 << 20,
};

struct send_queue {
	int fd;
	struct perf_writer *writer;
	uint8_t *bytes; /* circular */
	size_t capacity, start, used, touched;
	bool has_overflowed; /* the stream is beyond repair */
	bool is_dropping, has_loss;
	int64_t lost, loss_from_ns, loss_until_ns;
	int64_t horizon_ns;
};

static void enqueue(void *context, const void *bytes, size_t size)
{
	struct send_queue *queue = context;
	size_t end = queue->start + queue->used;

	if (size > queue->capacity - queue->used) {
		queue->has_overflowed = true;
		return;
	}
	if (end >= queue->capacity)
		end -= queue->capacity;

	size_t first_part = size < queue->capacity - end ? size : queue->capacity - end;

	memcpy(queue->bytes + end, bytes, first_part);
	if (first_part < size)
		memcpy(queue->bytes, (const uint8_t *)bytes + first_part, size - first_part);
	queue->used += size;
	queue->touched += size;
}

struct send_queue *send_queue_create(int fd, size_t capacity,
				     const struct record_format *const *formats,
				     size_t format_count)
{
	void *bytes = mmap(NULL, capacity, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (bytes == MAP_FAILED)
		return NULL;
	/* One huge page would be more than the queue usually holds. */
	madvise(bytes, capacity, MADV_NOHUGEPAGE);

	struct send_queue *queue = allocate(1, sizeof(*queue));

	*queue = (struct send_queue){ .fd = fd, .bytes = bytes, .capacity = capacity };
	queue->writer =
		perf_writer_create(formats, format_count, (struct byte_sink){ enqueue, queue });
	return queue;
}

void send_queue_destroy(struct send_queue *queue)
{
	if (!queue)
		return;
	perf_writer_destroy(queue->writer);
	munmap(queue->bytes, queue->capacity);
	free(queue);
}

static bool has_room(const struct send_queue *queue)
{
	return queue->capacity - queue->used >= RESERVE;
}

void send_queue_lose(struct send_queue *queue, int64_t from_ns, int64_t until_ns, int64_t count)
{
	/* The reader has been promised that nothing older than the horizon is to come. */
	from_ns = max_i64(from_ns, queue->horizon_ns + 1);
	until_ns = max_i64(until_ns, from_ns);
	if (queue->has_loss) {
		from_ns = min_i64(from_ns, queue->loss_from_ns);
		until_ns = max_i64(until_ns, queue->loss_until_ns);
	}
	queue->has_loss = true;
	queue->loss_from_ns = from_ns;
	queue->loss_until_ns = until_ns;
	queue->lost = add_saturating(queue->lost, count);
}

static void put_or_drop(void *context, const struct record *record)
{
	struct send_queue *queue = context;

	if (queue->is_dropping || !has_room(queue)) {
		queue->is_dropping = true;
		send_queue_lose(queue, record->time_ns, record->time_ns, 1);
	} else {
		perf_writer_put(queue->writer, record);
	}
}

struct record_sink send_queue_sink(struct send_queue *queue)
{
	return (struct record_sink){ put_or_drop, queue };
}

static void put_always(void *context, const struct record *record)
{
	perf_writer_put(context, record);
}

static void tell_loss_and_horizon(struct send_queue *queue, int64_t time_ns)
{
	if (queue->has_loss) {
		own_event_put(&(struct record_sink){ put_always, queue->writer },
			      &(struct event){ .kind = EVENT_GAP,
					       .time_ns = queue->loss_from_ns,
					       .gap_until_ns = queue->loss_until_ns });
		perf_writer_put(queue->writer, &(struct record){ .kind = RECORD_LOST,
								 .time_ns = queue->loss_until_ns,
								 .lost = queue->lost });
	}
	queue->is_dropping = queue->has_loss = false;
	queue->lost = 0;
	queue->horizon_ns = max_i64(time_ns, queue->horizon_ns);
	perf_writer_put(queue->writer,
			&(struct record){ .kind = RECORD_HORIZON, .time_ns = queue->horizon_ns });
}

void send_queue_put_horizon(struct send_queue *queue, int64_t time_ns)
{
	if (has_room(queue))
		tell_loss_and_horizon(queue, time_ns);
}

void send_queue_put_end(struct send_queue *queue, int64_t time_ns)
{
	tell_loss_and_horizon(queue, max_i64(time_ns, queue->loss_until_ns));
}

/* Starting over keeps a reader that is up to date within the first few pages. */
static void rewind_queue(struct send_queue *queue)
{
	if (queue->touched > KEPT_RESIDENT && queue->capacity > KEPT_RESIDENT)
		madvise(queue->bytes + KEPT_RESIDENT, queue->capacity - KEPT_RESIDENT,
			MADV_DONTNEED);
	queue->start = queue->touched = 0;
}

bool send_queue_flush(struct send_queue *queue)
{
	size_t to_end = queue->capacity - queue->start;
	size_t first_part = queue->used < to_end ? queue->used : to_end;
	struct iovec parts[] = { { queue->bytes + queue->start, first_part },
				 { queue->bytes, queue->used - first_part } };

	if (queue->has_overflowed)
		return false;
	if (queue->used == 0)
		return true;

	ssize_t written = writev(queue->fd, parts, ARRAY_LENGTH(parts));

	if (written < 0)
		return errno == EAGAIN || errno == EINTR;
	queue->start = (queue->start + (size_t)written) % queue->capacity;
	queue->used -= (size_t)written;
	if (queue->used == 0)
		rewind_queue(queue);
	return true;
}

bool send_queue_is_empty(const struct send_queue *queue)
{
	return queue->used == 0;
}
