#include "rights.h"

#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static const cap_value_t useful[] = { CAP_PERFMON,         CAP_BPF,    CAP_IPC_LOCK, CAP_SYS_ADMIN,
				      CAP_DAC_READ_SEARCH, CAP_SETUID, CAP_SETGID };

enum { NOBODY = 65534 };

#define BIT(capability) (UINT64_C(1) << (capability))

static uint64_t useful_in(cap_flag_t set)
{
	cap_t state = cap_get_proc();
	uint64_t bits = 0;

	if (!state)
		_exit(EXIT_FAILURE);
	for (size_t i = 0; i < ARRAY_LENGTH(useful); i++) {
		cap_flag_value_t value = CAP_CLEAR;

		if (cap_get_flag(state, useful[i], set, &value) == 0 && value == CAP_SET)
			bits |= BIT(useful[i]);
	}
	cap_free(state);
	return bits;
}

static void become(uint64_t permitted, uint64_t effective)
{
	cap_t state = cap_init();

	for (size_t i = 0; state && i < ARRAY_LENGTH(useful); i++) {
		if (permitted & BIT(useful[i]))
			cap_set_flag(state, CAP_PERMITTED, 1, &useful[i], CAP_SET);
		if (permitted & effective & BIT(useful[i]))
			cap_set_flag(state, CAP_EFFECTIVE, 1, &useful[i], CAP_SET);
	}
	if (!state || cap_set_proc(state) != 0)
		_exit(EXIT_FAILURE);
	cap_free(state);
}

void rights_restrict(void)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0)
		_exit(EXIT_FAILURE);
	become(useful_in(CAP_PERMITTED), BIT(CAP_PERFMON) | BIT(CAP_BPF) | BIT(CAP_IPC_LOCK));
}

bool rights_include(cap_value_t capability)
{
	return (useful_in(CAP_PERMITTED) & BIT(capability)) != 0;
}

bool rights_raise(cap_value_t capability)
{
	uint64_t permitted = useful_in(CAP_PERMITTED), effective = useful_in(CAP_EFFECTIVE);

	if (!(permitted & ~effective & BIT(capability)))
		return false;
	become(permitted, effective | BIT(capability));
	return true;
}

void rights_lower(cap_value_t capability)
{
	become(useful_in(CAP_PERMITTED), useful_in(CAP_EFFECTIVE) & ~BIT(capability));
}

int rights_leave_root(void)
{
	/* A program that someone made setuid goes back to its caller. */
	uid_t user = getuid() == 0 ? NOBODY : getuid();

	if (getuid() != 0 && geteuid() != 0)
		return 0;
	rights_raise(CAP_SETUID);
	rights_raise(CAP_SETGID);
	if (getuid() == 0 && (setgroups(0, NULL) != 0 || setresgid(NOBODY, NOBODY, NOBODY) != 0))
		return errno;
	/* A change of user resets whether the process is dumpable. */
	if (setresuid(user, user, user) != 0 || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0)
		return errno;
	return 0;
}

void rights_give_up(void)
{
	become(0, 0);
}
