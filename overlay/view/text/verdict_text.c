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
};

const char *verdict_gap_name(enum verdict_gap gap)
{
	return gaps[gap].name;
}

const char *verdict_gap_text(enum verdict_gap gap)
{
	return gaps[gap].text;
}
