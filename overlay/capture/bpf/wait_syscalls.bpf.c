/*
 * Catches waits at every system call, for kernels that lack or refuse fentry. It reads no kernel
 * struct whose layout can change, so it needs no BTF.
 */
#include "call_sample.bpf.h"

/* Our pid namespace's file; its inode is 0 for the root namespace. */
const volatile struct {
	uint64_t device, inode;
} pid_namespace = { 0 };

/* The helper counts a task of a nested namespace as outside ours. */
static __always_inline int put(enum call_sample_kind kind, uint32_t value)
{
	uint64_t root_ids = bpf_get_current_pid_tgid();
	struct bpf_pidns_info ids = { (uint32_t)root_ids, root_ids >> 32 };

	if (pid_namespace.inode)
		bpf_get_ns_current_pid_tgid(pid_namespace.device, pid_namespace.inode, &ids,
					    sizeof(ids));
	return put_sample(kind, value, (int32_t)ids.tgid, (int32_t)ids.pid);
}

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
	return put(kind, flags);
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
	return put(CALL_RETURN, result);
}
