/*
 * The length of a union of spans that arrive in order of their ends.
 *
 * A wait may yet be discarded, so it joins the union only when it ends, and then it can reach
 * back over any number of shorter ones:
 *
 *     thread 1   [----------------------)      ends last, and adds only the dots
 *     thread 2      [---)     [--)
 *     union      ...#####.....####.......
 *
 * The finished spans therefore wait on a stack, and a new one pops those that it overlaps. Only
 * the begins of open waits can ever cut the stack, so neighbours with no such begin between them
 * merge into one entry, and the stack stays as small as the number of open waits.
 */
#ifndef ACCOUNT_COVERAGE_H
#define ACCOUNT_COVERAGE_H

#include "common/base.h"

struct coverage_span {
	int64_t start, end, covered;
};

/* Zeroed is empty. */
struct coverage {
	int64_t total;
	struct coverage_span *spans;
	size_t count, capacity;
};

/* `others_open` says whether a span that began before `end` may still follow. */
void coverage_add(struct coverage *coverage, int64_t start, int64_t end, bool others_open);

/* What the total would be with one more span. */
int64_t coverage_total_with(const struct coverage *coverage, int64_t start, int64_t end);

/* `open_starts`, ascending, are all the past times at which a later span may start. */
void coverage_compact(struct coverage *coverage, const int64_t *open_starts, size_t open_count);

void coverage_clear(struct coverage *coverage);
void coverage_finish(struct coverage *coverage);

#endif
