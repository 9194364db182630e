/* Orders the rows, heaviest first and steadily for the panel, and picks the headline. */
#ifndef ACCOUNT_RANKING_H
#define ACCOUNT_RANKING_H

#include "clients.h"

/* `listed` and `figures` each hold the snapshot's `client_count`. `wanted_pid` may be 0. */
void ranking_order(struct clients *clients, int32_t wanted_pid, size_t window,
		   struct client **listed, struct client_figures *figures,
		   struct snapshot *snapshot);

#endif
