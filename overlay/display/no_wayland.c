/* Stands in for the Wayland display in a build with WAYLAND=0. */
#include "backends.h"

bool wayland_display_describe(struct error *description)
{
	return error_set(description, "this build has no Wayland support");
}

struct display *wayland_display_open(const struct display_options *options, bool *is_absent,
				     struct error *error)
{
	(void)options;
	*is_absent = !wayland_display_describe(error);
	return NULL;
}

int wayland_socket_open(void)
{
	return -1;
}
