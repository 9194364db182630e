#include "common/grant_list.h"

#include <string.h>
#include <unistd.h>

bool grants_add(struct sensor_grants *grants, struct sensor_grant grant)
{
	if (grants->count == SENSOR_GRANT_LIMIT) {
		if (grant.fd >= 0)
			close(grant.fd);
		return false;
	}
	grants->items[grants->count++] = grant;
	return true;
}

struct sensor_grant *grants_find(struct sensor_grants *grants, const char *source)
{
	for (uint32_t i = 0; i < grants->count; i++) {
		if (strcmp(grants->items[i].source, source) == 0)
			return &grants->items[i];
	}
	return NULL;
}

void sensor_grants_close(struct sensor_grants *grants)
{
	for (uint32_t i = 0; i < grants->count; i++) {
		if (grants->items[i].fd >= 0)
			close(grants->items[i].fd);
	}
	grants->count = 0;
}
