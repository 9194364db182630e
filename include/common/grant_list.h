/* Building and searching a list of grants. Needs only libc. */
#ifndef SENSORS_GRANT_LIST_H
#define SENSORS_GRANT_LIST_H

#include "common/sensor_grants.h"

/* Closes its descriptor and returns false if there is no room. */
bool grants_add(struct sensor_grants *grants, struct sensor_grant grant);

/* The first grant of this source, open or failed, or NULL. */
struct sensor_grant *grants_find(struct sensor_grants *grants, const char *source);

#endif
