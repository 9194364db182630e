#include "seal.h"

#include "rights.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <seccomp.h>
#include <sys/mman.h>

/* With any arguments. A call that an architecture lacks is skipped there. */
static const int allowed_calls[] = {
	/* Descriptors. */
	SCMP_SYS(read),
	SCMP_SYS(pread64),
	SCMP_SYS(write),
	SCMP_SYS(writev),
	SCMP_SYS(recv),
	SCMP_SYS(recvfrom),
	SCMP_SYS(send),
	SCMP_SYS(sendto),
	SCMP_SYS(sendmsg),
	SCMP_SYS(close),
	/* Waiting. */
	SCMP_SYS(epoll_wait),
	SCMP_SYS(epoll_pwait),
	SCMP_SYS(poll),
	SCMP_SYS(ppoll),
	SCMP_SYS(restart_syscall),
	SCMP_SYS(clock_gettime),
	SCMP_SYS(clock_gettime64),
	/* malloc(), and qsort(), which asks how much memory there is. */
	SCMP_SYS(brk),
	SCMP_SYS(mremap),
	SCMP_SYS(munmap),
	SCMP_SYS(madvise),
	SCMP_SYS(sysinfo),

	SCMP_SYS(exit_group),
};

/* Allowed if the masked argument has this value. */
static const struct {
	int call;
	unsigned int argument;
	uint64_t mask, value;
} limited_calls[] = {
	{ SCMP_SYS(mmap), 2, PROT_EXEC, 0 },
	{ SCMP_SYS(mmap2), 2, PROT_EXEC, 0 },
	{ SCMP_SYS(ioctl), 1, UINT32_MAX, PERF_EVENT_IOC_DISABLE },
};

static int load_filter(void)
{
	/* Not a kill: a C library that tries a call we did not foresee mostly does without it. */
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	int result = filter ? seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1) : -ENOSYS;

	for (size_t i = 0; result == 0 && i < ARRAY_LENGTH(allowed_calls); i++)
		result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed_calls[i], 0);
	for (size_t i = 0; result == 0 && i < ARRAY_LENGTH(limited_calls); i++)
		result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, limited_calls[i].call, 1,
					  SCMP_CMP(limited_calls[i].argument, SCMP_CMP_MASKED_EQ,
						   limited_calls[i].mask, limited_calls[i].value));
	if (result == 0)
		result = seccomp_load(filter);
	seccomp_release(filter);
	return -result;
}

int seal_process(void)
{
	int error = rights_leave_root();

	rights_give_up();
	return error ? error : load_filter();
}
