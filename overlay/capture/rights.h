/* The capture program's capabilities: few from the start, each effective only while it is used. */
#ifndef CAPTURE_RIGHTS_H
#define CAPTURE_RIGHTS_H

#include "common/base.h"

#include <sys/capability.h>

/*
 * Gives up all but CAP_PERFMON, CAP_BPF and CAP_IPC_LOCK, which become effective, CAP_SYS_ADMIN and
 * CAP_DAC_READ_SEARCH, which can be raised, and what it takes to stop being root. Like the rest,
 * it ends the process if it fails.
 */
void rights_restrict(void);

bool rights_include(cap_value_t capability);

/* True if that changed anything. */
bool rights_raise(cap_value_t capability);
void rights_lower(cap_value_t capability);

/* Root owns files whatever its capabilities, so it becomes nobody. Returns 0 or an errno. */
int rights_leave_root(void);

void rights_give_up(void);

#endif
