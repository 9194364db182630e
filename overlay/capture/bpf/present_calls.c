#include "call_watch.h"
#include "loader.h"

#include <errno.h>
#include <present_calls.skel.h>

int watch_present_calls(struct call_watch *watch, uint8_t x_opcode, const struct call_ring *ring)
{
	int error = loader_prepare();

	if (error)
		return error;

	struct present_calls_bpf *bpf = present_calls_bpf__open();

	if (!bpf)
		return errno;
	bpf->rodata->present_opcode = x_opcode;
	bpf->rodata->pid_namespace = loader_pid_namespace();
	return call_watch_start(watch, bpf, bpf->skeleton, &bpf->bss->lost_samples, ring);
}
