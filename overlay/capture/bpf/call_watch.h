/* The attached programs of one BPF object that writes call samples to the ring. */
#ifndef CAPTURE_CALL_WATCH_H
#define CAPTURE_CALL_WATCH_H

#include "call_ring.h"

enum { CALL_WATCH_PROGRAM_LIMIT = 8 };

/* All zero while nothing is attached. */
struct call_watch {
	struct bpf_object_skeleton *skeleton;
	void *owner; /* the generated struct that holds `skeleton` */
	int info_fds[CALL_WATCH_PROGRAM_LIMIT];
	size_t program_count;
	const volatile uint64_t *lost_samples;
	uint64_t misses_told, lost_told;
};

/*
 * Each returns 0 or an errno, and leaves nothing loaded on failure. ENOSYS is a kernel with no BTF,
 * and ESRCH one whose BTF lacks the function.
 */
int watch_wait_functions(struct call_watch *watch, const struct call_ring *ring);
int watch_wait_syscalls(struct call_watch *watch, const struct call_ring *ring);
int watch_present_calls(struct call_watch *watch, uint8_t x_opcode, const struct call_ring *ring);

/* For those: takes over an open skeleton, loads it and attaches it. */
int call_watch_start(struct call_watch *watch, void *owner, struct bpf_object_skeleton *skeleton,
		     const volatile uint64_t *lost_samples, const struct call_ring *ring);

/*
 * How many calls the kernel has run without our programs since this was last asked. It does so on a
 * CPU where another thread was preempted in the middle of the same program.
 */
uint64_t call_watch_take_misses(struct call_watch *watch);

/* How many samples the ring has had no room for since this was last asked. */
uint64_t call_watch_take_lost(struct call_watch *watch);

void call_watch_finish(struct call_watch *watch);

#endif
