/* call_cost CALLS: the nanoseconds that a getppid() and an ioctl() take, neither meant for a GPU.
 */
#include "common/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	long calls = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	int ends[2], waiting;

	if (calls <= 0 || pipe(ends) != 0) {
		fputs("usage: call_cost CALLS\n", stderr);
		return EXIT_USAGE;
	}

	int64_t start_ns = monotonic_ns();

	for (long i = 0; i < calls; i++)
		getppid();

	int64_t middle_ns = monotonic_ns();

	for (long i = 0; i < calls; i++)
		ioctl(ends[0], FIONREAD, &waiting);
	printf("%.0f %.0f\n", (double)(middle_ns - start_ns) / (double)calls,
	       (double)(monotonic_ns() - middle_ns) / (double)calls);
	return EXIT_SUCCESS;
}
