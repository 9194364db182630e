/*
 * The sensors that need privilege, as open descriptors: the counting events of the i915, xe and
 * RAPL PMUs, and i915 OA streams. The capture process opens them from this fixed list. The overlay
 * gets the GPU's events themselves, and for RAPL and OA the socket of a relay.
 */
#ifndef SENSOR_GRANTS_H
#define SENSOR_GRANTS_H

#include "common/oa.h"

enum { SENSOR_GRANT_LIMIT = 160, SENSOR_GRANT_NAME_SIZE = 40 };

struct sensor_grant {
	char source[SENSOR_GRANT_NAME_SIZE]; /* a PMU, or "cardN" for an OA stream */
	char event[SENSOR_GRANT_NAME_SIZE];
	int32_t fd; /* a negative errno where opening failed */
	enum oa_obstacle oa_obstacle;
	uint64_t is_relayed; /* `fd` gives messages; so wide that no padding leaves with it */
	struct oa_device oa_device;
};

/* What a PMU's group gives, up to the last of its values. RAPL's relay sends the same. */
struct pmu_reading {
	uint64_t count, enabled_ns, values[SENSOR_GRANT_LIMIT];
};

/* A PMU's events are one group, in this order, and its first open event reads them all. */
struct sensor_grants {
	uint32_t count;
	struct sensor_grant items[SENSOR_GRANT_LIMIT];
};

/* As one message of fixed size on a Unix socket. */
bool sensor_grants_send(int socket, const struct sensor_grants *grants);

/* In the overlay: waits for that message. On failure `grants` is empty. */
bool sensor_grants_receive(int socket, struct sensor_grants *grants);

/* Closes what is left, and empties it. */
void sensor_grants_close(struct sensor_grants *grants);

#endif
