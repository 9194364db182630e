/* Frame times and focus from X Present events, on a connection of their own. */
#ifndef FRAMES_H
#define FRAMES_H

#include "common/record.h"

struct frames;

/*
 * Watches the focused window, and those of `chosen_pid` and its descendants unless that is 0.
 * NULL where there is no X server.
 */
struct frames *frames_open(int32_t chosen_pid, const char *procfs, struct error *error);
void frames_close(struct frames *frames);

/*
 * Puts the frames since the last call, each at its own time, and changes of focus and notes at
 * `time_ns`. Call it once a refresh, so that a game's frames never wake us. It waits for the
 * server only when windows have changed, and briefly. It falls silent, after a note, if that goes
 * away.
 */
void frames_collect(struct frames *frames, int64_t time_ns, const struct record_sink *sink);

#endif
