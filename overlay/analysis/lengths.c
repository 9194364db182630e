/* Each power of two is cut into 64 steps, so the middle of a step is within 1/128 of its values. */
#include "lengths.h"

#include <stdlib.h>
#include <string.h>

enum { STEP_BITS = 6, STEPS = 1 << STEP_BITS, OCTAVES = 64 - STEP_BITS };

static int64_t *octave_of(struct lengths *lengths, int octave)
{
	if (!lengths->octaves)
		lengths->octaves = allocate(OCTAVES, sizeof(int64_t *));
	if (!lengths->octaves[octave])
		lengths->octaves[octave] = allocate(STEPS, sizeof(int64_t));
	return lengths->octaves[octave];
}

static void widen(struct lengths *lengths, int64_t count, int64_t total, int64_t min, int64_t max)
{
	lengths->min = lengths->count ? min_i64(lengths->min, min) : min;
	lengths->max = max_i64(lengths->max, max);
	lengths->count += count;
	lengths->total = add_saturating(lengths->total, total);
}

void lengths_add(struct lengths *lengths, int64_t ns)
{
	/* Octave 0 holds 0 to 63 exactly. */
	int octave = ns < STEPS ? 0 : 64 - STEP_BITS - __builtin_clzll((uint64_t)ns);

	octave_of(lengths, octave)[octave ? (ns >> (octave - 1)) - STEPS : ns]++;
	widen(lengths, 1, ns, ns, ns);
}

void lengths_merge(struct lengths *into, const struct lengths *from)
{
	if (!from->count)
		return;
	for (int octave = 0; octave < OCTAVES; octave++) {
		for (int step = 0; from->octaves[octave] && step < STEPS; step++)
			octave_of(into, octave)[step] += from->octaves[octave][step];
	}
	widen(into, from->count, from->total, from->min, from->max);
}

void lengths_clear(struct lengths *lengths)
{
	for (int octave = 0; lengths->count && octave < OCTAVES; octave++) {
		if (lengths->octaves[octave])
			memset(lengths->octaves[octave], 0, STEPS * sizeof(int64_t));
	}
	*lengths = (struct lengths){ .octaves = lengths->octaves };
}

void lengths_finish(struct lengths *lengths)
{
	for (int octave = 0; lengths->octaves && octave < OCTAVES; octave++)
		free(lengths->octaves[octave]);
	free(lengths->octaves);
	*lengths = (struct lengths){ 0 };
}

static int64_t middle_of(const struct lengths *lengths, int octave, int step)
{
	int64_t width = octave ? INT64_C(1) << (octave - 1) : 1;
	int64_t middle = octave ? (STEPS + step) * width + width / 2 : step;

	return min_i64(max_i64(middle, lengths->min), lengths->max);
}

/* Visits the `wanted` longest. Returns the shortest of them, and their mean in `mean`. */
static int64_t walk_longest(const struct lengths *lengths, int64_t wanted, double *mean)
{
	int64_t left = wanted;
	int64_t value = 0;

	*mean = 0;
	for (int octave = OCTAVES - 1; octave >= 0 && left; octave--) {
		for (int step = STEPS - 1; lengths->octaves[octave] && step >= 0 && left; step--) {
			int64_t taken = min_i64(left, lengths->octaves[octave][step]);

			value = middle_of(lengths, octave, step);
			*mean += (double)value * (double)taken / (double)wanted;
			left -= taken;
		}
	}
	return value;
}

int64_t lengths_nth_longest(const struct lengths *lengths, int64_t n)
{
	double mean;

	if (!lengths->count)
		return NOT_MEASURED;
	if (n <= 1)
		return lengths->max;
	return n >= lengths->count ? lengths->min : walk_longest(lengths, n, &mean);
}

int64_t lengths_percentile(const struct lengths *lengths, int percent)
{
	return lengths_nth_longest(lengths,
				   lengths->count - (lengths->count * percent + 99) / 100 + 1);
}

int64_t lengths_mean_of_longest(const struct lengths *lengths, int one_in)
{
	if (!lengths->count)
		return NOT_MEASURED;

	int64_t wanted = (lengths->count + one_in - 1) / one_in;
	double mean;

	walk_longest(lengths, wanted, &mean);
	return wanted == 1 || mean >= (double)lengths->max ? lengths->max : (int64_t)mean;
}
