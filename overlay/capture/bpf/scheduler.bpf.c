/*
 * Writes each context switch and wake-up into a ring of its CPU, which overwrites itself and wakes
 * nobody. Every handler that writes runs with interrupts off, so writes never nest.
 */
#include "kernel.bpf.h"

#include "sched_record.h"

/* These have kept their values since Linux 5.18, whose sched_switch this needs. */
enum {
	TASK_UNINTERRUPTIBLE = 0x2,
	TASK_STOPPED_OR_TRACED = 0xc,
	TASK_FROZEN = 0x8000,
	PF_MEMALLOC = 0x800,
	PF_KTHREAD = 0x200000,
	SOFTIRQ_OFFSET = 0x100,
	REQ_OP_MASK = 0xff,
	REQ_OP_READ = 0,
	DUMPABLE_MASK = 3,
	DUMPABLE_BY_OWNER = 1,
};

enum {
	SAMPLE_PERIOD_NS = 900000,
	/* A fence's callbacks run straight after its tracepoint, and nothing marks their end. */
	FENCE_CALLBACKS_NS = 200000,
	/* A call that has queued nothing for this long is served from the page cache. */
	IO_WORK_NS = 2000000,
	IO_SLOTS = 1024,
};

/* The I/O that a thread last queued, and the system call or faulting instruction that did. */
struct queued_io {
	int64_t time_ns;
	uint64_t address;
	int32_t tid;
	uint32_t flags;
};

struct cred___sched {
	struct {
		uint32_t val;
	} uid, euid;
} KERNEL_STRUCT;

struct cfs_rq___sched {
	int throttle_count;
} KERNEL_STRUCT;

struct mm_struct___sched {
	unsigned long flags;
} KERNEL_STRUCT;

struct mm_struct___bitmap {
	struct {
		unsigned long __mm_flags[1]; // NOLINT(bugprone-reserved-identifier)
	} flags;
} KERNEL_STRUCT;

enum task_dumpable___sched { TASK_DUMPABLE_OWNER___sched = DUMPABLE_BY_OWNER };

struct task_exec_state___sched {
	enum task_dumpable___sched dumpable;
} KERNEL_STRUCT;

struct task_struct___sched {
	struct {
		uint32_t cpu;
		uint64_t preempt_count;
	} thread_info;
	unsigned int __state; // NOLINT(bugprone-reserved-identifier)
	unsigned int flags;
	int pid;
	struct {
		struct cfs_rq___sched *cfs_rq;
	} se;
	unsigned int in_iowait : 1, in_memstall : 1, frozen : 1;
	struct mm_struct___sched *mm;
	struct task_exec_state___sched *exec_state;
	const struct cred___sched *cred;
	int on_cpu, on_rq;
} KERNEL_STRUCT;

struct hrtimer___sched {
	struct hrtimer_clock_base___sched {
		void *cpu_base;
	} KERNEL_STRUCT *base;
	bool is_soft;
} KERNEL_STRUCT;

struct pt_regs___x86 {
	unsigned long ip;
} KERNEL_STRUCT;

struct pt_regs___arm64 {
	uint64_t pc;
} KERNEL_STRUCT;

struct bio___sched {
	uint32_t bi_opf;
	struct bio_vec___sched {
		void *bv_page;
	} KERNEL_STRUCT *bi_io_vec;
} KERNEL_STRUCT;

enum pageflags___sched { PG_locked___sched, PG_uptodate___sched, PG_swapbacked___sched };

const volatile uint32_t ring_size = 1; /* in records; a power of two */
const volatile uint32_t caller_uid = 0;
/* From a CPU's hrtimer_bases to its preempt count, where the kernel keeps that for each CPU. */
const volatile int64_t preempt_count_distance = 0;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, uint32_t);
	__type(value, struct sched_record);
} records SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, uint32_t);
	__type(value, struct sched_cpu);
} cpus SEC(".maps");

/* By thread and not by CPU, since one that waits for its I/O often wakes elsewhere. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, IO_SLOTS);
	__type(key, uint32_t);
	__type(value, struct queued_io);
} queued SEC(".maps");

#define BIT_OF(task, member) \
	(bpf_core_field_exists((task)->member) && BPF_CORE_READ_BITFIELD(task, member))

static __always_inline struct sched_cpu *this_cpu(void)
{
	uint32_t cpu = bpf_get_smp_processor_id();

	return bpf_map_lookup_elem(&cpus, &cpu);
}

static __always_inline struct task_struct___sched *current_task(void)
{
	return (struct task_struct___sched *)bpf_get_current_task_btf();
}

static __always_inline struct sched_task ids_of(const struct task_struct___sched *task)
{
	const struct task_struct *plain = (const struct task_struct *)task;
	int32_t tid = task_tid(plain);

	return (struct sched_task){ task_pid(plain), tid ? tid : -task->pid };
}

static __always_inline void put(struct sched_cpu *cpu, const struct sched_record *record)
{
	uint64_t head = cpu->head;
	uint32_t place =
		bpf_get_smp_processor_id() * ring_size + ((uint32_t)head & (ring_size - 1));
	struct sched_record *slot = bpf_map_lookup_elem(&records, &place);

	if (!slot)
		return;
	*slot = *record;
	/* An exchange is a full barrier, so the reader sees the record before the head. */
	__sync_lock_test_and_set(&cpu->head, head + 1);
}

static __always_inline uint32_t preempt_count(const struct sched_cpu *cpu)
{
	struct task_struct___sched *task = current_task();
	uint32_t count = 0;

	if (bpf_core_field_exists(task->thread_info.preempt_count))
		bpf_core_read(&count, sizeof(count), &task->thread_info.preempt_count);
	else
		bpf_probe_read_kernel(&count, sizeof(count),
				      (const void *)cpu->preempt_count_address);
	return count & INT32_MAX; /* x86 keeps "needs no reschedule" in the top bit */
}

/* 0 in a task, and different for a soft and a hard interrupt. */
static __always_inline uint32_t interrupt_context(const struct sched_cpu *cpu)
{
	/* Until the CPU's first timer there is no telling, and no task may be taken for a waker. */
	if (!cpu->hardirq_offset)
		return SOFTIRQ_OFFSET;
	return preempt_count(cpu) & (-cpu->hardirq_offset | SOFTIRQ_OFFSET);
}

/*
 * No helper says whether this is an interrupt, and a kernel without KALLSYMS_ALL hides the preempt
 * count's address. A timer gives that, being queued in its CPU's own variables. It also gives the
 * place of the hard interrupt bits, which have moved: it runs in exactly one such interrupt.
 */
static __always_inline void find_preempt_count(struct sched_cpu *cpu,
					       const struct hrtimer___sched *timer)
{
	cpu->preempt_count_address =
		(uint64_t)BPF_CORE_READ(timer, base, cpu_base) + preempt_count_distance;

	uint32_t count = preempt_count(cpu);

	for (uint32_t bit = 1U << 16; bit && bit <= count; bit <<= 1)
		cpu->hardirq_offset = bit;
}

static __always_inline uint16_t throttle_flag(const struct task_struct___sched *task)
{
	if (!bpf_core_field_exists(task->se.cfs_rq->throttle_count))
		return 0;
	return task->se.cfs_rq->throttle_count ? SCHED_THROTTLED : 0;
}

static __always_inline uint16_t sleep_flags(const struct task_struct___sched *task, uint32_t state)
{
	return SCHED_ASLEEP | (state & TASK_UNINTERRUPTIBLE ? SCHED_UNINTERRUPTIBLE : 0) |
	       (BIT_OF(task, in_iowait) ? SCHED_IO_WAIT : 0) |
	       (BIT_OF(task, in_memstall) || task->flags & PF_MEMALLOC ? SCHED_MEMORY : 0) |
	       (state & (TASK_STOPPED_OR_TRACED | TASK_FROZEN) || BIT_OF(task, frozen)
			? SCHED_STOPPED
			: 0);
}

static __always_inline uint16_t owner_flag(const struct task_struct___sched *task)
{
	return !caller_uid || (task->cred->uid.val == caller_uid &&
			       task->cred->euid.val == caller_uid)
		       ? SCHED_CALLERS
		       : 0;
}

/* Where the task entered the kernel from, or was interrupted outside it. */
static __always_inline uint64_t user_address(struct task_struct___sched *task)
{
	long registers = bpf_task_pt_regs((struct task_struct *)task);

	if (bpf_core_field_exists(((struct pt_regs___x86 *)0)->ip))
		return BPF_CORE_READ((struct pt_regs___x86 *)registers, ip);
	if (bpf_core_field_exists(((struct pt_regs___arm64 *)0)->pc))
		return BPF_CORE_READ((struct pt_regs___arm64 *)registers, pc);
	return 0;
}

static __always_inline struct queued_io *io_slot(const struct task_struct___sched *task)
{
	uint32_t slot = (uint32_t)task->pid % IO_SLOTS;

	return bpf_map_lookup_elem(&queued, &slot);
}

/* NULL unless the task is in the call that last queued I/O, or in another from the same place. */
static __always_inline const struct queued_io *io_of_call(struct task_struct___sched *task)
{
	const struct queued_io *io = io_slot(task);

	return io && io->tid == task->pid && io->address == user_address(task) ? io : NULL;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool is_preempted, struct task_struct___sched *previous,
	     struct task_struct___sched *next, unsigned int state)
{
	struct sched_cpu *cpu = this_cpu();

	if (!cpu)
		return 0;

	struct sched_record record = { .time_ns = (int64_t)bpf_ktime_get_ns(),
				       .current = ids_of(previous),
				       .other = ids_of(next),
				       .kind = SCHED_SWITCH };

	if (previous->pid)
		record.flags = owner_flag(previous) |
			       (is_preempted || !state ? throttle_flag(previous)
						       : sleep_flags(previous, state));

	const struct queued_io *io = record.flags & SCHED_IO_WAIT ? io_of_call(previous) : NULL;

	if (io)
		record.flags |= io->flags;
	cpu->signalled_ns = 0;
	put(cpu, &record);
	return 0;
}

static __always_inline void put_wake(const struct task_struct___sched *task, uint16_t flags)
{
	struct sched_cpu *cpu = this_cpu();

	if (!cpu)
		return;

	uint32_t context = interrupt_context(cpu);
	struct sched_record record = { .time_ns = (int64_t)bpf_ktime_get_ns(),
				       .current = ids_of(current_task()),
				       .other = ids_of(task),
				       .kind = SCHED_WAKE,
				       .flags = flags | throttle_flag(task) };

	if (context || !record.current.tid)
		record.flags |= SCHED_BY_INTERRUPT;
	if (cpu->is_in_timer)
		record.flags |= SCHED_BY_TIMER;
	if (record.time_ns - cpu->signalled_ns < FENCE_CALLBACKS_NS &&
	    cpu->signal_context == context)
		record.flags |= SCHED_BY_FENCE;
	put(cpu, &record);
}

/* Unlike sched_wakeup, it fires in the waker, and while the sleeper's state still says why. */
SEC("tp_btf/sched_waking")
int BPF_PROG(on_waking, struct task_struct___sched *task)
{
	put_wake(task, sleep_flags(task, task->__state) |
			       (BPF_CORE_READ_BITFIELD(task, on_cpu) ? SCHED_ON_CPU : 0));
	return 0;
}

SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(on_new_task, struct task_struct___sched *task)
{
	put_wake(task, SCHED_ASLEEP | SCHED_NEW);
	return 0;
}

SEC("tp_btf/sched_migrate_task")
int BPF_PROG(on_migration, struct task_struct___sched *task)
{
	/* One that is only being woken elsewhere has waited for no CPU yet. */
	if (!BPF_CORE_READ_BITFIELD(task, on_rq))
		return 0;

	struct sched_cpu *cpu = this_cpu();

	if (cpu)
		put(cpu, &(struct sched_record){ .time_ns = (int64_t)bpf_ktime_get_ns(),
						 .current = ids_of(current_task()),
						 .other = ids_of(task),
						 .kind = SCHED_MIGRATE,
						 .flags = task->__state ? SCHED_ASLEEP : 0,
						 .from_cpu = task->thread_info.cpu });
	return 0;
}

/* The test that the kernel applies before it lets a user profile a task. */
static __always_inline bool is_dumpable(const struct task_struct___sched *task)
{
	struct mm_struct___bitmap *bitmap = (struct mm_struct___bitmap *)task->mm;

	if (bpf_core_field_exists(task->exec_state->dumpable))
		return task->exec_state->dumpable == TASK_DUMPABLE_OWNER___sched;
	if (bpf_core_field_exists(task->mm->flags))
		return (task->mm->flags & DUMPABLE_MASK) == DUMPABLE_BY_OWNER;
	return bpf_core_field_exists(bitmap->flags.__mm_flags) &&
	       (BPF_CORE_READ(bitmap, flags.__mm_flags[0]) & DUMPABLE_MASK) == DUMPABLE_BY_OWNER;
}

/* Samples ride on timers that fire anyway, the tick above all, so no idle CPU is woken for one. */
static __always_inline void take_sample(struct sched_cpu *cpu)
{
	struct task_struct___sched *task = current_task();

	if (!task->pid)
		return;

	struct sched_record record = { .time_ns = (int64_t)bpf_ktime_get_ns(),
				       .kind = SCHED_SAMPLE };

	if (record.time_ns - cpu->sampled_ns < SAMPLE_PERIOD_NS)
		return;
	cpu->sampled_ns = record.time_ns;
	record.current = ids_of(task);
	record.flags = owner_flag(task);
	if (record.flags && !(task->flags & PF_KTHREAD) && (!caller_uid || is_dumpable(task)))
		record.address = user_address(task);
	if (task->flags & PF_MEMALLOC || BIT_OF(task, in_memstall))
		record.flags |= SCHED_MEMORY;

	/* On a fast disk, the kernel's work around a read can outlast the wait for it. */
	const struct queued_io *io = io_of_call(task);

	if (io && record.time_ns - io->time_ns < IO_WORK_NS)
		record.flags |= SCHED_IO_WAIT | io->flags;
	put(cpu, &record);
}

SEC("tp_btf/hrtimer_expire_entry")
int BPF_PROG(on_timer, struct hrtimer___sched *timer)
{
	struct sched_cpu *cpu = this_cpu();

	/* A soft timer runs with interrupts on, and no sleep ends by one. */
	if (!cpu || timer->is_soft)
		return 0;
	if (!cpu->hardirq_offset)
		find_preempt_count(cpu, timer);
	cpu->is_in_timer = true;
	cpu->signalled_ns = 0;
	take_sample(cpu);
	return 0;
}

SEC("tp_btf/hrtimer_expire_exit")
int BPF_PROG(on_timer_end)
{
	struct sched_cpu *cpu = this_cpu();

	if (cpu)
		cpu->is_in_timer = false;
	return 0;
}

SEC("tp_btf/dma_fence_signaled")
int BPF_PROG(on_fence)
{
	struct sched_cpu *cpu = this_cpu();

	if (cpu) {
		cpu->signalled_ns = (int64_t)bpf_ktime_get_ns();
		cpu->signal_context = interrupt_context(cpu);
	}
	return 0;
}

#define PAGE_FLAG(name) (1UL << bpf_core_enum_value(enum pageflags___sched, name##___sched))

SEC("tp_btf/block_bio_queue")
int BPF_PROG(on_io, struct bio___sched *bio)
{
	struct task_struct___sched *task = current_task();
	struct queued_io *io = io_slot(task);
	uint64_t page_flags = 0;

	if (!io)
		return 0;
	*io = (struct queued_io){ (int64_t)bpf_ktime_get_ns(), user_address(task), task->pid,
				  SCHED_WRITING };
	if ((bio->bi_opf & REQ_OP_MASK) != REQ_OP_READ)
		return 0;

	/* Direct I/O reads into swap-backed pages too, but those are up to date and not locked. */
	uint64_t swapping = PAGE_FLAG(PG_swapbacked) | PAGE_FLAG(PG_locked);

	bpf_probe_read_kernel(&page_flags, sizeof(page_flags),
			      BPF_CORE_READ(bio, bi_io_vec, bv_page));
	io->flags =
		(page_flags & (swapping | PAGE_FLAG(PG_uptodate))) == swapping ? SCHED_MEMORY : 0;
	return 0;
}
