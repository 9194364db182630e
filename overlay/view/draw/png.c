#include "view/render.h"

static cairo_status_t write_png_bytes(void *stream, const unsigned char *bytes, unsigned int size)
{
	return fwrite(bytes, 1, size, stream) == size ? CAIRO_STATUS_SUCCESS
						      : CAIRO_STATUS_WRITE_ERROR;
}

bool picture_commit(cairo_surface_t *picture, struct whole_file *file, struct error *error)
{
	cairo_status_t status =
		cairo_surface_write_to_png_stream(picture, write_png_bytes, file->stream);

	/* The commit knows the cause of a failed write better than cairo does. */
	if (status == CAIRO_STATUS_SUCCESS || ferror(file->stream))
		return whole_file_commit(file, error);
	error_set(error, "cannot write %s: %s", file->path, cairo_status_to_string(status));
	whole_file_abandon(file);
	return false;
}
