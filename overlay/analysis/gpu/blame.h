/* Who kept an awaited request from running. */
#ifndef ACCOUNT_BLAME_H
#define ACCOUNT_BLAME_H

#include "requests.h"
#include "waits.h"

/* For a wait that ends now. NULL where its request is unknown. */
const struct request *blame_awaited(const struct requests *requests, const struct open_wait *wait);

/* Returns how many were found, worst first. */
size_t blame_find(const struct requests *requests, const struct open_wait *wait,
		  const struct request *awaited, struct blame_tally found[BLAME_LIMIT]);

/* The same for a sleep of the process, with no wait events, that a fence's signal ended. */
size_t blame_find_for_sleep(const struct requests *requests, const struct process *process,
			    int64_t start_ns, int64_t end_ns,
			    struct blame_tally found[BLAME_LIMIT]);

struct blame_list blame_list_of(const struct requests *requests, const struct blame_tally *tallies,
				size_t count);

#endif
