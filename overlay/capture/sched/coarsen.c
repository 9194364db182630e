#include "coarsen.h"

#include <stdlib.h>

static size_t merge_within(struct path_slice *slices, size_t count, int64_t stretch_ns)
{
	uint32_t places[PATH_STEP_LIMIT][PATH_STATE_COUNT] = { 0 }; /* each plus one */
	size_t kept = 0, first = 0;
	int64_t length_ns = 0;

	for (size_t i = 0; i < count; i++) {
		struct path_slice slice = slices[i];
		uint32_t *place = &places[slice.step][slice.state];

		length_ns += slice.duration_ns;
		if (length_ns > stretch_ns) {
			first = kept;
			length_ns = slice.duration_ns;
		}
		if (*place > first) {
			slices[*place - 1].duration_ns += slice.duration_ns;
		} else {
			slices[kept++] = slice;
			*place = (uint32_t)kept;
		}
	}
	return kept;
}

static int longest_first(const void *left, const void *right)
{
	const struct path_slice *a = left, *b = right;

	return (a->duration_ns < b->duration_ns) - (a->duration_ns > b->duration_ns);
}

size_t coarsen(struct path_slice *slices, size_t count)
{
	int64_t total_ns = 0;

	for (size_t i = 0; i < count; i++)
		total_ns += slices[i].duration_ns;
	for (int64_t stretches = 64; stretches && count > PATH_SLICE_LIMIT; stretches /= 2)
		count = merge_within(slices, count, total_ns / stretches);
	if (count <= PATH_SLICE_LIMIT)
		return count;

	/* Even with each kind once there are too many, so the shortest become one. */
	struct path_slice *last = &slices[PATH_SLICE_LIMIT - 1];

	qsort(slices, count, sizeof(*slices), longest_first);
	*last = (struct path_slice){ last->duration_ns, 0, PATH_TOO_COMPLEX };
	for (size_t i = PATH_SLICE_LIMIT; i < count; i++)
		last->duration_ns += slices[i].duration_ns;
	return PATH_SLICE_LIMIT;
}
