#include "view/verdict_text.h"

static const struct {
	const char *name, *text;
} gaps[] = {
	[GAP_NONE] = { "", "" },
	[GAP_UNSETTLED] = { "unsettled", "measuring" },
	[GAP_LOST_EVENTS] = { "lost_events", "events lost" },
	[GAP_NO_FRAMES] = { "no_frames", "no frames" },
	[GAP_GPU_UNKNOWN] = { "gpu_unknown", "on no known GPU" },
	[GAP_NO_LOAD] = { "no_load", "GPU load n/a" },
	[GAP_LOAD_UNEXPLAINED] = { "load_unexplained", "load unexplained" },
	[GAP_LOAD_COUNTS_QUEUES] = { "load_counts_queues", "load may be lower" },
	[GAP_LOAD_OF_OTHERS] = { "load_of_others", "others' load" },
	[GAP_CONFLICT] = { "conflict", "load and frames disagree" },
};

static const struct {
	const char *name, *words;
} limits[] = {
	[LIMIT_UNKNOWN] = { "", "Not GPU-bound" },
	[LIMIT_CPU] = { "cpu", "CPU-bound" },
	[LIMIT_PREEMPTED] = { "preempted", "Short of CPU time" },
	[LIMIT_FRAME_LIMITER] = { "frame_limiter", "Held by a frame limiter" },
	[LIMIT_DISPLAY] = { "display", "Held by the display" },
};

const char *verdict_words(const struct verdict *verdict)
{
	static const char *const words[] = {
		[VERDICT_NONE] = "",
		[VERDICT_GPU_BOUND] = "GPU-bound",
		[VERDICT_AT_REFRESH_RATE] = "At the refresh rate",
		[VERDICT_HELD_UP] = "Held up by ",
	};

	return verdict->kind == VERDICT_NOT_GPU_BOUND ? limits[verdict->limit].words
						      : words[verdict->kind];
}

const char *frame_limit_name(enum frame_limit limit)
{
	return limits[limit].name;
}

const char *verdict_gap_name(enum verdict_gap gap)
{
	return gaps[gap].name;
}

const char *verdict_gap_text(enum verdict_gap gap)
{
	return gaps[gap].text;
}
