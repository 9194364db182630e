/*
 * How the overlay asks the capture process for a frame's critical path. The scheduler's records
 * never leave that process: only this does, and only for a thread of the caller's own.
 */
#ifndef CAPTURE_PATH_H
#define CAPTURE_PATH_H

#include "common/base.h"
#include "common/path_state.h"

enum { PATH_SAMPLE_LIMIT = 256, PATH_DISPLAY_LIMIT = 2 };

struct path_query {
	int64_t start_ns, end_ns;
	int32_t pid;
	int32_t tid;         /* that presents; 0 to take the one that last woke a display server */
	int32_t earlier_tid; /* that was found for an earlier frame, or 0 */
	int32_t display_pids[PATH_DISPLAY_LIMIT]; /* 0 where unused */
	uint32_t is_open; /* the frame has not ended, so more queries with this start will come */
	uint32_t serial, unused;
};

/* A step comes after its parent, and the first is the presenting thread. Slices are in order. */
struct path_reply {
	uint32_t serial, step_count, slice_count, sample_count;
	struct path_step {
		int32_t parent, pid, tid;
	} steps[PATH_STEP_LIMIT];
	struct path_slice {
		int64_t duration_ns;
		uint32_t step, state; /* enum path_state */
	} slices[PATH_SLICE_LIMIT];
	struct path_sample {
		uint64_t page; /* that the thread ran in; 0 unless it is the game's */
		uint32_t step;
		uint32_t state; /* PATH_RUNNING, or the kind of wait that the kernel worked on */
	} samples[PATH_SAMPLE_LIMIT];
};

/* A path of one slice, for a frame that cannot be explained. */
static inline void path_reply_refuse(struct path_reply *reply, const struct path_query *query,
				     enum path_state reason)
{
	*reply = (struct path_reply){ .serial = query->serial, .step_count = 1, .slice_count = 1 };
	reply->steps[0] = (struct path_step){ PATH_NO_PARENT, query->pid, 0 };
	reply->slices[0] = (struct path_slice){ query->end_ns - query->start_ns, 0, reason };
}

#endif
