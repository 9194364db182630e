/* Statistics of a series of durations: exact count, total and extremes, and percentiles. */
#ifndef ACCOUNT_LENGTHS_H
#define ACCOUNT_LENGTHS_H

#include "analysis/snapshot.h"

/* Zeroed is empty. */
struct lengths {
	int64_t count, total, min, max;
	int64_t **octaves; /* each made when first hit, then kept */
};

void lengths_add(struct lengths *lengths, int64_t ns);
void lengths_merge(struct lengths *into, const struct lengths *from);
void lengths_clear(struct lengths *lengths);
void lengths_finish(struct lengths *lengths);

/* By nearest rank. These are within 0.8%, and NOT_MEASURED when empty. */
int64_t lengths_percentile(const struct lengths *lengths, int percent);
int64_t lengths_nth_longest(const struct lengths *lengths, int64_t n); /* from 1 */
int64_t lengths_mean_of_longest(const struct lengths *lengths, int one_in);

struct mean {
	int64_t count, total;
};

static inline void mean_add(struct mean *mean, int64_t ns)
{
	mean->count++;
	mean->total = add_saturating(mean->total, max_i64(ns, 0));
}

static inline int64_t mean_of(int64_t total, int64_t count)
{
	return count ? total / count : NOT_MEASURED;
}

#endif
