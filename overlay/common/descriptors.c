#include "common/descriptors.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(DESCRIPTOR_LIMIT * sizeof(int))];
};

bool descriptors_send(int socket, const void *body, size_t size, const int *fds, size_t count)
{
	union control control = { .bytes = "" };
	struct iovec part = { (void *)body, size };
	struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };

	if (count > DESCRIPTOR_LIMIT)
		return false;
	if (count) {
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(count * sizeof(int));
		memcpy(control.bytes + CMSG_LEN(0), fds, count * sizeof(int));
		message.msg_control = &control;
		message.msg_controllen = CMSG_SPACE(count * sizeof(int));
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == (ssize_t)size;
}

int descriptors_receive(int socket, void *body, size_t size, int *fds, size_t capacity)
{
	union control control;
	struct iovec part = { body, size };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	ssize_t received = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
	int all[DESCRIPTOR_LIMIT + 1];
	size_t count = 0;

	if (received >= 0 && CMSG_FIRSTHDR(&message) && control.header.cmsg_type == SCM_RIGHTS) {
		count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(all, control.bytes + CMSG_LEN(0), count * sizeof(int));
	}
	if (received != (ssize_t)size || message.msg_flags & (MSG_TRUNC | MSG_CTRUNC) ||
	    count > capacity) {
		for (size_t i = 0; i < count; i++)
			close(all[i]);
		return -1;
	}
	memcpy(fds, all, count * sizeof(int));
	return (int)count;
}
