/*
 * Waits on sync objects and user fences fire no tracepoint, so they are caught at the functions
 * behind their ioctls. Each takes the device, a copy of the ioctl's struct and the file.
 */
#include "call_sample.bpf.h"
#include "kernel.bpf.h"

static __always_inline int put(enum call_sample_kind kind, uint32_t value)
{
	const struct task_struct *task = CURRENT_TASK;

	return put_sample(kind, value, task_pid(task), task_tid(task));
}

static __always_inline int enter(enum call_sample_kind kind, const char *flags_at)
{
	uint32_t flags = 0;

	bpf_probe_read_kernel(&flags, sizeof(flags), flags_at);
	return put(kind, flags);
}

SEC("fentry/drm_syncobj_wait_ioctl")
int BPF_PROG(syncobj_enter, void *device, const char *data)
{
	return enter(CALL_ENTER_SYNCOBJ, data + SYNCOBJ_FLAGS_OFFSET);
}

SEC("fexit/drm_syncobj_wait_ioctl")
int BPF_PROG(syncobj_exit, void *device, void *data, void *file, int result)
{
	return put(CALL_RETURN, result);
}

SEC("fentry/drm_syncobj_timeline_wait_ioctl")
int BPF_PROG(timeline_enter, void *device, const char *data)
{
	return enter(CALL_ENTER_SYNCOBJ_TIMELINE, data + TIMELINE_FLAGS_OFFSET);
}

SEC("fexit/drm_syncobj_timeline_wait_ioctl")
int BPF_PROG(timeline_exit, void *device, void *data, void *file, int result)
{
	return put(CALL_RETURN, result);
}

SEC("fentry/xe_wait_user_fence_ioctl")
int BPF_PROG(xe_enter)
{
	return put(CALL_ENTER_USER_FENCE, 0);
}

SEC("fexit/xe_wait_user_fence_ioctl")
int BPF_PROG(xe_exit, void *device, void *data, void *file, int result)
{
	return put(CALL_RETURN, result);
}
