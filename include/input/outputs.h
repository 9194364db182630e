/* The mode of each output, from RandR or else wl_output, on a connection of its own. */
#ifndef OUTPUTS_H
#define OUTPUTS_H

#include "common/record.h"

struct outputs;

/* Never fails: without a display server it has nothing to put. */
struct outputs *outputs_open(void);
void outputs_close(struct outputs *outputs);

/* Once a refresh. Puts an EVENT_OUTPUT for every output, if anything about them has changed. */
void outputs_collect(struct outputs *outputs, int64_t time_ns, bool has_game,
		     const struct record_sink *sink);

#endif
