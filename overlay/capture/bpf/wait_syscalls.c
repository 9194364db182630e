#include "call_watch.h"
#include "loader.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <wait_syscalls.skel.h>

/* Indexes into the kernel's struct pt_regs, for ioctl's second and third arguments. */
#if defined(__x86_64__)
enum { COMMAND = 13, ARGUMENT = 12, COMPAT_COMMAND = 11, COMPAT_ARGUMENT = 12 }; /* si dx cx dx */
#elif defined(__aarch64__)
enum { COMMAND = 1, ARGUMENT = 2, COMPAT_COMMAND = 1, COMPAT_ARGUMENT = 2 };
#elif defined(__riscv) && __riscv_xlen == 64
enum { COMMAND = 11, ARGUMENT = 12, COMPAT_COMMAND = 11, COMPAT_ARGUMENT = 12 };
#else
enum { COMMAND, ARGUMENT = 0, COMPAT_COMMAND = 0, COMPAT_ARGUMENT = 0 }; /* not known */
#endif

enum { COMPAT_IOCTL = 54 /* on 32-bit x86 and Arm */, REGISTER_SIZE = 8 };

int watch_wait_syscalls(struct call_watch *watch, const struct call_ring *ring)
{
	struct stat namespace;

	if (COMMAND == 0)
		return EOPNOTSUPP;
	loader_prepare();

	struct wait_syscalls_bpf *bpf = wait_syscalls_bpf__open();

	if (!bpf)
		return errno;
	if (loader_pid_namespace() && stat("/proc/self/ns/pid", &namespace) == 0) {
		bpf->rodata->pid_namespace.device = namespace.st_dev;
		bpf->rodata->pid_namespace.inode = namespace.st_ino;
	}
	bpf->rodata->native.number = SYS_ioctl;
	bpf->rodata->native.command_offset = COMMAND * REGISTER_SIZE;
	bpf->rodata->native.argument_offset = ARGUMENT * REGISTER_SIZE;
	bpf->rodata->compat.number = COMPAT_IOCTL;
	bpf->rodata->compat.command_offset = COMPAT_COMMAND * REGISTER_SIZE;
	bpf->rodata->compat.argument_offset = COMPAT_ARGUMENT * REGISTER_SIZE;
	return call_watch_start(watch, bpf, bpf->skeleton, &bpf->bss->lost_samples, ring);
}
