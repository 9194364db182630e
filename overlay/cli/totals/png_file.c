#include "png_file.h"

#include <unistd.h>

/* A draft that stayed open while a long file is read would be left behind by Ctrl+C. */
bool png_file_try(struct whole_file *png, const struct options *options, struct error *error)
{
	if (!whole_file_open(png, options->png_path, options->may_overwrite, error))
		return false;
	if (isatty(fileno(png->stream)))
		return error_set(error, "a picture is not text: give --png a file or a pipe");
	if (png->draft_path)
		whole_file_abandon(png);
	return true;
}

bool png_file_write(struct whole_file *png, cairo_surface_t *picture, const struct options *options,
		    struct error *error)
{
	bool is_written = picture &&
			  (png->stream || whole_file_open(png, options->png_path,
							  options->may_overwrite, error)) &&
			  picture_commit(picture, png, error);

	cairo_surface_destroy(picture);
	return is_written;
}
