/* The attached programs of one BPF object that writes call samples to the rings. */
#ifndef CAPTURE_CALL_WATCH_H
#define CAPTURE_CALL_WATCH_H

#include "common/capture_protocol.h"

enum { CALL_WATCH_PROGRAM_LIMIT = 8 };

/* The PERF_COUNT_SW_BPF_OUTPUT event of a CPU's ring. */
struct call_output {
	int32_t cpu;
	int fd;
};

struct call_outputs {
	const struct call_output *items;
	size_t count;
	int error; /* the errno for which there are none */
};

/* All zero while nothing is attached. */
struct call_watch {
	struct bpf_object_skeleton *skeleton;
	void *owner; /* the generated struct that holds `skeleton` */
	int info_fds[CALL_WATCH_PROGRAM_LIMIT];
	size_t program_count;
	uint64_t misses_told;
};

/*
 * Each returns 0 or an errno, and leaves nothing loaded on failure. ENOSYS is a kernel with no BTF,
 * and ESRCH one whose BTF lacks the function.
 */
int watch_wait_calls(struct call_watch *watch, enum wait_method method,
		     struct call_outputs outputs);
int watch_present_calls(struct call_watch *watch, uint8_t x_opcode, struct call_outputs outputs);

/* For those two: takes over an open skeleton, loads it and attaches it. */
int call_watch_start(struct call_watch *watch, void *owner, struct bpf_object_skeleton *skeleton,
		     struct call_outputs outputs);

/*
 * How many calls the kernel has run without our programs since this was last asked. It does so on a
 * CPU where another thread was preempted in the middle of the same program.
 */
uint64_t call_watch_take_misses(struct call_watch *watch);

void call_watch_finish(struct call_watch *watch);

#endif
