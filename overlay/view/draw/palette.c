#include "palette.h"

#include <math.h>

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

uint32_t ink_pixel(enum ink ink, double opacity)
{
	return (uint32_t)lround(fmin(fmax(opacity, 0), 1) * 255) << 24 | inks[ink].rgb;
}

const char *ink_rendition(enum ink ink)
{
	return inks[ink].rendition;
}
