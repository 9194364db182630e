#include "tracepoints.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(offsetof(struct demo_payload, context) == 8 &&
		       offsetof(struct demo_payload, device) == 40,
	       "the formats below give these offsets");

#define FENCE_FIELDS \
	"\tfield:u64 fence_context;\toffset:8;\tsize:8;\tsigned:0;\n" \
	"\tfield:u64 fence_seqno;\toffset:16;\tsize:8;\tsigned:0;\n"

static const char job_layout[] =
	FENCE_FIELDS "\tfield:char name[16];\toffset:24;\tsize:16;\tsigned:0;\n"
		     "\tfield:char dev[16];\toffset:40;\tsize:16;\tsigned:0;\n\n"
		     "print fmt: \"dev=%s, fence=%llu:%llu, ring=%s\", "
		     "REC->dev, REC->fence_context, REC->fence_seqno, REC->name\n";

static const char done_layout[] = FENCE_FIELDS
	"\nprint fmt: \"fence=%llu:%llu signaled\", REC->fence_context, REC->fence_seqno\n";

static const char vblank_layout[] = "\tfield:u64 crtc;\toffset:8;\tsize:8;\tsigned:0;\n"
				    "\tfield:u64 seq;\toffset:16;\tsize:8;\tsigned:0;\n\n"
				    "print fmt: \"crtc=%llu, seq=%llu\", REC->crtc, REC->seq\n";

static const struct {
	const char *system, *name, *layout;
} tracepoints[DEMO_TRACEPOINT_COUNT] = {
	[DEMO_QUEUE] = { "gpu_scheduler", "drm_sched_job_queue", job_layout },
	[DEMO_RUN] = { "gpu_scheduler", "drm_sched_job_run", job_layout },
	[DEMO_DONE] = { "gpu_scheduler", "drm_sched_job_done", done_layout },
	[DEMO_VBLANK] = { "drm", "drm_vblank_event", vblank_layout },
};

struct record_format *demo_format_create(enum demo_tracepoint tracepoint)
{
	enum { FIRST_ID = 1000 };
	char text[1024];
	struct error error;

	snprintf(text, sizeof(text),
		 "name: %s\nID: %d\nformat:\n"
		 "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		 "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		 "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		 "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n%s",
		 tracepoints[tracepoint].name, FIRST_ID + (int)tracepoint,
		 tracepoints[tracepoint].layout);

	struct record_format *format =
		record_format_parse(tracepoints[tracepoint].system, text, strlen(text), &error);

	if (!format) {
		fprintf(stderr, "gpu-overlay: %s\n", error.text);
		exit(EXIT_FAILURE);
	}
	return format;
}
