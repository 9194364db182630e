/*
 * Waits on sync objects and user fences fire no tracepoint, so they are caught at their ioctl. The
 * loader picks one of two sets of programs. Neither reads a kernel struct whose layout can change.
 */
#include "call_sample.bpf.h"

/* Where the flags are in struct drm_syncobj_wait and struct drm_syncobj_timeline_wait. */
enum { SYNCOBJ_FLAGS_OFFSET = 20, TIMELINE_FLAGS_OFFSET = 28 };

/* At the kernel's own functions, which take the device, a copy of the ioctl's struct and the file.
 */

static __always_inline int enter(void *context, enum call_sample_kind kind, const char *flags_at)
{
	uint32_t flags = 0;

	bpf_probe_read_kernel(&flags, sizeof(flags), flags_at);
	return put_sample(context, kind, flags);
}

SEC("fentry/drm_syncobj_wait_ioctl")
int BPF_PROG(syncobj_enter, void *device, const char *data)
{
	return enter(ctx, CALL_ENTER_SYNCOBJ, data + SYNCOBJ_FLAGS_OFFSET);
}

SEC("fexit/drm_syncobj_wait_ioctl")
int BPF_PROG(syncobj_exit, void *device, void *data, void *file, int result)
{
	return put_sample(ctx, CALL_RETURN, result);
}

SEC("fentry/drm_syncobj_timeline_wait_ioctl")
int BPF_PROG(timeline_enter, void *device, const char *data)
{
	return enter(ctx, CALL_ENTER_SYNCOBJ_TIMELINE, data + TIMELINE_FLAGS_OFFSET);
}

SEC("fexit/drm_syncobj_timeline_wait_ioctl")
int BPF_PROG(timeline_exit, void *device, void *data, void *file, int result)
{
	return put_sample(ctx, CALL_RETURN, result);
}

SEC("fentry/xe_wait_user_fence_ioctl")
int BPF_PROG(xe_enter)
{
	return put_sample(ctx, CALL_ENTER_USER_FENCE, 0);
}

SEC("fexit/xe_wait_user_fence_ioctl")
int BPF_PROG(xe_exit, void *device, void *data, void *file, int result)
{
	return put_sample(ctx, CALL_RETURN, result);
}

/* At every system call, for kernels that lack or refuse fentry. */

/* ioctl's number, and where its command and argument are in struct pt_regs. */
const volatile struct {
	long number;
	uint32_t command_offset, argument_offset;
} native = { 0 }, compat = { 0 };

/* An enum call_sample_kind, or -1 for no wait. */
static __always_inline int wait_at(const char *command_register)
{
	uint64_t command = 0;

	bpf_probe_read_kernel(&command, sizeof(command), command_register);
	return wait_call_of((uint32_t)command);
}

SEC("raw_tp/sys_enter")
int BPF_PROG(syscall_enter, const char *registers, long number)
{
	if (number != native.number && number != compat.number)
		return 0;

	bool is_native = number == native.number;
	int kind = wait_at(registers + (is_native ? native.command_offset : compat.command_offset));
	uint64_t argument = 0;
	uint32_t flags = 0;

	if (kind < 0)
		return 0;
	bpf_probe_read_kernel(
		&argument, sizeof(argument),
		registers + (is_native ? native.argument_offset : compat.argument_offset));
	if (!is_native)
		argument = (uint32_t)argument;
	argument += kind == CALL_ENTER_SYNCOBJ ? SYNCOBJ_FLAGS_OFFSET : TIMELINE_FLAGS_OFFSET;
	if (kind != CALL_ENTER_USER_FENCE)
		bpf_probe_read_user(&flags, sizeof(flags), (const void *)argument);
	return put_sample(ctx, kind, flags);
}

/*
 * This tracepoint is not told which call it ends, but the command is still in its register. Another
 * call may have it there by chance: the cleaner drops a return that follows no entry.
 */
SEC("raw_tp/sys_exit")
int BPF_PROG(syscall_exit, const char *registers, long result)
{
	if (wait_at(registers + native.command_offset) < 0 &&
	    wait_at(registers + compat.command_offset) < 0)
		return 0;
	return put_sample(ctx, CALL_RETURN, result);
}
