/* Each GPU's load, and which GPU the headline client renders on. Every view takes both from here.
 */
#ifndef ACCOUNT_LOAD_H
#define ACCOUNT_LOAD_H

#include "readings.h"

struct load_graph {
	char device[LABEL_SIZE];
	struct gauge_point points[GAUGE_POINT_LIMIT]; /* oldest first */
	size_t count;
};

/* Zeroed is empty. */
struct loads {
	struct load_graph graphs[GPU_LIMIT];
	size_t graph_count;
	/* Where the headline last rendered, for intervals in which it does not. */
	uint64_t client_id;
	char device[LABEL_SIZE];
};

/* The snapshot must have its clients, engines and gauges. */
void loads_fill(struct loads *loads, size_t window, struct snapshot *snapshot);

#endif
