/*
 * The fixed list of sources. Each costs every GPU client some time, so only what the decoder reads
 * is here. Events are enabled in this order: ends come before beginnings, so that nothing is seen
 * to begin whose end could be missed.
 */
#include "common/capture_protocol.h"
#include "common/event.h"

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
#define CALL(group, entry, exit, way, wait_call) \
	{ .system = (group), .name = (exit), .role = ROLE_CALL_EXIT, .method = (way) }, \
	{ \
		.system = (group), .name = (entry), .role = ROLE_CALL_ENTRY, .method = (way), \
		.call = (wait_call) \
	}
#define KPROBES(function, wait_call) CALL(NULL, function, function, WAIT_METHOD_KPROBES, wait_call)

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

	KPROBES("drm_syncobj_wait_ioctl", WAIT_CALL_SYNCOBJ),
	KPROBES("drm_syncobj_timeline_wait_ioctl", WAIT_CALL_SYNCOBJ_TIMELINE),
	KPROBES("xe_wait_user_fence_ioctl", WAIT_CALL_USER_FENCE),
	CALL("syscalls", "sys_enter_ioctl", "sys_exit_ioctl", WAIT_METHOD_SYSCALLS, 0),
	CALL("raw_syscalls", "sys_enter", "sys_exit", WAIT_METHOD_RAW_SYSCALLS, 0),
};

_Static_assert(ARRAY_LENGTH(catalog) <= CATALOG_LIMIT, "a reply has one bit for each entry");

static const struct {
	const char *name, *description;
} methods[] = {
	[WAIT_METHOD_AUTO] = { "auto",
			       "Sync object waits are caught in the cheapest way there is." },
	[WAIT_METHOD_KPROBES] = { "kprobes",
				  "Sync object waits are caught with kprobes, from 64-bit and "
				  "32-bit programs. Waits in poll() cannot be seen." },
	[WAIT_METHOD_SYSCALLS] = { "syscalls",
				   "Sync object waits are caught with the ioctl tracepoints, which "
				   "slow every system call a little. Those of 32-bit programs, and "
				   "waits in poll(), cannot be seen." },
	[WAIT_METHOD_RAW_SYSCALLS] = { "raw-syscalls",
				       "Sync object waits are caught with the raw_syscalls "
				       "tracepoints, from 64-bit and 32-bit programs, which slows "
				       "every system call. Waits in poll() cannot be seen." },
	[WAIT_METHOD_OFF] = { "off", "Sync object waits are not caught, so most waits of Vulkan "
				     "and current OpenGL games cannot be seen." },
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
	for (size_t i = 0; i < catalog_count(); i++) {
		if (catalog[i].role <= ROLE_FENCE && (reply->found & ~reply->enabled) >> i & 1)
			return true;
	}
	return false;
}

const char *wait_method_name(enum wait_method method)
{
	return methods[method].name;
}

const char *wait_method_description(enum wait_method method)
{
	return methods[method].description;
}
