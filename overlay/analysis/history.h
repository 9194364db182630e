/* One client's last seconds, for graphs. Like any live interval, it shows waits while open. */
#ifndef ACCOUNT_HISTORY_H
#define ACCOUNT_HISTORY_H

#include "analysis/snapshot.h"
#include "clock.h"

#define HISTORY_BIN_NS (HISTORY_BIN_MS * NS_PER_MS)
#define HISTORY_NS (HISTORY_BINS * HISTORY_BIN_NS)

struct history;

struct history *history_create(const struct clock *clock);
void history_destroy(struct history *history);

/* A thread begins (+1) or stops (-1) being charged. */
void history_count_waiter(struct history *history, int change, bool is_helper);

/* For a wait that was not charged while it was open, and has now ended well. */
void history_fill_wait(struct history *history, int64_t start_ns, bool is_helper);

void history_add_request(struct history *history);
void history_add_stall(struct history *history, int64_t ns);
void history_add_hitch(struct history *history, int64_t ns, enum cause cause);
void history_add_frame(struct history *history, int64_t ns);

/* The mean of the slowest one in `one_in`, at least 100, of recent frames; or NOT_MEASURED. */
int64_t history_frame_low(const struct history *history, size_t one_in);

/* Fills HISTORY_BINS bins, which end at history_end(). */
void history_copy(struct history *history, struct history_bin *bins);
int64_t history_end(const struct clock *clock);

#endif
