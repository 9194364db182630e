/* Whether a wait is far longer than its thread's usual ones. docs/figures.md states the rule. */
#ifndef ACCOUNT_STALL_RULE_H
#define ACCOUNT_STALL_RULE_H

#include "common/base.h"

enum { RECENT_ROUNDS = 32 };

/* One thread's calls. Zeroed is empty. */
struct recent_waits {
	uint32_t longest_us[RECENT_ROUNDS]; /* of each round: a ring */
	size_t count;
	int64_t round_start_ns;
	int64_t frames; /* that its client had shown by then */
};

/*
 * Takes each wait or poll as it ends, with the count of its client's frames so far. Returns whether
 * it lasted `least_ns` and stands out from those before.
 */
bool recent_waits_add(struct recent_waits *recent, int64_t end_ns, int64_t duration_ns,
		      int64_t frames, int64_t least_ns);

#endif
