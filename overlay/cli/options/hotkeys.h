/* Leaves each hotkey with one action. */
#ifndef OPTIONS_HOTKEYS_H
#define OPTIONS_HOTKEYS_H

#include "options.h"

/* Of two settings with the same keys, the one applied later wins, and a warning says so. */
void hotkeys_settle(struct options *options, const struct settings *applied);

#endif
