/* What scheduler.bpf.c writes into its ring for each CPU. Both sides include this. */
#ifndef CAPTURE_SCHED_RECORD_H
#define CAPTURE_SCHED_RECORD_H

#include <stdint.h>

enum sched_kind {
	SCHED_SWITCH,  /* `current` left the CPU, and `other` has it */
	SCHED_WAKE,    /* `other` was woken */
	SCHED_MIGRATE, /* `other`, which is ready, left the run queue of `from_cpu` */
	SCHED_SAMPLE,  /* `current` runs at `address` */
};

enum sched_flag {
	/* The state of the task that leaves the CPU, is woken or is sampled. */
	SCHED_ASLEEP = 1 << 0,
	SCHED_UNINTERRUPTIBLE = 1 << 1,
	SCHED_IO_WAIT = 1 << 2, /* in a sample: the kernel works on its I/O */
	SCHED_WRITING = 1 << 3,
	SCHED_MEMORY = 1 << 4, /* swap-in, reclaim or compaction */
	SCHED_STOPPED = 1 << 5,
	SCHED_THROTTLED = 1 << 6,
	SCHED_CALLERS = 1 << 7, /* it belongs to the user who started us */
	SCHED_ON_CPU = 1 << 8,
	SCHED_NEW = 1 << 9,

	/* What woke it. Only without these is `current` the waker. */
	SCHED_BY_INTERRUPT = 1 << 10,
	SCHED_BY_TIMER = 1 << 11,
	SCHED_BY_FENCE = 1 << 12,
};

/* The idle task's tid is 0. One outside our pid namespace has pid 0 and a negative tid. */
struct sched_task {
	int32_t pid, tid;
};

struct sched_record {
	int64_t time_ns;
	struct sched_task current;
	union {
		struct sched_task other;
		uint64_t address; /* 0 unless the caller could debug the task */
	};
	uint16_t kind, flags;
	uint32_t from_cpu;
};

/* A whole cache line or two for each CPU, so that none is shared. */
struct sched_cpu {
	uint64_t head; /* how many records its ring has ever had */

	/* The rest is the program's own. */
	uint64_t preempt_count_address;
	uint32_t hardirq_offset, is_in_timer;
	int64_t sampled_ns, signalled_ns;
	uint32_t signal_context;
	uint32_t unused[21];
};

#endif
