/* What /proc says of a task. Any task may be gone by now, or be another with the same id. */
#ifndef PROCFS_H
#define PROCFS_H

#include "common/event.h"

struct process_status {
	char comm[NAME_SIZE];
	int32_t parent_pid;
	uint64_t start_ticks; /* tells two processes of one pid apart */
	uint64_t start_stack; /* each exec randomises it; 0 for a zombie, or another user's */
	bool is_kernel_thread;
};

bool procfs_read_status(const char *procfs, int32_t pid, struct process_status *status);
bool procfs_read_comm(const char *procfs, int32_t pid, int32_t tid, char comm[NAME_SIZE]);

/*
 * The name that users know the process by, given its main thread's. It is only ever a program's
 * file name or `comm` itself: names end up in public, and arguments can hold secrets.
 */
void procfs_read_name(const char *procfs, int32_t pid, const char *comm, char name[NAME_SIZE]);

#endif
