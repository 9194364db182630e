/*
 * A recording or the demo, paced by the clock. Intervals lie on a grid in the records' own time,
 * so the figures are the same at any speed. An interval that comes late, as from a pipe that
 * another machine is still writing, is shown at once.
 */
#include "feed.h"

#include "stream/order.h"
#include "waiting.h"

#include <stdlib.h>

/* A longer time without records passes as one interval. */
#define IDLE_GAP_NS (5 * NS_PER_S)
/* How long past --duration a slow machine may go on, to play all that was due by then. */
#define DURATION_GRACE_NS (2 * NS_PER_S)

struct playback_feed {
	struct feed feed;
	struct source *source;
	struct order *order;
	const struct options *options;
	int64_t duration_ns;
	double speed;

	struct record next; /* popped, but of a later interval */
	bool has_next;
	bool is_drained, has_failed, is_stopping;
	struct error failure;

	int64_t end_ns;       /* of the interval being put; 0 until a record with a time is seen */
	int64_t newest_ns;    /* of the records put */
	int64_t played_ns;    /* of record time in the finished intervals, less what was skipped */
	int64_t allowance_ns; /* how much record time --duration allows */
	int64_t skipped_ns;   /* of the interval being put */
	int64_t wall_start_ns, wall_stop_ns;
};

static struct playback_feed *playback_of(struct feed *feed)
{
	return CONTAINER_OF(feed, struct playback_feed, feed);
}

static int64_t scale_time(int64_t ns, double factor)
{
	double scaled = (double)ns * factor;

	return scaled < (double)RECORD_TIME_LIMIT ? (int64_t)(scaled + 0.5) : RECORD_TIME_LIMIT;
}

/* False if the source has nothing for now. */
static bool read_source(struct playback_feed *playback)
{
	struct record record;
	enum source_step step = source_next(playback->source, &record, &playback->failure);

	if (step == SOURCE_RECORD) {
		order_push(playback->order, &record);
	} else if (step != SOURCE_AGAIN) {
		playback->is_drained = true;
		playback->has_failed = step == SOURCE_FAILED;
		order_flush(playback->order);
	}
	return step != SOURCE_AGAIN;
}

static void begin_interval(struct playback_feed *playback)
{
	int64_t interval_ns = playback->options->interval_ns;
	int64_t idle_ns = playback->next.time_ns - 1 - playback->feed.time_ns;
	bool skips = idle_ns > max_i64(IDLE_GAP_NS, interval_ns);

	playback->skipped_ns = skips ? (idle_ns / interval_ns - 1) * interval_ns : 0;
	playback->end_ns = playback->feed.time_ns + playback->skipped_ns +
			   min_i64(interval_ns, playback->allowance_ns - playback->played_ns);
}

static void put_next(struct playback_feed *playback)
{
	struct feed *feed = &playback->feed;
	int64_t time_ns = playback->next.time_ns;

	if (!playback->end_ns && time_ns > 0) {
		feed->time_ns = time_ns;
		playback->wall_start_ns = monotonic_ns();
		begin_interval(playback);
	}
	playback->newest_ns = max_i64(playback->newest_ns, time_ns);
	playback->has_next = false;
	feed->sink.put(feed->sink.context, &playback->next);
}

/* Puts the current interval's records. False if it must be called again for the rest. */
static bool put_interval(struct playback_feed *playback)
{
	struct feed *feed = &playback->feed;

	for (int i = 0; i < FEED_BATCH; i++) {
		if (!playback->has_next)
			playback->has_next = order_pop(playback->order, &playback->next);
		if (playback->has_next) {
			if (playback->end_ns && playback->next.time_ns > playback->end_ns)
				return true;
			put_next(playback);
		} else if (playback->is_drained) {
			return true;
		} else if (!read_source(playback)) {
			feed->fd = playback->source->fd;
			feed->wake_ns = playback->wall_stop_ns;
			return false;
		}
	}
	return false;
}

static enum feed_step end(struct playback_feed *playback, struct error *error)
{
	playback->feed.time_ns = max_i64(playback->feed.time_ns, playback->newest_ns);
	if (!playback->has_failed)
		return FEED_END;
	*error = playback->failure;
	return FEED_FAILED;
}

static enum feed_step advance(struct feed *feed, struct error *error)
{
	struct playback_feed *playback = playback_of(feed);
	int64_t now_ns = monotonic_ns();

	/* The time it took to open a display does not count. */
	if (!playback->wall_stop_ns)
		playback->wall_stop_ns = deadline_after(playback->duration_ns);
	if (playback->is_stopping || playback->played_ns >= playback->allowance_ns ||
	    now_ns - DURATION_GRACE_NS >= playback->wall_stop_ns)
		return end(playback, error);
	feed->fd = -1;
	feed->wake_ns = 0;
	if (!put_interval(playback)) {
		bool waits_for_input = feed->fd >= 0;

		return waits_for_input && now_ns >= playback->wall_stop_ns ? end(playback, error)
									   : FEED_WAIT;
	}

	int64_t end_ns = playback->has_next ? playback->end_ns : playback->newest_ns;
	int64_t played_ns =
		playback->played_ns + max_i64(end_ns - feed->time_ns - playback->skipped_ns, 0);
	int64_t due_ns = playback->wall_start_ns + scale_time(played_ns, 1 / playback->speed);

	if (now_ns < due_ns) {
		feed->wake_ns = due_ns;
		return FEED_WAIT;
	}
	if (!playback->has_next)
		return end(playback, error);
	feed->time_ns = end_ns;
	playback->played_ns = played_ns;
	begin_interval(playback);
	return FEED_INTERVAL;
}

static void stop(struct feed *feed)
{
	playback_of(feed)->is_stopping = true;
	feed->wake_ns = 0;
}

static void destroy(struct feed *feed)
{
	struct playback_feed *playback = playback_of(feed);

	order_destroy(playback->order);
	source_destroy(playback->source);
	free(playback);
}

static const struct feed_ops playback_ops = { .advance = advance,
					      .stop = stop,
					      .destroy = destroy };

struct feed *playback_feed_open(const struct options *options, struct source *source)
{
	struct playback_feed *playback = allocate(1, sizeof(*playback));

	*playback = (struct playback_feed){
		/* Other programs' recordings hold kernel addresses and every task's name. */
		.feed = { .ops = &playback_ops,
			  .fd = -1,
			  .windows_fd = -1,
			  .can_pause = true,
			  .is_saveable = options->is_demo },
		.source = source,
		.order = order_create(),
		.options = options,
		.speed = options->speed,
		.allowance_ns = options->duration_ns
					? scale_time(options->duration_ns, options->speed)
					: NEVER,
		.duration_ns = options->duration_ns,
	};
	return &playback->feed;
}
