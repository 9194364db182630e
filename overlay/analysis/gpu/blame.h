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

struct blame_list blame_list_of(const struct requests *requests, const struct blame_tally *tallies,
				size_t count);

#endif
