/* Writes call samples to one BPF ring, which costs a call far less than a perf sample would. */
#ifndef CAPTURE_CALL_SAMPLE_BPF_H
#define CAPTURE_CALL_SAMPLE_BPF_H

#include "call_sample.h"
#include "program.bpf.h"

/* Where the flags are in struct drm_syncobj_wait and struct drm_syncobj_timeline_wait. */
enum { SYNCOBJ_FLAGS_OFFSET = 20, TIMELINE_FLAGS_OFFSET = 28 };

/* The loader puts the ring that all programs share in its place. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

uint64_t lost_samples = 0;

static __always_inline int put_sample(enum call_sample_kind kind, uint32_t value, int32_t pid,
				      int32_t tid)
{
	struct call_sample *sample = bpf_ringbuf_reserve(&ring, sizeof(*sample), 0);

	if (!sample) {
		__sync_fetch_and_add(&lost_samples, 1);
		return 0;
	}
	/* Timed once it has its place, so that the reader can tell when an older one is to come. */
	*sample = (struct call_sample){ (int64_t)bpf_ktime_get_ns(),         kind, value, pid, tid,
					(uint32_t)bpf_get_current_pid_tgid() };

	bool is_filling = bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) >=
			  bpf_ringbuf_query(&ring, BPF_RB_RING_SIZE) / CALL_RING_WATERMARK_DIVISOR;

	bpf_ringbuf_submit(sample, is_filling ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
	return 0;
}

#endif
