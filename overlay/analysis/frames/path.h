/*
 * The critical path of one frame, as its events tell it. They come directly before the frame, and
 * have its process and its time.
 */
#ifndef ANALYSIS_PATH_H
#define ANALYSIS_PATH_H

#include "analysis/hitch.h"
#include "common/path_state.h"

/* A thread, as reached through one chain of threads that waited for it. */
struct step {
	int32_t parent; /* an earlier step, or PATH_NO_PARENT */
	int32_t pid, tid;
	char process[NAME_SIZE], thread[THREAD_NAME_SIZE];

	/* Of the samples taken while it ran on the path. */
	int64_t samples, reclaim_samples, read_samples, write_samples, compiler_samples;
	struct {
		int64_t samples;
		char name[NAME_SIZE];
	} top_library, top_compiler;
};

struct slice {
	int64_t start_ns, duration_ns;
	uint32_t step;
	enum path_state state;
};

/* Zeroed is empty. */
struct path {
	int32_t pid;
	int64_t time_ns;
	struct step steps[PATH_STEP_LIMIT];
	struct slice slices[PATH_SLICE_LIMIT];
	size_t step_count, slice_count;
};

/* Takes EVENT_PATH_STEP, EVENT_PATH_SLICE and EVENT_PATH_SAMPLES, which may come from any file. */
void path_put(struct path *path, const struct event *event);

/* Whether it is this frame's, and covers the whole of it. */
bool path_covers(const struct path *path, int32_t pid, int64_t start_ns, int64_t end_ns);

#endif
