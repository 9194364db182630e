/* Says in words wherever the figures are less than exact or complete. */
#ifndef ACCOUNT_CAVEATS_H
#define ACCOUNT_CAVEATS_H

#include "gpu/requests.h"
#include "gpu/waits.h"
#include "session.h"

/* Fills in the notes of a snapshot that has everything else. */
void caveats_add(const struct session *session, const struct waits *waits,
		 const struct requests *requests, struct snapshot *snapshot);

#endif
