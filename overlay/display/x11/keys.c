#include "keys.h"

#include "input/x11.h"

#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <xcb/xinput.h>

#define LONG_HOLD_NS NS_PER_S

enum { KEYCODE_COUNT = 256 };

struct keys {
	struct x11 x11; /* disconnected once the server has gone */
	uint8_t opcode;
	struct hotkey hotkeys[HOTKEY_COUNT];
	uint32_t roles[KEYCODE_COUNT]; /* see role() */
	bool needs_mapping;
	bool is_held[KEYCODE_COUNT];
	int64_t check_ns; /* when to doubt that they are still held; 0 if none is */
	char hints[HINTS_SIZE];
};

_Static_assert(HOTKEY_COUNT *HOTKEY_KEY_LIMIT <= 32, "every role needs a bit");

/* The bit for being the key at `position` of an action's hotkey. */
static uint32_t role(size_t action, size_t position)
{
	return 1U << (action * HOTKEY_KEY_LIMIT + position);
}

static uint32_t roles_of_hotkey(const struct keys *keys, size_t action)
{
	return (role(0, keys->hotkeys[action].count) - 1) * role(action, 0);
}

static uint32_t roles_of_keysym(const struct keys *keys, uint32_t keysym)
{
	uint32_t roles = 0;

	for (size_t action = 0; action < HOTKEY_COUNT; action++) {
		for (size_t i = 0; i < keys->hotkeys[action].count; i++) {
			if (hotkey_key_matches(keys->hotkeys[action].keysyms[i], keysym))
				roles |= role(action, i);
		}
	}
	return roles;
}

static void read_mapping(struct keys *keys)
{
	const xcb_setup_t *setup = xcb_get_setup(keys->x11.xcb);

	if (!setup || !x11_is_ready(&keys->x11))
		return;

	xcb_get_keyboard_mapping_cookie_t cookie = xcb_get_keyboard_mapping(
		keys->x11.xcb, setup->min_keycode, setup->max_keycode - setup->min_keycode + 1);
	xcb_get_keyboard_mapping_reply_t *mapping = x11_reply(&keys->x11, cookie.sequence);

	if (!mapping)
		return;
	memset(keys->roles, 0, sizeof(keys->roles));
	for (int i = 0; i < xcb_get_keyboard_mapping_keysyms_length(mapping); i++)
		keys->roles[(uint8_t)(setup->min_keycode + i / mapping->keysyms_per_keycode)] |=
			roles_of_keysym(keys, xcb_get_keyboard_mapping_keysyms(mapping)[i]);
	keys->needs_mapping = false;
	free(mapping);
}

static void write_hints(struct keys *keys)
{
	struct hotkey possible[HOTKEY_COUNT] = { 0 };
	uint32_t present = 0;

	for (size_t code = 0; code < KEYCODE_COUNT; code++)
		present |= keys->roles[code];
	for (size_t action = 0; action < HOTKEY_COUNT; action++) {
		if (!(roles_of_hotkey(keys, action) & ~present))
			possible[action] = keys->hotkeys[action];
	}
	hotkey_write_hints(keys->hints, possible);
}

static bool select_raw_keys(struct keys *keys)
{
	struct x11 *x11 = &keys->x11;

	if (!x11_has_extension(x11, &xcb_input_id))
		return false;

	/* A client that announces less than 2.1 gets nothing during another's grab. */
	xcb_input_xi_query_version_reply_t *version =
		x11_reply(x11, xcb_input_xi_query_version(x11->xcb, 2, 2).sequence);
	bool is_recent = version && (version->major_version > 2 || version->minor_version >= 2);
	struct {
		xcb_input_event_mask_t head;
		uint32_t mask;
	} selection = { { XCB_INPUT_DEVICE_ALL_MASTER, 1 },
			XCB_INPUT_XI_EVENT_MASK_RAW_KEY_PRESS |
				XCB_INPUT_XI_EVENT_MASK_RAW_KEY_RELEASE };

	free(version);
	if (is_recent)
		xcb_input_xi_select_events(x11->xcb, x11->screen->root, 1, &selection.head);
	keys->opcode = xcb_get_extension_data(x11->xcb, &xcb_input_id)->major_opcode;
	return is_recent;
}

struct keys *keys_open(const struct hotkey hotkeys[HOTKEY_COUNT])
{
	struct keys *keys = allocate(1, sizeof(*keys));
	struct error ignored;
	size_t key_count = 0;

	for (size_t action = 0; action < HOTKEY_COUNT; action++) {
		keys->hotkeys[action] = hotkeys[action];
		key_count += hotkeys[action].count;
	}
	if (!key_count || !x11_connect(&keys->x11, NULL, &ignored) || !select_raw_keys(keys)) {
		keys_close(keys);
		return NULL;
	}
	read_mapping(keys);
	write_hints(keys);
	keys->x11.timeout_ns = X11_SHORT_TIMEOUT_NS;
	return keys;
}

void keys_close(struct keys *keys)
{
	if (keys)
		x11_disconnect(&keys->x11);
	free(keys);
}

void keys_add_to_epoll(const struct keys *keys, int epoll_fd)
{
	if (keys)
		epoll_ctl(epoll_fd, EPOLL_CTL_ADD, xcb_get_file_descriptor(keys->x11.xcb),
			  &(struct epoll_event){ .events = EPOLLIN });
}

const char *keys_hints(const struct keys *keys)
{
	return keys && keys->hints[0] ? keys->hints : NULL;
}

/* Other held keys do no harm, but of Ctrl+F6 and Ctrl+Shift+F6 only the longer fires. */
static uint32_t actions_of_press(const struct keys *keys, uint8_t pressed)
{
	uint32_t actions = 0;
	uint32_t held = 0;
	size_t longest = 1;

	for (size_t code = 0; code < KEYCODE_COUNT; code++)
		held |= keys->is_held[code] ? keys->roles[code] : 0;
	for (size_t action = 0; action < HOTKEY_COUNT; action++) {
		size_t count = keys->hotkeys[action].count;

		if (count < longest || !(keys->roles[pressed] & role(action, count - 1)) ||
		    roles_of_hotkey(keys, action) & ~held)
			continue;
		actions = (count == longest ? actions : 0) | 1U << action;
		longest = count;
	}
	return actions;
}

static uint32_t take_key(struct keys *keys, const xcb_input_raw_key_press_event_t *event)
{
	uint32_t code = event->detail;

	if (keys->needs_mapping)
		read_mapping(keys);
	if (code >= KEYCODE_COUNT)
		return 0;

	bool was_held = keys->is_held[code];

	keys->is_held[code] = event->event_type == XCB_INPUT_RAW_KEY_PRESS && keys->roles[code];
	if (was_held || !keys->is_held[code])
		return 0;
	keys->check_ns = monotonic_ns() + LONG_HOLD_NS;
	return actions_of_press(keys, code);
}

static uint32_t take_events(struct keys *keys)
{
	uint32_t actions = 0;

	for (xcb_generic_event_t *event; (event = xcb_poll_for_event(keys->x11.xcb)); free(event)) {
		if (event->response_type == XCB_MAPPING_NOTIFY)
			keys->needs_mapping = true;
		else if (event->response_type == XCB_GE_GENERIC &&
			 ((xcb_ge_generic_event_t *)event)->extension == keys->opcode)
			actions ^= take_key(keys, (const void *)event);
	}
	return actions;
}

/* Xwayland sends no raw release for a key that is let go after the focus has left it. */
static void forget_released_keys(struct keys *keys)
{
	keys->check_ns = 0;
	if (!memchr(keys->is_held, true, KEYCODE_COUNT))
		return;
	keys->check_ns = monotonic_ns() + LONG_HOLD_NS;
	if (!x11_is_ready(&keys->x11))
		return;

	xcb_query_keymap_reply_t *down =
		x11_reply(&keys->x11, xcb_query_keymap(keys->x11.xcb).sequence);

	for (size_t code = 0; down && code < KEYCODE_COUNT; code++)
		keys->is_held[code] &= down->keys[code / 8] >> code % 8 & 1;
	free(down);
}

uint32_t keys_take(struct keys *keys)
{
	if (!keys || !keys->x11.xcb)
		return 0;

	uint32_t actions = take_events(keys);

	if (keys->check_ns && monotonic_ns() >= keys->check_ns) {
		forget_released_keys(keys);
		actions ^= take_events(keys);
	}
	if (xcb_connection_has_error(keys->x11.xcb))
		x11_disconnect(&keys->x11);
	return actions;
}
