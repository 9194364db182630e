/*
 * The parent of the game, and of nothing else. It adopts what a launcher leaves behind, so its
 * descendants are exactly the game's processes, and it ends with the last of them.
 */
#ifndef RUN_REAPER_H
#define RUN_REAPER_H

#include "common/base.h"

#include <signal.h>

/* As the shell's. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

/* What the supervisor sends. The first only says that the game may start. */
struct sent_signal {
	int number;
	pid_t sender;
};

/*
 * Starts the command once told to on the SOCK_SEQPACKET socket `fd`, and sends its wait status
 * there. The command gets this process's signal settings, and `on_child` for SIGCHLD.
 */
_Noreturn void reaper_run(int fd, char **command, const struct sigaction *on_child);

#endif
