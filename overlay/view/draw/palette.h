/* The colours of the panel, the terminal and the timeline. */
#ifndef VIEW_PALETTE_H
#define VIEW_PALETTE_H

#include "analysis/snapshot.h"
#include "common/text.h"
#include "view/panel_settings.h"

/* The user can set those before the clients'. */
enum ink {
	INK_TEXT,
	INK_DIM,
	INK_WARNING,
	INK_GOOD,
	INK_BACKGROUND,
	INK_FIRST_CAUSE,
	INK_FIRST_CLIENT = INK_FIRST_CAUSE + CAUSE_COUNT,
	INK_COUNT = INK_FIRST_CLIENT + COLOUR_COUNT,
};

static inline enum ink ink_of_colour(size_t colour)
{
	return (enum ink)(INK_FIRST_CLIENT + colour % COLOUR_COUNT);
}

static inline enum ink ink_of_cause(enum cause cause)
{
	return (enum ink)(INK_FIRST_CAUSE + cause);
}

/* ARGB, not premultiplied. `colours` are the user's, or NULL. */
uint32_t ink_pixel_in(const struct colour_settings *colours, enum ink ink, double opacity);

static inline uint32_t ink_pixel(enum ink ink, double opacity)
{
	return ink_pixel_in(NULL, ink, opacity);
}

/* The parameters of the terminal's "select graphic rendition" sequence. */
struct short_text ink_rendition(const struct colour_settings *colours, enum ink ink);

#endif
