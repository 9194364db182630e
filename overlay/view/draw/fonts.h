/* Measures and paints text in any script, from cached glyphs. */
#ifndef VIEW_FONTS_H
#define VIEW_FONTS_H

#include "common/base.h"

#include <cairo.h>

enum face { FACE_SMALL, FACE_BODY, FACE_BOLD, FACE_FIGURE, FACE_COUNT };

struct fonts;

/* NULL if the machine has no font. Ours stands in for a `family` that is NULL or missing. */
struct fonts *fonts_open_family(const char *family, double scale, struct error *error);

static inline struct fonts *fonts_open(double scale, struct error *error)
{
	return fonts_open_family(NULL, scale, error);
}

void fonts_close(struct fonts *fonts);

/* The face's size in pixels. */
int fonts_size(const struct fonts *fonts, enum face face);

/* Both take clean text. It is painted in the colour of cairo's source. */
int fonts_width(struct fonts *fonts, enum face face, const char *text);
void fonts_paint(struct fonts *fonts, cairo_t *cairo, enum face face, const char *text, int x,
		 int baseline);

#endif
