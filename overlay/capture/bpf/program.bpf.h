/* What every BPF program here needs. One that includes no more also loads without BTF. */
#ifndef CAPTURE_PROGRAM_BPF_H
#define CAPTURE_PROGRAM_BPF_H

#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

/* The kernel lets only programs with a GPL-compatible licence read its structs. */
char licence[] SEC("license") = "Dual MIT/GPL";

#endif
