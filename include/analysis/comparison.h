/* What differs between runs of a game by more than the runs vary. docs/benchmarks.md has the rule.
 */
#ifndef COMPARISON_H
#define COMPARISON_H

#include "analysis/frame_log.h"

/* Each run has a colour of its own. */
enum { RUN_LIMIT = COLOUR_COUNT };

enum measure {
	MEASURE_FRAME_RATE,
	MEASURE_LOW,       /* the 1% low, as a rate */
	MEASURE_TENTH_LOW, /* the 0.1% low */
	MEASURE_GPU_POWER,
	MEASURE_PACKAGE_POWER,
	MEASURE_COUNT,
};

/* From the first run to another. */
struct change {
	bool is_judged; /* both runs have the figure, and are long enough */
	bool differs;   /* `ratio` is further from 1 than `margin` */
	double ratio;
	double margin; /* 0.03 for a factor of 1.03 either way */
};

enum { CURVE_POINTS = 120, CURVE_DECADES = 3 };

struct compared_run {
	char title[NAME_SIZE]; /* clean */
	struct game_run run;
	/* Frames a second and watts, over its frames; 0 where not measured. */
	double values[MEASURE_COUNT];
	int64_t played_ns; /* the sum of its frames, or for a sample the time that they span */
	/* Point i is the frame time that a share of 10^-(i * DECADES / (POINTS - 1)) reach. */
	int64_t curve_ns[CURVE_POINTS];

	/* Unused in the first run. */
	struct change changes[MEASURE_COUNT];
	bool hitches_differ, cause_differs[CAUSE_COUNT];
};

struct comparison {
	struct compared_run runs[RUN_LIMIT];
	size_t count;
};

/* Fills in the rest, given each `run`, which must have frames. */
void comparison_judge(struct comparison *comparison);

#endif
