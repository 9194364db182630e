/* The descriptors of the open grants travel beside the message, in their order. */
#include "common/sensor_grants.h"

#include "common/descriptors.h"

#include <errno.h>
#include <unistd.h>

bool sensor_grants_send(int socket, const struct sensor_grants *grants)
{
	int fds[SENSOR_GRANT_LIMIT];
	size_t count = 0;

	for (uint32_t i = 0; i < grants->count; i++) {
		if (grants->items[i].fd >= 0)
			fds[count++] = grants->items[i].fd;
	}
	return descriptors_send(socket, grants, sizeof(*grants), fds, count);
}

bool sensor_grants_receive(int socket, struct sensor_grants *grants)
{
	int fds[SENSOR_GRANT_LIMIT], used = 0;
	int count = descriptors_receive(socket, grants, sizeof(*grants), fds, ARRAY_LENGTH(fds));
	bool is_whole = count >= 0 && grants->count <= SENSOR_GRANT_LIMIT;

	if (!is_whole)
		grants->count = 0;
	for (uint32_t i = 0; i < grants->count; i++) {
		struct sensor_grant *grant = &grants->items[i];

		grant->source[sizeof(grant->source) - 1] = '\0';
		grant->event[sizeof(grant->event) - 1] = '\0';
		grant->oa_device.set_name[sizeof(grant->oa_device.set_name) - 1] = '\0';
		if (grant->fd >= 0)
			grant->fd = used < count ? fds[used++] : -EBADF;
	}
	while (used < count)
		close(fds[used++]);
	return is_whole;
}
