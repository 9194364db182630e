/* Where a game's usual frames go, and which part of a hitch grew most against them. */
#ifndef ANALYSIS_USUAL_H
#define ANALYSIS_USUAL_H

#include "parts.h"

enum { USUAL_PART_LIMIT = 32 };

struct usual_part {
	enum cause cause;
	char culprit[NAME_SIZE];
	double ns;
};

/* Sums over a sample of frames. Zeroed is empty. */
struct usual {
	double frames;
	double ns[CAUSE_COUNT];
	struct usual_part parts[USUAL_PART_LIMIT];
	size_t part_count;
};

/* The frames before this one then count `memory` times as much as they did: 1 for a plain mean. */
void usual_add(struct usual *usual, const struct parts *parts, int32_t game_pid, double memory);

struct frame_budget usual_budget(const struct usual *usual);

/* The index of the part that made the frame long. `usual_ns` is the length of a usual frame. */
size_t usual_find_growth(const struct usual *sample, const struct parts *parts, int32_t game_pid,
			 int64_t usual_ns);

#endif
