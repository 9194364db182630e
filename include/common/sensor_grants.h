/*
 * The sensors that need privilege, as open descriptors: the counting events of the i915, xe and
 * RAPL PMUs, and i915 OA streams. The capture process opens them from this fixed list and hands
 * them to the overlay, which can then only read them. The code behind this header needs only libc.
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
	struct oa_device oa_device;
};

/* A PMU's events are one group, in this order, and its first open event reads them all. */
struct sensor_grants {
	uint32_t count;
	struct sensor_grant items[SENSOR_GRANT_LIMIT];
};

/*
 * In the capture process, while it has its privilege: opens what the real /sys offers, sends it
 * as one message of fixed size on a Unix socket, and closes it. False if sending failed.
 */
bool sensor_grants_send(int socket, bool wants_oa);

/* In the overlay: waits for that message. On failure `grants` is empty. */
bool sensor_grants_receive(int socket, struct sensor_grants *grants);

/* Closes what is left, and empties it. */
void sensor_grants_close(struct sensor_grants *grants);

#endif
