/*
 * The shared memory always mirrors the panel, so a server that reads it late reads newer pixels,
 * and no completion event has to wake us.
 */
#include "upload.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <xcb/shm.h>

/* What any socket takes at once when it is writable. */
enum { STRIP_SIZE = 32 << 10, FIRST_SEGMENT_SIZE = 1 << 20 };

static void attach(struct upload *upload, struct x11 *x11, size_t size)
{
	int fd = shared_pixels_reset(&upload->shared, size);

	if (upload->segment)
		xcb_shm_detach(x11->xcb, upload->segment);
	upload->segment = fd < 0 ? XCB_NONE : xcb_generate_id(x11->xcb);
	if (fd >= 0)
		xcb_shm_attach_fd(x11->xcb, upload->segment, fd, true);
}

static bool can_pass_memory(struct x11 *x11)
{
	int domain = 0;
	socklen_t size = sizeof(domain);

	getsockopt(xcb_get_file_descriptor(x11->xcb), SOL_SOCKET, SO_DOMAIN, &domain, &size);
	if (domain != AF_UNIX || !x11_has_extension(x11, &xcb_shm_id))
		return false;

	xcb_shm_query_version_reply_t *version =
		x11_reply(x11, xcb_shm_query_version(x11->xcb).sequence);
	bool takes_descriptors =
		version && (version->major_version > 1 || version->minor_version >= 2);

	free(version);
	return takes_descriptors;
}

void upload_init(struct upload *upload, struct x11 *x11)
{
	*upload = (struct upload){ .unsent = cairo_region_create() };

	int fd = can_pass_memory(x11) ? shared_pixels_reset(&upload->shared, FIRST_SEGMENT_SIZE)
				      : -1;

	if (fd < 0)
		return;
	upload->segment = xcb_generate_id(x11->xcb);

	/* A proxy between us and the server drops the descriptor. */
	xcb_generic_error_t *refusal = xcb_request_check(
		x11->xcb, xcb_shm_attach_fd_checked(x11->xcb, upload->segment, fd, true));

	if (refusal) {
		shared_pixels_finish(&upload->shared);
		upload->segment = XCB_NONE;
	}
	free(refusal);
}

void upload_finish(struct upload *upload)
{
	cairo_region_destroy(upload->unsent);
	shared_pixels_finish(&upload->shared);
}

static void send_shared(struct upload *upload, const struct window *window, cairo_surface_t *panel)
{
	cairo_rectangle_int_t whole = picture_bounds(panel), part;

	picture_copy_region(upload->shared.bytes, whole.width, panel, upload->unsent);
	for (int i = 0; i < cairo_region_num_rectangles(upload->unsent); i++) {
		cairo_region_get_rectangle(upload->unsent, i, &part);
		xcb_shm_put_image(window->x11->xcb, window->id, window->context, whole.width,
				  whole.height, part.x, part.y, part.width, part.height,
				  (int16_t)part.x, (int16_t)part.y, window->format.depth,
				  XCB_IMAGE_FORMAT_Z_PIXMAP, false, upload->segment, 0);
	}
	cairo_region_subtract_rectangle(upload->unsent, &whole);
}

static void send_strip(struct upload *upload, const struct window *window, cairo_surface_t *panel)
{
	uint8_t strip[STRIP_SIZE];
	cairo_rectangle_int_t part;

	cairo_region_get_rectangle(upload->unsent, 0, &part);
	part.width = (int)min_i64(part.width, STRIP_SIZE / PIXEL_SIZE);

	int stride = part.width * PIXEL_SIZE;

	part.height = (int)min_i64(part.height, STRIP_SIZE / stride);
	picture_copy(strip, stride, panel, part);
	xcb_put_image(window->x11->xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, window->id, window->context,
		      part.width, part.height, (int16_t)part.x, (int16_t)part.y, 0,
		      window->format.depth, stride * part.height, strip);
	cairo_region_subtract_rectangle(upload->unsent, &part);
}

void upload_send(struct upload *upload, const struct window *window, cairo_surface_t *panel)
{
	cairo_rectangle_int_t whole = picture_bounds(panel);
	size_t size = (size_t)whole.width * whole.height * PIXEL_SIZE;

	cairo_region_intersect_rectangle(upload->unsent, &whole);
	while (!cairo_region_is_empty(upload->unsent) && x11_is_ready(window->x11)) {
		if (upload->segment && size > upload->shared.size)
			attach(upload, window->x11, 2 * size);
		if (upload->segment)
			send_shared(upload, window, panel);
		else
			send_strip(upload, window, panel);
	}
}
