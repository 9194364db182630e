/*
 * Linux keeps RAPL and OA from users because whoever reads them often learns other programs'
 * secrets. So their descriptors stay in a sealed child, a relay, which passes on coarse readings.
 * It lives until the overlay closes its socket, so it outlasts a capture process that is replaced.
 */
#ifndef CAPTURE_RELAY_H
#define CAPTURE_RELAY_H

#include "common/sensor_grants.h"

/*
 * Each takes the open descriptors out of the grants, and puts the relay's socket or a negative
 * errno in their place. RAPL's `count` grants are one group.
 */
void relay_rapl(struct sensor_grant *grants, size_t count);
void relay_oa(struct sensor_grant *grant);

#endif
