#include "input/x11.h"

#include <stdlib.h>
#include <string.h>

static bool is_visible(struct x11 *x11, xcb_window_t window)
{
	xcb_get_window_attributes_reply_t *attributes =
		x11_reply(x11, xcb_get_window_attributes(x11->xcb, window).sequence);
	bool result = attributes && attributes->map_state == XCB_MAP_STATE_VIEWABLE &&
		      attributes->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT;

	free(attributes);
	return result;
}

static bool is_panel(struct x11 *x11, xcb_window_t window)
{
	char *class = x11_text_property(x11, window, XCB_ATOM_WM_CLASS);
	bool result = class && strcmp(class, X11_PANEL_CLASS) == 0;

	free(class);
	return result;
}

static xcb_window_t topmost_window(struct x11 *x11)
{
	xcb_query_tree_reply_t *tree =
		x11_reply(x11, xcb_query_tree(x11->xcb, x11->screen->root).sequence);
	xcb_window_t found = XCB_NONE;

	for (int i = tree ? tree->children_len : 0; !found && !x11->is_late && i-- > 0;) {
		xcb_window_t window = xcb_query_tree_children(tree)[i];

		if (is_visible(x11, window) && !is_panel(x11, window))
			found = window;
	}
	free(tree);
	return found;
}

xcb_window_t x11_focused_window(struct x11 *x11, bool *is_guess)
{
	xcb_get_input_focus_reply_t *reply = x11_reply(x11, xcb_get_input_focus(x11->xcb).sequence);
	xcb_window_t window = reply ? reply->focus : XCB_NONE;

	free(reply);
	*is_guess = window == XCB_INPUT_FOCUS_POINTER_ROOT || window == x11->screen->root;
	return *is_guess ? topmost_window(x11) : window;
}
