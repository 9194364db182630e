/*
 * Samples go to the rings that the tracepoints use, and not to a BPF ring buffer. So CPUs share no
 * lock, and a sample is ordered, and counted when lost, like any other.
 */
#ifndef CAPTURE_CALL_SAMPLE_BPF_H
#define CAPTURE_CALL_SAMPLE_BPF_H

#include "call_sample.h"
#include "program.bpf.h"

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(uint32_t));
	__uint(value_size, sizeof(uint32_t));
} rings SEC(".maps");

static __always_inline int put_sample(void *context, enum call_sample_kind kind, uint32_t value)
{
	struct call_sample sample = { kind, (uint32_t)bpf_get_current_pid_tgid(), value };

	bpf_perf_event_output(context, &rings, BPF_F_CURRENT_CPU, &sample, sizeof(sample));
	return 0;
}

#endif
