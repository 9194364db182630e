#include "call_watch.h"
#include "loader.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <wait_calls.skel.h>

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

static void choose_programs(struct wait_calls_bpf *bpf, bool is_fentry)
{
	bool has_xe = is_fentry && access("/sys/module/xe", F_OK) == 0;

	bpf_program__set_autoload(bpf->progs.syncobj_enter, is_fentry);
	bpf_program__set_autoload(bpf->progs.syncobj_exit, is_fentry);
	bpf_program__set_autoload(bpf->progs.timeline_enter, is_fentry);
	bpf_program__set_autoload(bpf->progs.timeline_exit, is_fentry);
	bpf_program__set_autoload(bpf->progs.xe_enter, has_xe);
	bpf_program__set_autoload(bpf->progs.xe_exit, has_xe);
	bpf_program__set_autoload(bpf->progs.syscall_enter, !is_fentry);
	bpf_program__set_autoload(bpf->progs.syscall_exit, !is_fentry);
}

int watch_wait_calls(struct call_watch *watch, enum wait_method method, struct call_outputs outputs)
{
	bool is_fentry = method == WAIT_METHOD_FENTRY;
	int btf_error = loader_prepare();

	if (is_fentry && btf_error)
		return btf_error;
	if (!is_fentry && COMMAND == 0)
		return EOPNOTSUPP;

	struct wait_calls_bpf *bpf = wait_calls_bpf__open();

	if (!bpf)
		return errno;
	choose_programs(bpf, is_fentry);
	bpf->rodata->native.number = SYS_ioctl;
	bpf->rodata->native.command_offset = COMMAND * REGISTER_SIZE;
	bpf->rodata->native.argument_offset = ARGUMENT * REGISTER_SIZE;
	bpf->rodata->compat.number = COMPAT_IOCTL;
	bpf->rodata->compat.command_offset = COMPAT_COMMAND * REGISTER_SIZE;
	bpf->rodata->compat.argument_offset = COMPAT_ARGUMENT * REGISTER_SIZE;
	return call_watch_start(watch, bpf, bpf->skeleton, outputs);
}
