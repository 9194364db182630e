/* Accounting's only notion of time: that of the newest event. */
#ifndef ACCOUNT_CLOCK_H
#define ACCOUNT_CLOCK_H

#include "common/base.h"

/* Every figure is kept once for each window, by the same code. */
enum window { WINDOW_TOTAL, WINDOW_INTERVAL, WINDOW_COUNT };

struct clock {
	int64_t now, run_start;
	int64_t window_start[WINDOW_COUNT];
	bool is_before_range; /* --from has not been reached */
	size_t windows;       /* in use: 1 where no intervals are kept */
};

/* The part of the time from `start` until now that lies in the window. */
static inline int64_t clock_since(const struct clock *clock, size_t window, int64_t start)
{
	return clock->now - max_i64(start, clock->window_start[window]);
}

#endif
