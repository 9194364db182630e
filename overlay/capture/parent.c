#include "parent.h"

#include "common/descriptors.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void parent_serve(void)
{
	char byte;
	int fds[2];

	/* Children then leave no zombies. */
	signal(SIGCHLD, SIG_IGN);
	while (descriptors_receive(STDIN_FILENO, &byte, 1, fds, 2) == 2) {
		if (fork() == 0) {
			if (dup2(fds[0], STDIN_FILENO) < 0 || dup2(fds[1], STDOUT_FILENO) < 0)
				_exit(EXIT_FAILURE);
			return;
		}
		close(fds[0]);
		close(fds[1]);
	}
	/* Whoever reads the overlay's output need not wait for the last child. */
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	wait(NULL);
	_exit(EXIT_SUCCESS);
}
