/* The totals of a whole recording, for `report` and `export`. */
#ifndef TOTALS_H
#define TOTALS_H

#include "analysis/account.h"

/*
 * Streams the recording at `path` through order, decode and account, with progress on standard
 * error if that is a terminal. The observer has had every wait and request by the time it returns.
 * The caller destroys the snapshot. NULL on failure.
 */
struct snapshot *totals_of_recording(const char *path, const struct account_options *options,
				     struct error *error);

/* An empty result must not be taken for an idle GPU: this fails or warns where it could be. */
bool totals_check_selection(const struct account_options *options, const struct snapshot *total,
			    struct error *error);

#endif
