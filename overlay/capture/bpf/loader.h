/* What loading any of our BPF programs takes. Nothing is pinned, so all of it ends with us. */
#ifndef CAPTURE_LOADER_H
#define CAPTURE_LOADER_H

#include "common/base.h"

#include <bpf/libbpf.h>

/* Call it before opening a skeleton. Returns 0, or ENOSYS for a kernel with no BTF. */
int loader_prepare(void);

/* The value for a program's `pid_namespace`: our namespace's inode, or 0 in the root namespace. */
uint32_t loader_pid_namespace(void);

/* Loads an open skeleton, and attaches nothing. Returns 0 or an errno. */
int loader_load(struct bpf_object_skeleton *skeleton);

#endif
