#include "input/x11.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xcbext.h>

enum { PROPERTY_WORD_LIMIT = 1 << 18 };

bool x11_connect(struct x11 *x11, const char *name, struct error *error)
{
	int number = 0;

	*x11 = (struct x11){ .timeout_ns = X11_LONG_TIMEOUT_NS };
	if (!name)
		name = getenv("DISPLAY");
	if (!name || !*name)
		return error_set(error, "there is no X server: DISPLAY is not set");
	x11->xcb = xcb_connect(name, &number);
	if (xcb_connection_has_error(x11->xcb)) {
		x11_disconnect(x11);
		return error_set(
			error, "cannot connect to the X server at %s: check DISPLAY and XAUTHORITY",
			name);
	}

	xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(x11->xcb));

	x11->screen_number = number;
	while (number-- > 0)
		xcb_screen_next(&screens);
	x11->screen = screens.data;
	return true;
}

void x11_disconnect(struct x11 *x11)
{
	if (x11->xcb)
		xcb_disconnect(x11->xcb);
	x11->xcb = NULL;
}

static bool wait_for(struct x11 *x11, short events, int64_t ns)
{
	struct pollfd socket = { .fd = xcb_get_file_descriptor(x11->xcb), .events = events };

	return poll(&socket, 1, (int)((ns + NS_PER_MS - 1) / NS_PER_MS)) > 0;
}

/* A broken connection answers everything at once, with nothing. */
static bool is_answered(struct x11 *x11, unsigned int sequence, void **reply)
{
	xcb_generic_error_t *failure = NULL;
	bool has_answer = xcb_poll_for_reply(x11->xcb, sequence, reply, &failure);

	free(failure);
	return has_answer || xcb_connection_has_error(x11->xcb);
}

void *x11_reply(struct x11 *x11, unsigned int sequence)
{
	int64_t deadline_ns = monotonic_ns() + x11->timeout_ns;
	void *reply = NULL;

	if (x11->is_late) {
		xcb_discard_reply(x11->xcb, sequence);
		return NULL;
	}
	xcb_flush(x11->xcb);
	while (!is_answered(x11, sequence, &reply)) {
		int64_t left_ns = deadline_ns - monotonic_ns();

		if (left_ns <= 0) {
			x11->is_late = true;
			x11->late_sequence = sequence;
			break;
		}
		wait_for(x11, POLLIN, left_ns);
	}
	return reply;
}

bool x11_is_ready(struct x11 *x11)
{
	void *reply = NULL;

	if (x11->is_late && is_answered(x11, x11->late_sequence, &reply))
		x11->is_late = false;
	free(reply);
	return !x11->is_late && !xcb_connection_has_error(x11->xcb) && wait_for(x11, POLLOUT, 0);
}

bool x11_sync(struct x11 *x11)
{
	void *reply = x11_reply(x11, xcb_get_input_focus(x11->xcb).sequence);
	bool has_reply = reply != NULL;

	free(reply);
	return has_reply;
}

bool x11_has_extension(struct x11 *x11, xcb_extension_t *extension)
{
	const xcb_query_extension_reply_t *data = xcb_get_extension_data(x11->xcb, extension);

	return data && data->present;
}

xcb_atom_t x11_atom(struct x11 *x11, const char *name)
{
	xcb_intern_atom_reply_t *reply =
		x11_reply(x11, xcb_intern_atom(x11->xcb, false, strlen(name), name).sequence);
	xcb_atom_t atom = reply ? reply->atom : XCB_NONE;

	free(reply);
	return atom;
}

static xcb_get_property_reply_t *get_property(struct x11 *x11, xcb_window_t window,
					      xcb_atom_t property, int format)
{
	xcb_get_property_cookie_t cookie = xcb_get_property(x11->xcb, false, window, property,
							    XCB_ATOM_ANY, 0, PROPERTY_WORD_LIMIT);
	xcb_get_property_reply_t *reply = x11_reply(x11, cookie.sequence);

	if (reply && reply->format == format && reply->value_len > 0)
		return reply;
	free(reply);
	return NULL;
}

char *x11_text_property(struct x11 *x11, xcb_window_t window, xcb_atom_t property)
{
	xcb_get_property_reply_t *reply = get_property(x11, window, property, 8);
	char *text = reply ? strndup(xcb_get_property_value(reply), reply->value_len) : NULL;

	free(reply);
	return text;
}

int64_t x11_number_property(struct x11 *x11, xcb_window_t window, const char *name)
{
	xcb_get_property_reply_t *reply = get_property(x11, window, x11_atom(x11, name), 32);
	int64_t number = reply ? (int64_t) * (uint32_t *)xcb_get_property_value(reply) : -1;

	free(reply);
	return number;
}

void x11_select_events(struct x11 *x11, xcb_window_t window, uint32_t mask)
{
	xcb_change_window_attributes(x11->xcb, window, XCB_CW_EVENT_MASK, &mask);
}
