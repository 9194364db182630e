/* Turns a frame's path into parts that sum to the frame. It keeps nothing between frames. */
#ifndef ANALYSIS_PARTS_H
#define ANALYSIS_PARTS_H

#include "path.h"

/* What the GPU's events say of one sleep on the path. */
struct gpu_answer {
	enum cause cause;       /* CAUSE_GPU or CAUSE_DISPLAY */
	char behind[NAME_SIZE]; /* "" for nobody */
};

/*
 * `ask` returns false where they say nothing. `ask_if_late` is for a wait for the display that
 * should have ended at `due_ns`. It returns how much of it passed until the game's GPU work had
 * finished, or 0 if that was in time.
 */
struct gpu_oracle {
	bool (*ask)(void *context, const struct step *step, const struct slice *slice,
		    struct gpu_answer *answer);
	int64_t (*ask_if_late)(void *context, const struct step *step, const struct slice *slice,
			       int64_t due_ns, struct gpu_answer *answer);
	void *context;
};

/* The time of one cause and one culprit, over all the steps that led there. */
struct part {
	enum cause cause;
	int64_t ns;
	const struct step *step; /* that has most of it */
	int64_t step_ns;
	bool is_named; /* the step is the culprit; else it only waited */
	char detail[NAME_SIZE];
};

/* A running slice can add to this many parts, and a waiting one to fewer. */
enum { RUNNING_SHARES = 5, PATH_PART_LIMIT = RUNNING_SHARES * PATH_SLICE_LIMIT };

struct parts {
	struct part items[PATH_PART_LIMIT];
	size_t count;
	enum cause slice_causes[PATH_SLICE_LIMIT];
};

/* `excess_ns` is how much longer than usual a hitch is, and 0 for any other frame. */
void parts_of_path(const struct path *path, struct gpu_oracle gpu, int64_t excess_ns,
		   struct parts *parts);

/* The name by which a part is compared with the same part of usual frames. */
const char *part_culprit(const struct part *part, int32_t game_pid);

/* Fills in the hitch's parts, with `leading` first. */
void parts_describe(const struct path *path, struct parts *parts, size_t leading,
		    struct hitch *hitch);

#endif
