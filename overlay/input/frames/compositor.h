#ifndef FRAMES_COMPOSITOR_H
#define FRAMES_COMPOSITOR_H

#include "common/base.h"

/* Whether there is a Wayland compositor. `pid` is 0 if it is in another pid namespace. */
bool compositor_find(int32_t *pid);

#endif
