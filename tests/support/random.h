/* The same numbers for the same seed on every machine. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdint.h>

static inline uint64_t random_next(uint64_t *seed)
{
	*seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);

	uint64_t mixed = (*seed ^ *seed >> 32) * UINT64_C(0xd6e8feb86659fd93);

	return mixed ^ mixed >> 32;
}

/* From `low` to `high`, both included. */
static inline int64_t random_between(uint64_t *seed, int64_t low, int64_t high)
{
	return low + (int64_t)(random_next(seed) % (uint64_t)(high - low + 1));
}

#endif
