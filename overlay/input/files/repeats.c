#include "repeats.h"

#include "common/map.h"

#include <stdlib.h>

static uint64_t hash_of(const struct text_line *line, int32_t tid)
{
	return map_key_of_bytes(line->rest.start, slice_size(line->rest)) + (uint32_t)tid;
}

static int compare_times(const void *time, const void *sample)
{
	int64_t a = *(const int64_t *)time, b = ((const struct sampled_line *)sample)->time_ns;

	return (a > b) - (a < b);
}

int64_t repeats_look_up(const struct repeats *repeats, const struct text_line *line, int32_t tid)
{
	const struct sampled_line *sample = bsearch(&line->time_ns, repeats->samples,
						    repeats->count, sizeof(*sample), compare_times);

	return sample && sample->hash == hash_of(line, tid) ? sample->number : 0;
}

void repeats_add(struct repeats *repeats, const struct text_line *line, int32_t tid, int64_t number)
{
	if (repeats->count == REPEAT_SAMPLE_LIMIT) {
		repeats->count /= 2;
		for (size_t i = 0; i < repeats->count; i++)
			repeats->samples[i] = repeats->samples[2 * i];
		repeats->skip = 2 * repeats->skip + 1;
	}
	repeats->samples[repeats->count++] =
		(struct sampled_line){ line->time_ns, number, hash_of(line, tid) };
	repeats->left_to_skip = repeats->skip;
}
