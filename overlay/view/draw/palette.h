/* The colours of the panel, the terminal and the timeline. */
#ifndef VIEW_PALETTE_H
#define VIEW_PALETTE_H

#include "analysis/snapshot.h"

enum ink {
	INK_TEXT,
	INK_DIM,
	INK_WARNING,
	INK_GOOD,
	INK_BACKGROUND,
	INK_FIRST_CLIENT,
	INK_COUNT = INK_FIRST_CLIENT + COLOUR_COUNT,
};

static inline enum ink ink_of_colour(size_t colour)
{
	return (enum ink)(INK_FIRST_CLIENT + colour % COLOUR_COUNT);
}

/* ARGB, not premultiplied. */
uint32_t ink_pixel(enum ink ink, double opacity);

/* The parameters of the terminal's "select graphic rendition" sequence. */
const char *ink_rendition(enum ink ink);

#endif
