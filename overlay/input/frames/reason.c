#include "reason.h"

#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(2) static struct reason because(const char *brief, const char *format, ...)
{
	struct reason reason = { .brief = brief };
	int length = snprintf(reason.text, sizeof(reason.text), "no frames: ");
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reason.text + length, sizeof(reason.text) - (size_t)length, format, arguments);
	va_end(arguments);
	return reason;
}

static struct reason reason_without_window(const struct circumstances *now)
{
	if (now->has_wayland && now->call_obstacle[0])
		return because(
			"Wayland games need tracing: see doctor",
			"a game on Xwayland needs no privilege, but the frames of a native Wayland "
			"game are seen only in the kernel. %s",
			now->call_obstacle);
	if (now->x_obstacle[0] && !now->has_wayland)
		return because("The X server cannot be followed: see doctor", "%s",
			       now->x_obstacle);
	if (now->is_chosen)
		return because(
			"The game shows no window",
			"neither the chosen process nor its descendants drew in a window. If it "
			"hands the game to a launcher that was already running, give the game's "
			"own process with --pid");
	return because(
		"No game is drawing",
		"no program is drawing in the foreground. Give the game the focus, or name it "
		"with --pid");
}

struct reason reason_of(const struct circumstances *now)
{
	switch (now->state) {
	case GAME_HIDDEN:
		return because("The game's window is hidden",
			       "the game's window is minimised, on another workspace or wholly "
			       "covered. Bring it to the front");
	case GAME_IN_BACKGROUND:
		return because(
			"The game rests in the background",
			"the game pauses or slows down while another window has the focus, and "
			"that time is no frame. Give it the focus");
	case GAME_NOT_DRAWING:
		if (now->call_obstacle[0])
			return because(
				"The window is not drawing",
				"the X server sees no drawing in the %s window. A game that draws "
				"past it, as through gamescope's Vulkan layer, is seen only in the "
				"kernel. %s",
				now->is_chosen ? "game's" : "focused", now->call_obstacle);
		return because("The window is not drawing", "the %s program is drawing nothing%s",
			       now->is_chosen ? "chosen" : "focused",
			       now->is_chosen ? ""
					      : ". Give the game the focus, or name it with --pid");
	default:
		return reason_without_window(now);
	}
}
