#include "compositor.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static bool find_socket(struct sockaddr_un *address)
{
	const char *name = getenv("WAYLAND_DISPLAY"), *folder = getenv("XDG_RUNTIME_DIR");

	if (!name || !*name)
		name = getenv("GAMESCOPE_WAYLAND_DISPLAY");
	if (!name || !*name || (*name != '/' && !folder))
		return false;
	return snprintf(address->sun_path, sizeof(address->sun_path), "%s/%s",
			*name == '/' ? "" : folder, name) < (int)sizeof(address->sun_path);
}

bool compositor_find(int32_t *pid)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);
	int fd = find_socket(&address)
			 ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)
			 : -1;
	bool is_found = fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
			getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0;

	if (fd >= 0)
		close(fd);
	*pid = peer.pid;
	return is_found;
}
