#include "call_watch.h"
#include "loader.h"

#include <errno.h>
#include <present_calls.skel.h>

int watch_present_calls(struct call_watch *watch, uint8_t x_opcode, struct call_outputs outputs)
{
	int error = loader_prepare();

	if (error)
		return error;

	struct present_calls_bpf *bpf = present_calls_bpf__open();

	if (!bpf)
		return errno;
	bpf->rodata->present_opcode = x_opcode;
	return call_watch_start(watch, bpf, bpf->skeleton, outputs);
}
