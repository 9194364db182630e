/* The order of a report's rows. */
#ifndef OUTPUT_SORT_H
#define OUTPUT_SORT_H

#include "view/output.h"

/*
 * Indexes into the snapshot's clients, which the caller frees: figures largest first with the
 * unmeasured last, names and pids ascending, and ties in the snapshot's order.
 */
size_t *sort_clients(const struct snapshot *snapshot, enum sort_key key);

#endif
