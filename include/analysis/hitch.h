/* A long frame and why it was long. docs/hitches.md defines each cause. Every text is clean. */
#ifndef HITCH_H
#define HITCH_H

#include "analysis/client_label.h"

enum cause {
	CAUSE_CPU,
	CAUSE_SHADER,
	CAUSE_GPU,
	CAUSE_DISPLAY,
	CAUSE_DISK,
	CAUSE_MEMORY,
	CAUSE_PREEMPTED,
	CAUSE_OTHER_PROCESS,
	CAUSE_SLEEP,
	CAUSE_STOPPED,
	CAUSE_UNKNOWN,
	CAUSE_COUNT,
};

const char *cause_name(enum cause cause);  /* as JSON and CSV spell it: "other_process" */
const char *cause_label(enum cause cause); /* a word or two for people: "other program" */

enum {
	HITCH_LIMIT = 100,
	NAMED_PART_LIMIT = 5,
	PART_LIMIT = NAMED_PART_LIMIT + CAUSE_COUNT,
	THROUGH_LIMIT = 6,
	THREAD_NAME_SIZE = LABEL_SIZE,
};

/* Ids are 0 and texts "" where nobody is named. For CAUSE_PREEMPTED they are the CPU's holder's. */
struct hitch_part {
	enum cause cause;
	int64_t ns;
	int32_t pid, tid;
	char process[NAME_SIZE], thread[THREAD_NAME_SIZE];
	/* The library with most samples, whom a GPU wait was behind, or why the cause is unknown.
	 */
	char detail[NAME_SIZE];
	/* The threads that waited for it, the presenting one first. "…" stands for several. */
	char through[THROUGH_LIMIT][THREAD_NAME_SIZE];
	size_t through_count;
};

struct hitch {
	struct client_label client;
	int64_t start_ns, duration_ns, usual_ns;
	bool is_open; /* a freeze that has not ended */
	enum cause cause;
	char summary[192]; /* "68 ms reading from disk, in Loader" */
	/* They sum to the duration. The one that the summary tells of is first, then the longest.
	 */
	struct hitch_part parts[PART_LIMIT];
	size_t part_count;
};

/* The hitches of one cause, and their whole lengths. */
struct cause_total {
	int64_t count, ns;
};

/* Where a usual frame goes: the means over a sample of them. */
struct frame_budget {
	int64_t frames; /* in the sample; 0 where there is no budget */
	int64_t frame_ns;
	int64_t ns[CAUSE_COUNT];
	char busiest_thread[THREAD_NAME_SIZE]; /* that has most of CAUSE_CPU */
};

/* A stretch of a hitch's path. The slices of a hitch follow one another, and cover it. */
struct path_span {
	int64_t start_ns, duration_ns;
	enum cause cause;
	int32_t pid, tid; /* that ran or waited; 0 where it is not named */
	const char *process, *thread;
};

struct frame_span {
	struct client_label client;
	int32_t tid;     /* that presented it, or ID_UNKNOWN */
	uint32_t source; /* enum frame_source */
	int64_t start_ns, duration_ns;
	const struct hitch *hitch;    /* NULL for a usual frame */
	const struct path_span *path; /* of a hitch, where it was traced */
	size_t path_count;
};

#endif
