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

struct followed_game {
	int32_t pid;
	int32_t tid; /* that presented last, or ID_UNKNOWN */
	int64_t last_frame_end_ns;
	/* The time since then counts as a frame: a freeze, and no pause in the background. */
	bool is_in_frame;
};

enum { FOLLOWED_GAME_LIMIT = 16, DISPLAY_SERVER_LIMIT = 2 };

/* The games whose frames are put, as of the last frames_collect(). Returns how many. */
size_t frames_list_games(const struct frames *frames,
			 struct followed_game games[FOLLOWED_GAME_LIMIT]);

/* The X server and the Wayland compositor, as far as they are known. Returns how many. */
size_t frames_list_display_servers(const struct frames *frames, int32_t pids[DISPLAY_SERVER_LIMIT]);

#endif
