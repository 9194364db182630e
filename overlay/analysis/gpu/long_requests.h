/* Keeps the requests that ran or were queued longest, with who had the engine meanwhile. */
#ifndef ACCOUNT_LONG_REQUESTS_H
#define ACCOUNT_LONG_REQUESTS_H

#include "analysis/long_request.h"
#include "engines.h"
#include "readings.h"

/* Names may be learnt later, so clients and the device are looked up for each snapshot. */
struct kept_request {
	struct long_request figures;
	int64_t length_ns; /* by which it is ranked */
	const struct engine_identity *engine;
	struct client_ref client, holders[HOLDER_LIMIT];
};

/* Zeroed is empty. */
struct long_requests {
	struct kept_request kept[LONGEST_COUNT][LONG_REQUEST_LIMIT]; /* longest first */
	size_t counts[LONGEST_COUNT];
	/* Events before this may be missing, which would make a request seem longer than it was. */
	int64_t trusted_from_ns;
};

/* Takes a request that has just finished on an engine that shows its holder. */
void long_requests_add(struct long_requests *longest, const struct request *request,
		       const struct tasks *tasks);

void long_requests_clear(struct long_requests *longest);

/* One for each measure. The caller frees the array. */
struct long_request_list *long_requests_lists(const struct long_requests *longest,
					      const struct clients *clients,
					      const struct readings *readings);

#endif
