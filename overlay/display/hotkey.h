/* Hotkeys as the panel names them. */
#ifndef DISPLAY_HOTKEY_H
#define DISPLAY_HOTKEY_H

#include "display/display.h"

enum { HINTS_SIZE = 256 };

/* For displays where no key is sure to reach us. */
#define CTL_HINTS "gpu-overlay ctl layout · toggle · breakdown · screenshot · record"

/* Whether `keysym`, from a keyboard's map, is the key that a hotkey holds as `wanted`. */
bool hotkey_key_matches(uint32_t wanted, uint32_t keysym);

/* "Right Shift + F6 hide · F7 clients · F8 save", or "" if none has keys. */
void hotkey_write_hints(char hints[HINTS_SIZE], const struct hotkey hotkeys[HOTKEY_COUNT]);

#endif
