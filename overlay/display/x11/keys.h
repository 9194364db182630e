/*
 * Hotkeys from XInput's raw events, which come even while a game holds a keyboard grab and leave
 * the game its keys. Every keystroke arrives; those of no hotkey are dropped unremembered.
 */
#ifndef DISPLAY_X11_KEYS_H
#define DISPLAY_X11_KEYS_H

#include "../hotkey.h"

struct keys;

/* On a connection of its own to $DISPLAY. NULL where there are no hotkeys or no XInput 2.2. */
struct keys *keys_open(const struct hotkey hotkeys[HOTKEY_COUNT]);
void keys_close(struct keys *keys);

/* Readable when keys_take() has work. Never after the server has gone. */
void keys_add_to_epoll(const struct keys *keys, int epoll_fd);

/* Names the hotkeys that this keyboard has. NULL if it has none. */
const char *keys_hints(const struct keys *keys);

/* The bits `1 << action` of the hotkeys pressed since the last call. Each of these takes NULL. */
uint32_t keys_take(struct keys *keys);

#endif
