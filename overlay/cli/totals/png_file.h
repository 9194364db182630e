/* The file of --png, which is tried before a long read and written after it. */
#ifndef PNG_FILE_H
#define PNG_FILE_H

#include "../options/options.h"
#include "view/render.h"

bool png_file_try(struct whole_file *png, const struct options *options, struct error *error);

/* Destroys the picture. Fails for NULL, and leaves `error` as drawing set it. */
bool png_file_write(struct whole_file *png, cairo_surface_t *picture, const struct options *options,
		    struct error *error);

#endif
