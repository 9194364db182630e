/* What limits the headline client's frame rate. docs/figures.md states the rule. */
#ifndef ACCOUNT_VERDICT_H
#define ACCOUNT_VERDICT_H

#include "analysis/snapshot.h"

/* Zeroed is no verdict. */
struct verdict_state {
	uint64_t client_id;
	struct verdict shown, candidate;
	int64_t candidate_ns;   /* how long the candidate has held */
	int64_t unconfirmed_ns; /* since the one shown was last found */
	int64_t frame_mean_ns;  /* of the interval before */
};

struct verdict verdict_update(struct verdict_state *state, const struct snapshot *interval);

#endif
