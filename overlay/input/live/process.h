/* Starts capture processes, one after another. */
#ifndef LIVE_PROCESS_H
#define LIVE_PROCESS_H

#include "common/base.h"

#include <limits.h>
#include <sys/types.h>

struct capture_launcher {
	char program[PATH_MAX];
	pid_t parent_pid; /* of the parent that keeps root's privilege under sudo, or 0 */
	int parent_fd;
};

/* Our ends of the descriptors of capture_protocol.h, or -1. */
struct capture_process {
	pid_t pid; /* 0 unless it is our own child */
	int control_fd, stream_fd;
};

/* Each returns 0 or an errno. Call the matching _finish() whatever the result. */
int capture_launcher_init(struct capture_launcher *launcher, bool needs_parent);
int capture_process_init(struct capture_process *process, const struct capture_launcher *launcher);

/* Ends the process, and waits for it for a second at most. False if it is still there. */
bool capture_process_finish(struct capture_process *process);
void capture_launcher_finish(struct capture_launcher *launcher, bool have_processes_ended);

#endif
