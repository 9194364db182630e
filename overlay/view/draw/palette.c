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
	[INK_FIRST_CAUSE + CAUSE_CPU] = { 0x6cb6ff, "38;5;75" },
	[INK_FIRST_CAUSE + CAUSE_SHADER] = { 0xff80df, "38;5;212" },
	[INK_FIRST_CAUSE + CAUSE_GPU] = { 0x5fd787, "38;5;77" },
	[INK_FIRST_CAUSE + CAUSE_DISPLAY] = { 0xb9a5ff, "38;5;141" },
	[INK_FIRST_CAUSE + CAUSE_DISK] = { 0xffb347, "38;5;215" },
	[INK_FIRST_CAUSE + CAUSE_MEMORY] = { 0x4fdde0, "38;5;80" },
	[INK_FIRST_CAUSE + CAUSE_PREEMPTED] = { 0xff8585, "38;5;203" },
	[INK_FIRST_CAUSE + CAUSE_OTHER_PROCESS] = { 0xe6e065, "38;5;185" },
	[INK_FIRST_CAUSE + CAUSE_SLEEP] = { 0x9db8b0, "38;5;109" },
	[INK_FIRST_CAUSE + CAUSE_STOPPED] = { 0xd7b99b, "38;5;137" },
	[INK_FIRST_CAUSE + CAUSE_UNKNOWN] = { 0xc8ccd4, "38;5;250" },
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
	[INK_FIRST_CAUSE + CAUSE_CPU] = "cpu",
	[INK_FIRST_CAUSE + CAUSE_SHADER] = "shader",
	[INK_FIRST_CAUSE + CAUSE_GPU] = "gpu",
	[INK_FIRST_CAUSE + CAUSE_DISPLAY] = "display",
	[INK_FIRST_CAUSE + CAUSE_DISK] = "disk",
	[INK_FIRST_CAUSE + CAUSE_MEMORY] = "memory",
	[INK_FIRST_CAUSE + CAUSE_PREEMPTED] = "preempted",
	[INK_FIRST_CAUSE + CAUSE_OTHER_PROCESS] = "other-process",
	[INK_FIRST_CAUSE + CAUSE_SLEEP] = "sleep",
	[INK_FIRST_CAUSE + CAUSE_STOPPED] = "stopped",
	[INK_FIRST_CAUSE + CAUSE_UNKNOWN] = "unknown",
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
