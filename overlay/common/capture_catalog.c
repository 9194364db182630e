/*
 * The fixed list of sources. Each costs every GPU client some time, so only what the decoder reads
 * is here. Events are enabled in this order: ends come before beginnings, so that nothing is seen
 * to begin whose end could be missed.
 */
#include "common/capture_protocol.h"

#define GPU(group, event) \
	{ \
		.system = (group), .name = (event), .role = ROLE_GPU \
	}
#define STAND_IN(group, event) \
	{ \
		.system = (group), .name = (event), .role = ROLE_GPU, .is_stand_in = true \
	}
#define FENCE(group, event) \
	{ \
		.system = (group), .name = (event), .role = ROLE_FENCE \
	}

static const struct catalog_entry catalog[] = {
	FENCE("dma_fence", "dma_fence_signaled"),
	FENCE("dma_fence", "dma_fence_wait_end"),
	FENCE("dma_fence", "dma_fence_wait_start"),
	FENCE("fence", "fence_signaled"),
	FENCE("fence", "fence_wait_end"),
	FENCE("fence", "fence_wait_start"),

	GPU("drm", "drm_vblank_event"),

	GPU("i915", "i915_request_retire"),
	GPU("i915", "i915_request_out"),
	GPU("i915", "i915_request_in"),
	GPU("i915", "i915_request_submit"),
	GPU("i915", "i915_request_add"),
	STAND_IN("i915", "i915_request_queue"),
	GPU("i915", "i915_request_wait_end"),
	GPU("i915", "i915_request_wait_begin"),
	GPU("i915", "i915_gem_request_retire"),
	GPU("i915", "i915_gem_request_complete"),
	GPU("i915", "i915_gem_request_out"),
	GPU("i915", "i915_gem_request_in"),
	GPU("i915", "i915_gem_request_submit"),
	GPU("i915", "i915_gem_request_add"),
	STAND_IN("i915", "i915_gem_request_queue"),
	GPU("i915", "i915_gem_request_wait_end"),
	GPU("i915", "i915_gem_request_wait_begin"),

	GPU("gpu_scheduler", "drm_sched_process_job"),
	GPU("gpu_scheduler", "drm_run_job"),
	GPU("gpu_scheduler", "drm_sched_job_wait_dep"),
	GPU("gpu_scheduler", "drm_sched_job"),
	GPU("gpu_scheduler", "drm_sched_job_done"),
	GPU("gpu_scheduler", "drm_sched_job_run"),
	GPU("gpu_scheduler", "drm_sched_job_unschedulable"),
	GPU("gpu_scheduler", "drm_sched_job_queue"),

	GPU("amdgpu", "amdgpu_sched_run_job"),
	GPU("amdgpu", "amdgpu_cs_ioctl"),

	GPU("xe", "xe_sched_job_exec"),

	GPU("radeon", "radeon_fence_emit"),
	GPU("radeon", "radeon_fence_wait_end"),
	GPU("radeon", "radeon_fence_wait_begin"),
};

_Static_assert(ARRAY_LENGTH(catalog) <= CATALOG_LIMIT, "each entry has a bit");

const char *const wait_method_names[] = { [WAIT_METHOD_AUTO] = "auto",
					  [WAIT_METHOD_FENTRY] = "fentry",
					  [WAIT_METHOD_SYSCALLS] = "syscalls",
					  [WAIT_METHOD_OFF] = "off",
					  NULL };

static const char *const descriptions[] = {
	[WAIT_METHOD_AUTO] = "Sync object waits are caught in the cheapest way there is.",
	[WAIT_METHOD_FENTRY] =
		"Sync object waits are caught with fentry. Waits in poll() cannot be seen.",
	[WAIT_METHOD_SYSCALLS] = "Sync object waits are caught at their system calls, which slows "
				 "every system call a little. Waits in poll() cannot be seen.",
	[WAIT_METHOD_OFF] = "Sync object waits are not caught, so most waits of Vulkan and current "
			    "OpenGL games cannot be seen.",
};

size_t catalog_count(void)
{
	return ARRAY_LENGTH(catalog);
}

const struct catalog_entry *catalog_at(size_t index)
{
	return &catalog[index];
}

bool capture_has_refused_events(const struct capture_reply *reply)
{
	return capture_has_gpu_events(reply) && (reply->found & ~reply->enabled) != 0;
}

bool capture_has_gpu_events(const struct capture_reply *reply)
{
	for (size_t i = 0; i < catalog_count(); i++) {
		if (catalog[i].role == ROLE_GPU && reply->enabled >> i & 1)
			return true;
	}
	return false;
}

const char *wait_method_description(enum wait_method method)
{
	return descriptions[method];
}
