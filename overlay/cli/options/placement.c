#include "placement.h"

#include "value.h"

#include <stdlib.h>
#include <string.h>

/* X11 coordinates have 16 bits. */
enum { PIXEL_LIMIT = INT16_MAX };

bool read_position(struct display_options *display, const char *text, struct error *error)
{
	static const char *const horizontal[] = { "left", "right", NULL };
	static const char *const vertical[] = { "top", "bottom", NULL };
	static const char *const central[] = { "middle", "centre", "center", NULL };
	static const char separators[] = "-_ ";
	int words = 0;

	display->has_origin = false;
	display->horizontal = display->vertical = ALIGN_MIDDLE;
	while (words < 2 && *(text += strspn(text, separators))) {
		size_t length = strcspn(text, separators);
		int across = find_choice(horizontal, text, length);
		int down = find_choice(vertical, text, length);

		if (across >= 0 && display->horizontal == ALIGN_MIDDLE)
			display->horizontal = across ? ALIGN_END : ALIGN_START;
		else if (down >= 0 && display->vertical == ALIGN_MIDDLE)
			display->vertical = down ? ALIGN_END : ALIGN_START;
		else if (find_choice(central, text, length) < 0)
			break;
		text += length;
		words++;
	}
	return (words > 0 && !*text) ||
	       error_set(error, "expected top, middle or bottom, then left, centre or right, "
				"as in bottom-left");
}

/* The take_ functions move `*text` past what they read, and past spaces after it. */
static bool take_mark(const char **text, const char *marks)
{
	if (!**text || !strchr(marks, **text))
		return false;
	*text += 1 + strspn(*text + 1, " ");
	return true;
}

static bool take_number(const char **text, int *number, int min, int max)
{
	char *end;
	long value = strtol(*text, &end, 10);

	if (end == *text || value < min || value > max)
		return false;
	*number = (int)value;
	*text = end + strspn(end, " ");
	return true;
}

static bool take_pixels(const char **text, struct display_options *display)
{
	display->max_percent = 0;
	return take_number(text, &display->max_width, 1, PIXEL_LIMIT) && take_mark(text, "xX") &&
	       take_number(text, &display->max_height, 1, PIXEL_LIMIT);
}

/* A fraction of a percent is dropped. */
static bool take_percent(const char **text, int *percent)
{
	if (!take_number(text, percent, 1, 100))
		return false;
	if (take_mark(text, "."))
		*text += strspn(*text, "0123456789");
	return take_mark(text, "%");
}

/* Of "W%xH%" the smaller holds, since the panel keeps its proportions. */
static bool take_shares(const char **text, struct display_options *display)
{
	int across, down = 100;

	if (!take_percent(text, &across) || (take_mark(text, "xX") && !take_percent(text, &down)))
		return false;
	display->max_width = display->max_height = 0;
	display->max_percent = (int)min_i64(across, down);
	return true;
}

bool read_size(struct display_options *display, const char *text, struct error *error)
{
	bool is_read =
		strchr(text, '%') ? take_shares(&text, display) : take_pixels(&text, display);

	return (is_read && !*text) ||
	       error_set(error, "expected pixels or a share of the monitor, as in 640x480 or 30%%");
}

static bool take_origin(const char **text, struct display_options *display)
{
	display->has_origin = true;
	return take_mark(text, "+") && take_number(text, &display->x, 0, PIXEL_LIMIT) &&
	       take_mark(text, "+") && take_number(text, &display->y, 0, PIXEL_LIMIT);
}

bool read_geometry(struct display_options *display, const char *text, struct error *error)
{
	bool is_read = (*text == '+' || take_pixels(&text, display)) &&
		       (!*text || take_origin(&text, display));

	return (is_read && !*text) ||
	       error_set(error, "expected WIDTHxHEIGHT+X+Y, as in 640x480+20+20");
}
