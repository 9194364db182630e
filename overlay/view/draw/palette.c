#include "palette.h"

#include <math.h>
#include <stdio.h>

/* The first five hues of clients follow Okabe and Ito's for colour-blind eyes, lightened. */
static const struct {
	uint32_t rgb;
	const char *rendition;
} inks[INK_COUNT] = {
	[INK_TEXT] = { 0xf4f6f9, "39" },
	[INK_DIM] = { 0xaab2c0, "38;5;245" },
	[INK_WARNING] = { 0xff8a66, "38;5;209" },
	[INK_GOOD] = { 0x7fe0b8, "38;5;78" },
	[INK_BACKGROUND] = { 0x11141b, "39" },
	[INK_FIRST_CLIENT] = { 0xf0a818, "38;5;214" },
	{ 0x56b4e9, "38;5;74" },
	{ 0x2ec79e, "38;5;36" },
	{ 0xe08fc0, "38;5;175" },
	{ 0xf0e442, "38;5;184" },
	{ 0x9da1ff, "38;5;105" },
	{ 0xdcc0a0, "38;5;180" },
};

_Static_assert((int)INK_FIRST_CLIENT <= COLOUR_SETTING_LIMIT, "each can be set");

const char *const colour_names[INK_FIRST_CLIENT + 1] = {
	[INK_TEXT] = "text",
	[INK_DIM] = "dim",
	[INK_WARNING] = "warning",
	[INK_GOOD] = "good",
	[INK_BACKGROUND] = "background",
};

static bool is_chosen(const struct colour_settings *colours, enum ink ink)
{
	return colours && colours->chosen >> ink & 1;
}

uint32_t ink_pixel_in(const struct colour_settings *colours, enum ink ink, double opacity)
{
	return (uint32_t)lround(fmin(fmax(opacity, 0), 1) * 255) << 24 |
	       (is_chosen(colours, ink) ? colours->rgb[ink] : inks[ink].rgb);
}

struct short_text ink_rendition(const struct colour_settings *colours, enum ink ink)
{
	uint32_t rgb = ink_pixel_in(colours, ink, 0);
	struct short_text out;

	if (is_chosen(colours, ink))
		snprintf(out.text, sizeof(out.text), "38;2;%u;%u;%u", rgb >> 16, rgb >> 8 & 0xff,
			 rgb & 0xff);
	else
		snprintf(out.text, sizeof(out.text), "%s", inks[ink].rendition);
	return out;
}
