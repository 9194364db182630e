/* What a sealed process can still do, and what it cannot. */
#include "tests/support/unit.h"

#include "overlay/capture/rights.h"
#include "overlay/capture/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the child finds. It cannot assert, since cmocka needs calls that the seal forbids. */
struct findings {
	int seal, open, socket, fork, signal, ioctl, executable_memory;
	int pipe, memory;
};

static int error_of(long result)
{
	return result < 0 ? errno : 0;
}

static int error_of_mapping(int protection)
{
	return mmap(NULL, 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED
		       ? errno
		       : 0;
}

static void try_everything(struct findings *found)
{
	int ends[2], count;
	pid_t self = getpid();

	if (pipe(ends) != 0)
		return;
	rights_restrict();
	found->seal = seal_process();
	found->open = error_of(open("/dev/null", O_RDONLY));
	found->socket = error_of(socket(AF_UNIX, SOCK_STREAM, 0));
	found->fork = error_of(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
	found->signal = error_of(kill(self, 0));
	found->ioctl = error_of(ioctl(ends[0], FIONREAD, &count));
	found->executable_memory = error_of_mapping(PROT_READ | PROT_EXEC);
	found->pipe = error_of(write(ends[1], "", 1));
	found->memory = error_of_mapping(PROT_READ | PROT_WRITE);
}

TEST(it_keeps_its_descriptors_and_memory_and_can_reach_nothing_else)
{
	struct findings *found = mmap(NULL, sizeof(*found), PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child = fork();
	int status;

	if (child == 0) {
		try_everything(found);
		syscall(SYS_exit_group, 0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	assert_int_equal(found->seal, 0);
	assert_int_equal(found->open, EPERM);
	assert_int_equal(found->socket, EPERM);
	assert_int_equal(found->fork, EPERM);
	assert_int_equal(found->signal, EPERM);
	assert_int_equal(found->ioctl, EPERM);
	assert_int_equal(found->executable_memory, EPERM);
	assert_int_equal(found->pipe, 0);
	assert_int_equal(found->memory, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_keeps_its_descriptors_and_memory_and_can_reach_nothing_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
