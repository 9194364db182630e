#include "call_watch.h"
#include "loader.h"

#include <errno.h>
#include <unistd.h>
#include <wait_functions.skel.h>

int watch_wait_functions(struct call_watch *watch, const struct call_ring *ring)
{
	int error = loader_prepare();

	if (error)
		return error;

	struct wait_functions_bpf *bpf = wait_functions_bpf__open();
	bool has_xe = access("/sys/module/xe", F_OK) == 0;

	if (!bpf)
		return errno;
	bpf_program__set_autoload(bpf->progs.xe_enter, has_xe);
	bpf_program__set_autoload(bpf->progs.xe_exit, has_xe);
	bpf->rodata->pid_namespace = loader_pid_namespace();
	return call_watch_start(watch, bpf, bpf->skeleton, &bpf->bss->lost_samples, ring);
}
