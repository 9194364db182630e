/*
 * For programs that read the kernel's structs: those of a task, and its ids.
 *
 * Only the members that we read are declared. libbpf finds each by name in the running kernel's BTF
 * (CO-RE), so their order does not matter. A program that reads more declares a struct of its own
 * with a suffix, such as task_struct___sched, which libbpf matches with the same kernel struct.
 */
#ifndef CAPTURE_KERNEL_BPF_H
#define CAPTURE_KERNEL_BPF_H

#include "program.bpf.h"

#define KERNEL_STRUCT __attribute__((preserve_access_index))

struct ns_common {
	unsigned int inum;
} KERNEL_STRUCT;

struct pid_namespace {
	struct ns_common ns;
} KERNEL_STRUCT;

struct upid {
	int nr;
	struct pid_namespace *ns;
} KERNEL_STRUCT;

struct pid {
	unsigned int level;
	struct upid numbers[1]; /* one for each namespace, from the root's to `level` */
} KERNEL_STRUCT;

struct task_struct {
	int pid, tgid;
	struct pid *thread_pid;
	struct task_struct *group_leader;
} KERNEL_STRUCT;

enum { MAX_PID_NS_LEVEL = 32 };

/* The loader sets this to loader_pid_namespace(). While it is 0, the verifier drops the search. */
const volatile uint32_t pid_namespace = 0;

/* Not static, so that the verifier checks the loop once and not for each call. */
__noinline int id_in_our_namespace(uint64_t pid_address)
{
	const struct pid *pid = (const struct pid *)pid_address;
	const char *numbers = (const char *)pid + bpf_core_field_offset(pid->numbers);
	uint64_t deepest = BPF_CORE_READ(pid, level);

	for (uint64_t level = 1; level <= MAX_PID_NS_LEVEL && level <= deepest; level++) {
		const struct upid *id =
			(const struct upid *)(numbers + level * bpf_core_type_size(struct upid));

		if (BPF_CORE_READ(id, ns, ns.inum) == pid_namespace)
			return BPF_CORE_READ(id, nr);
	}
	return 0;
}

/*
 * A task's ids as perf gives them: in the capture program's pid namespace, and 0 for a task outside
 * it. `task` is an argument of the program, or comes from bpf_get_current_task_btf().
 */
static __always_inline int32_t task_tid(const struct task_struct *task)
{
	return pid_namespace ? id_in_our_namespace((uint64_t)BPF_CORE_READ(task, thread_pid))
			     : task->pid;
}

static __always_inline int32_t task_pid(const struct task_struct *task)
{
	return pid_namespace ? id_in_our_namespace(
				       (uint64_t)BPF_CORE_READ(task, group_leader, thread_pid))
			     : task->tgid;
}

#define CURRENT_TASK ((const struct task_struct *)bpf_get_current_task_btf())

#endif
