#include "spool.h"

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

struct spool {
	int fd;
	struct perf_writer *writer;
	uint8_t *queue; /* circular */
	size_t capacity, start, used, touched;
	bool has_overflowed; /* the stream is beyond repair */
	bool is_dropping, has_loss;
	int64_t lost, loss_from_ns, loss_until_ns;
	int64_t horizon_ns;
};

static void enqueue(void *context, const void *bytes, size_t size)
{
	struct spool *spool = context;
	size_t end = spool->start + spool->used;

	if (size > spool->capacity - spool->used) {
		spool->has_overflowed = true;
		return;
	}
	if (end >= spool->capacity)
		end -= spool->capacity;

	size_t first_part = size < spool->capacity - end ? size : spool->capacity - end;

	memcpy(spool->queue + end, bytes, first_part);
	if (first_part < size)
		memcpy(spool->queue, (const uint8_t *)bytes + first_part, size - first_part);
	spool->used += size;
	spool->touched += size;
}

struct spool *spool_create(int fd, size_t capacity, const struct record_format *const *formats,
			   size_t format_count)
{
	void *queue = mmap(NULL, capacity, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (queue == MAP_FAILED)
		return NULL;
	/* One huge page would be more than the queue usually holds. */
	madvise(queue, capacity, MADV_NOHUGEPAGE);

	struct spool *spool = allocate(1, sizeof(*spool));

	*spool = (struct spool){ .fd = fd, .queue = queue, .capacity = capacity };
	spool->writer =
		perf_writer_create(formats, format_count, (struct byte_sink){ enqueue, spool });
	return spool;
}

void spool_destroy(struct spool *spool)
{
	if (!spool)
		return;
	perf_writer_destroy(spool->writer);
	munmap(spool->queue, spool->capacity);
	free(spool);
}

static bool has_room(const struct spool *spool)
{
	return spool->capacity - spool->used >= RESERVE;
}

void spool_lose(struct spool *spool, int64_t from_ns, int64_t until_ns, int64_t count)
{
	/* The reader has been promised that nothing older than the horizon is to come. */
	from_ns = max_i64(from_ns, spool->horizon_ns + 1);
	until_ns = max_i64(until_ns, from_ns);
	if (spool->has_loss) {
		from_ns = min_i64(from_ns, spool->loss_from_ns);
		until_ns = max_i64(until_ns, spool->loss_until_ns);
	}
	spool->has_loss = true;
	spool->loss_from_ns = from_ns;
	spool->loss_until_ns = until_ns;
	spool->lost = add_saturating(spool->lost, count);
}

static void put_or_drop(void *context, const struct record *record)
{
	struct spool *spool = context;

	if (spool->is_dropping || !has_room(spool)) {
		spool->is_dropping = true;
		spool_lose(spool, record->time_ns, record->time_ns, 1);
	} else {
		perf_writer_put(spool->writer, record);
	}
}

struct record_sink spool_sink(struct spool *spool)
{
	return (struct record_sink){ put_or_drop, spool };
}

static void put_always(void *context, const struct record *record)
{
	perf_writer_put(context, record);
}

static void tell_loss_and_horizon(struct spool *spool, int64_t time_ns)
{
	if (spool->has_loss) {
		own_event_put(&(struct record_sink){ put_always, spool->writer },
			      &(struct event){ .kind = EVENT_GAP,
					       .time_ns = spool->loss_from_ns,
					       .gap_until_ns = spool->loss_until_ns });
		perf_writer_put(spool->writer, &(struct record){ .kind = RECORD_LOST,
								 .time_ns = spool->loss_until_ns,
								 .lost = spool->lost });
	}
	spool->is_dropping = spool->has_loss = false;
	spool->lost = 0;
	spool->horizon_ns = max_i64(time_ns, spool->horizon_ns);
	perf_writer_put(spool->writer,
			&(struct record){ .kind = RECORD_HORIZON, .time_ns = spool->horizon_ns });
}

void spool_put_horizon(struct spool *spool, int64_t time_ns)
{
	if (has_room(spool))
		tell_loss_and_horizon(spool, time_ns);
}

void spool_put_end(struct spool *spool, int64_t time_ns)
{
	tell_loss_and_horizon(spool, max_i64(time_ns, spool->loss_until_ns));
}

/* Starting over keeps a reader that is up to date within the first few pages. */
static void rewind_queue(struct spool *spool)
{
	if (spool->touched > KEPT_RESIDENT && spool->capacity > KEPT_RESIDENT)
		madvise(spool->queue + KEPT_RESIDENT, spool->capacity - KEPT_RESIDENT,
			MADV_DONTNEED);
	spool->start = spool->touched = 0;
}

bool spool_flush(struct spool *spool)
{
	size_t to_end = spool->capacity - spool->start;
	size_t first_part = spool->used < to_end ? spool->used : to_end;
	struct iovec parts[] = { { spool->queue + spool->start, first_part },
				 { spool->queue, spool->used - first_part } };

	if (spool->has_overflowed)
		return false;
	if (spool->used == 0)
		return true;

	ssize_t written = writev(spool->fd, parts, ARRAY_LENGTH(parts));

	if (written < 0)
		return errno == EAGAIN || errno == EINTR;
	spool->start = (spool->start + (size_t)written) % spool->capacity;
	spool->used -= (size_t)written;
	if (spool->used == 0)
		rewind_queue(spool);
	return true;
}

bool spool_is_empty(const struct spool *spool)
{
	return spool->used == 0;
}
