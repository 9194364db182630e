#include "loader.h"

#include "../rights.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROC_PID_INIT_INO 0xeffffffcU

int loader_prepare(void)
{
	/* A refusal is usual, and the reply names it. libbpf would print the verifier's whole log.
	 */
	libbpf_set_print(NULL);
	return access("/sys/kernel/btf/vmlinux", F_OK) == 0 ? 0 : ENOSYS;
}

uint32_t loader_pid_namespace(void)
{
	struct stat status;

	if (stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == PROC_PID_INIT_INO)
		return 0;
	return (uint32_t)status.st_ino;
}

int loader_load(struct bpf_object_skeleton *skeleton)
{
	/* Looking up a module's BTF takes CAP_SYS_ADMIN, and drm is nearly always a module. */
	bool has_raised = rights_raise(CAP_SYS_ADMIN);
	int error = -bpf_object__load_skeleton(skeleton);

	if (has_raised)
		rights_lower(CAP_SYS_ADMIN);
	return error;
}
