#include "history.h"

#include <stdlib.h>

enum { RING_BINS = HISTORY_BINS + 1, FRAME_LIMIT = 4096 };

struct recent_frame {
	int64_t time_ns, length_ns;
};

struct history {
	const struct clock *clock;
	int64_t charged_until;      /* counted from the start of the run, like all times here */
	struct history_bin *newest; /* holds `charged_until` */
	int64_t newest_end;
	int waiters, direct_waiters;
	int64_t blocked_since_frame;
	struct history_bin bins[RING_BINS];
	struct recent_frame *frames; /* a ring, made at the first frame */
	size_t frame_count;
};

static int64_t elapsed(const struct clock *clock)
{
	return clock->now - clock->run_start;
}

static uint32_t to_us(int64_t ns)
{
	return (uint32_t)min_i64(ns / NS_PER_US, UINT32_MAX);
}

static struct history_bin *bin_at(struct history *history, int64_t time)
{
	return &history->bins[time / HISTORY_BIN_NS % RING_BINS];
}

static int64_t bin_end(int64_t time)
{
	return (time / HISTORY_BIN_NS + 1) * HISTORY_BIN_NS;
}

static void charge_until(struct history *history, int64_t time)
{
	uint32_t length = (uint32_t)(time - history->charged_until);

	history->newest->blocked_ns += history->waiters ? length : 0;
	history->newest->direct_blocked_ns += history->direct_waiters ? length : 0;
	history->charged_until = time;
}

static void start_bin(struct history *history, int64_t time)
{
	history->charged_until = time;
	history->newest = bin_at(history, time);
	history->newest_end = bin_end(time);
	*history->newest = (struct history_bin){ 0 };
}

static void pass_bins(struct history *history, int64_t now)
{
	/* After a long silence, one lap of the ring overwrites everything. */
	int64_t lap_start = now - (RING_BINS + 1) * HISTORY_BIN_NS;

	if (history->newest_end < lap_start)
		start_bin(history, lap_start);
	while (history->newest_end <= now) {
		charge_until(history, history->newest_end);
		start_bin(history, history->newest_end);
	}
}

/* Charges the waiters up to now, and returns the bin that holds now. */
static inline struct history_bin *catch_up(struct history *history)
{
	int64_t now = elapsed(history->clock);

	if (history->waiters)
		history->blocked_since_frame += now - history->charged_until;
	if (now >= history->newest_end)
		pass_bins(history, now);
	charge_until(history, now);
	return history->newest;
}

struct history *history_create(const struct clock *clock)
{
	struct history *history = allocate(1, sizeof(*history));

	history->clock = clock;
	start_bin(history, elapsed(clock));
	return history;
}

void history_destroy(struct history *history)
{
	if (history)
		free(history->frames);
	free(history);
}

void history_count_waiter(struct history *history, int change, bool is_helper)
{
	catch_up(history);
	history->waiters += change;
	history->direct_waiters += is_helper ? 0 : change;
}

static void raise_to(uint32_t *value, uint32_t least)
{
	if (*value < least)
		*value = least;
}

void history_fill_wait(struct history *history, int64_t start_ns, bool is_helper)
{
	int64_t now = elapsed(history->clock);
	int64_t start = max_i64(start_ns - history->clock->run_start, now - HISTORY_NS);

	catch_up(history);
	history->blocked_since_frame = max_i64(history->blocked_since_frame, now - start);
	for (int64_t time = start; time < now; time = bin_end(time)) {
		uint32_t length = (uint32_t)(min_i64(bin_end(time), now) - time);

		raise_to(&bin_at(history, time)->blocked_ns, length);
		raise_to(&bin_at(history, time)->direct_blocked_ns, is_helper ? 0 : length);
	}
}

void history_add_request(struct history *history)
{
	catch_up(history)->requests++;
}

void history_add_stall(struct history *history, int64_t ns)
{
	raise_to(&catch_up(history)->stall_us, to_us(ns));
}

void history_add_hitch(struct history *history, int64_t ns, enum cause cause)
{
	struct history_bin *bin = catch_up(history);

	if (to_us(ns) > bin->hitch_us) {
		bin->hitch_us = to_us(ns);
		bin->hitch_cause = cause;
	}
}

void history_add_frame(struct history *history, int64_t ns)
{
	struct history_bin *bin = catch_up(history);

	if (to_us(ns) > bin->frame_us) {
		bin->frame_us = to_us(ns);
		bin->frame_blocked_us = to_us(min_i64(history->blocked_since_frame, ns));
	}
	history->blocked_since_frame = 0;
	if (!history->frames)
		history->frames = reallocate(NULL, FRAME_LIMIT, sizeof(*history->frames));
	history->frames[history->frame_count++ % FRAME_LIMIT] =
		(struct recent_frame){ elapsed(history->clock), ns };
}

int64_t history_frame_low(const struct history *history, size_t one_in)
{
	enum { KEPT = FRAME_LIMIT / 100 + 1 };
	int64_t slowest[KEPT + 1] = { 0 }; /* descending; the last place is scratch */
	int64_t oldest = elapsed(history->clock) - HISTORY_NS;
	size_t seen = 0;

	for (; seen < history->frame_count && seen < FRAME_LIMIT; seen++) {
		const struct recent_frame *frame =
			&history->frames[(history->frame_count - 1 - seen) % FRAME_LIMIT];
		size_t place = KEPT;

		if (frame->time_ns < oldest)
			break;
		for (; place && slowest[place - 1] < frame->length_ns; place--)
			slowest[place] = slowest[place - 1];
		slowest[place] = frame->length_ns;
	}

	size_t wanted = (seen + one_in - 1) / one_in;
	int64_t total = 0;

	for (size_t i = 0; i < wanted; i++)
		total = add_saturating(total, slowest[i]);
	return wanted ? total / (int64_t)wanted : NOT_MEASURED;
}

int64_t history_end(const struct clock *clock)
{
	return clock->now - elapsed(clock) % HISTORY_BIN_NS;
}

void history_copy(struct history *history, struct history_bin *bins)
{
	int64_t time = elapsed(history->clock) - HISTORY_NS;

	catch_up(history);
	for (size_t i = 0; i < HISTORY_BINS; i++, time += HISTORY_BIN_NS)
		bins[i] = time < 0 ? (struct history_bin){ 0 } : *bin_at(history, time);
}
