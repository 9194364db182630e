/* Brings the changed parts of the panel into its window. */
#ifndef DISPLAY_X11_UPLOAD_H
#define DISPLAY_X11_UPLOAD_H

#include "window.h"

struct upload {
	cairo_region_t *unsent;
	struct shared_pixels shared; /* empty where MIT-SHM does not work */
	uint32_t segment;
};

void upload_init(struct upload *upload, struct x11 *x11);
void upload_finish(struct upload *upload);

/* Sends as much of `unsent` as the server takes without making us wait. */
void upload_send(struct upload *upload, const struct window *window, cairo_surface_t *panel);

#endif
