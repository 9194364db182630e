/* In place of wayland_modes.c, in a build with WAYLAND=0. */
#include "modes.h"

struct wayland_modes *wayland_modes_open(void)
{
	return NULL;
}

void wayland_modes_close(struct wayland_modes *wayland)
{
	(void)wayland;
}

void wayland_modes_read(struct wayland_modes *wayland, struct output_modes *modes)
{
	(void)wayland, (void)modes;
}
