#include "common/sensor_grants.h"

#include "common/attribute.h"
#include "common/grant_list.h"
#include "common/oa_open.h"
#include "common/pmu_open.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The descriptors of the open grants travel in their order. */
union descriptor_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(SENSOR_GRANT_LIMIT * sizeof(int))];
};

static void open_all(struct sensor_grants *grants, bool wants_oa)
{
	int sysfs = folder_open(AT_FDCWD, "/sys");
	struct cards cards;

	cards_find(&cards, sysfs);
	for (size_t i = 0; wants_oa && i < cards.count; i++) {
		if (card_has_oa(&cards.items[i]))
			grants_add(grants, oa_open_card(&cards.items[i]));
	}
	if (cards.count)
		pmu_open_rapl(sysfs, grants);
	for (size_t i = 0; i < cards.count; i++)
		pmu_open_card(sysfs, &cards.items[i], grants);
	cards_finish(&cards);
	folder_close(sysfs);
}

bool sensor_grants_send(int socket, bool wants_oa)
{
	struct sensor_grants grants = { 0 };
	union descriptor_space space = { 0 };
	struct iovec body = { &grants, sizeof(grants) };
	struct msghdr message = { .msg_iov = &body, .msg_iovlen = 1 };
	size_t size = 0;
	ssize_t sent;

	open_all(&grants, wants_oa);
	for (uint32_t i = 0; i < grants.count; i++) {
		if (grants.items[i].fd >= 0) {
			memcpy(space.bytes + CMSG_LEN(size), &grants.items[i].fd, sizeof(int));
			size += sizeof(int);
		}
	}
	if (size) {
		space.header.cmsg_level = SOL_SOCKET;
		space.header.cmsg_type = SCM_RIGHTS;
		space.header.cmsg_len = CMSG_LEN(size);
		message.msg_control = &space;
		message.msg_controllen = CMSG_SPACE(size);
	}
	sent = TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL));
	sensor_grants_close(&grants);
	return sent == sizeof(grants);
}

bool sensor_grants_receive(int socket, struct sensor_grants *grants)
{
	union descriptor_space space;
	struct iovec body = { grants, sizeof(*grants) };
	struct msghdr message = { .msg_iov = &body,
				  .msg_iovlen = 1,
				  .msg_control = &space,
				  .msg_controllen = sizeof(space) };
	ssize_t size =
		TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_WAITALL));
	int fds[SENSOR_GRANT_LIMIT];
	size_t fd_count = 0, used = 0;
	bool is_whole = size == sizeof(*grants) && grants->count <= SENSOR_GRANT_LIMIT &&
			!(message.msg_flags & MSG_CTRUNC);

	if (size > 0 && CMSG_FIRSTHDR(&message) && space.header.cmsg_type == SCM_RIGHTS) {
		fd_count = (space.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(fds, space.bytes + CMSG_LEN(0), fd_count * sizeof(int));
	}
	if (!is_whole)
		grants->count = 0;
	for (uint32_t i = 0; i < grants->count; i++) {
		struct sensor_grant *grant = &grants->items[i];

		grant->source[sizeof(grant->source) - 1] = '\0';
		grant->event[sizeof(grant->event) - 1] = '\0';
		grant->oa_device.set_name[sizeof(grant->oa_device.set_name) - 1] = '\0';
		if (grant->fd >= 0)
			grant->fd = used < fd_count ? fds[used++] : -EBADF;
	}
	while (used < fd_count)
		close(fds[used++]);
	return is_whole;
}
