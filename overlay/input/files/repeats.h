/* Notices a trace that holds a stretch of itself again, as when it was pasted twice. */
#ifndef REPEATS_H
#define REPEATS_H

#include "text_line.h"

enum { REPEAT_SAMPLE_LIMIT = 4096 };

/* Zeroed, it is ready. */
struct repeats {
	/* Of the lines that came in order, every one at first, and ever fewer in a long trace. */
	struct sampled_line {
		int64_t time_ns, number;
		uint64_t hash;
	} samples[REPEAT_SAMPLE_LIMIT];
	size_t count;
	int64_t newest_ns, skip, left_to_skip;
};

int64_t repeats_look_up(const struct repeats *repeats, const struct text_line *line, int32_t tid);
void repeats_add(struct repeats *repeats, const struct text_line *line, int32_t tid,
		 int64_t number);

/*
 * The number of the line that this one repeats, or 0. Two events can print alike within a
 * microsecond, so it counts only if the time has also gone back.
 */
static inline int64_t repeats_check(struct repeats *repeats, const struct text_line *line,
				    int32_t tid, int64_t number)
{
	if (line->time_ns < repeats->newest_ns)
		return repeats_look_up(repeats, line, tid);
	if (line->time_ns > repeats->newest_ns && repeats->left_to_skip-- == 0)
		repeats_add(repeats, line, tid, number);
	repeats->newest_ns = line->time_ns;
	return 0;
}

#endif
