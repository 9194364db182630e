#include "backends.h"
#include "input/x11.h"

#include <stdlib.h>
#include <unistd.h>

struct server_watch {
	struct x11 x11;
	int wayland_fd;
};

/* Xwayland ends with its compositor, so where there is an X server that one is enough. */
struct server_watch *server_watch_open(void)
{
	struct server_watch *watch = allocate(1, sizeof(*watch));
	struct error no_server;

	watch->wayland_fd = -1;
	if (x11_connect(&watch->x11, NULL, &no_server))
		return watch;
	watch->x11 = (struct x11){ 0 };
	watch->wayland_fd = getenv("WAYLAND_DISPLAY") ? wayland_socket_open() : -1;
	if (watch->wayland_fd >= 0)
		return watch;
	free(watch);
	return NULL;
}

int server_watch_fd(const struct server_watch *watch)
{
	if (!watch)
		return -1;
	return watch->wayland_fd >= 0 ? watch->wayland_fd : xcb_get_file_descriptor(watch->x11.xcb);
}

void server_watch_close(struct server_watch *watch)
{
	if (!watch)
		return;
	if (watch->wayland_fd >= 0)
		close(watch->wayland_fd);
	x11_disconnect(&watch->x11);
	free(watch);
}
