/* The totals of a whole recording, for `report`, `export` and `compare`. */
#ifndef TOTALS_H
#define TOTALS_H

#include "../options/options.h"

/*
 * Streams the recording at `path` through order, decode and account, with progress on standard
 * error if that is a terminal. The observer has had every wait and request by the time it returns.
 * The caller destroys the snapshot. NULL on failure.
 */
struct snapshot *totals_of_recording(const char *path, const struct account_options *options,
				     struct error *error);

/*
 * The same for the part that the flags select. An empty result must not be taken for an idle GPU,
 * so this fails or warns where it could be.
 */
struct snapshot *totals_of_selection(const char *path, const struct options *options,
				     struct account_observer observer, struct error *error);

/* On standard error, for output that has no place for them. */
void totals_warn(const struct snapshot *total);

/* What a picture or a table calls the recording at `path`. Hostile. */
const char *title_of(const char *path);

#endif
