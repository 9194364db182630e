/* The BPF ring that holds the call samples of all CPUs, in the order of the calls. */
#ifndef CAPTURE_CALL_RING_H
#define CAPTURE_CALL_RING_H

#include "call_sample.h"
#include "common/base.h"

struct call_ring {
	int fd;    /* -1 if there is none */
	int error; /* and then why */
	size_t size;
	unsigned long *consumed; /* bytes, ever */
	const unsigned long *produced;
	const uint8_t *data; /* mapped twice in a row, so that no sample wraps */
};

/* `size` is a power of two, and shrinks if it must. */
void call_ring_init(struct call_ring *ring, size_t size);
void call_ring_finish(struct call_ring *ring);

bool call_ring_is_filling(const struct call_ring *ring);

/*
 * Passes on the samples written so far. libbpf's reader would not say whether it got all of them:
 * false if it had to stop at one that is still being written.
 */
bool call_ring_drain(struct call_ring *ring,
		     void (*take)(void *context, const struct call_sample *sample), void *context);

#endif
