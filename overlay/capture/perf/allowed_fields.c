/*
 * Recordings get posted, so a field that a new kernel adds stays zero until someone has read what
 * the kernel puts in it, and has named it here. These are of Linux 4.9 to 6.17. Those that we do
 * not decode are kept for perf and GPUVis. xe's batch_addr is left out.
 */
#include "allowed_fields.h"

#include <string.h>

static const struct {
	const char *system, *names[16];
} allowed[] = {
	{ "dma_fence", { "driver", "timeline", "context", "seqno" } },
	{ "fence", { "driver", "timeline", "context", "seqno" } },
	{ "drm", { "crtc", "seq", "time", "high_prec" } },
	{ "i915",
	  { "dev", "ctx", "hw_id", "ring", "class", "instance", "seqno", "global", "tail", "flags",
	    "port", "prio", "completed" } },
	{ "gpu_scheduler",
	  { "dev", "name", "entity", "id", "client_id", "fence", "fence_context", "fence_seqno",
	    "ctx", "seqno", "job_count", "hw_job_count" } },
	{ "amdgpu",
	  { "sched_job_id", "timeline", "ring", "context", "seqno", "fence", "num_ibs" } },
	{ "xe",
	  { "dev", "gt_id", "guc_id", "guc_state", "seqno", "lrc_seqno", "flags", "error",
	    "fence" } },
	{ "radeon", { "dev", "ring", "seqno" } },
};

bool field_is_allowed(const char *system, const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(allowed); i++) {
		const char *const *names = allowed[i].names;

		if (strcmp(allowed[i].system, system) != 0)
			continue;
		for (size_t j = 0; j < ARRAY_LENGTH(allowed[i].names) && names[j]; j++) {
			if (strcmp(names[j], name) == 0)
				return true;
		}
	}
	return false;
}
