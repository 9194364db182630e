/* Opens the sensors that need privilege, for the overlay. */
#ifndef CAPTURE_COUNTERS_H
#define CAPTURE_COUNTERS_H

#include "common/base.h"

/* Sends what the real /sys offers, as sensor_grants_receive() takes it, and keeps none of it. */
void counters_send(int socket, bool wants_oa);

#endif
