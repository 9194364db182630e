/* The game's frames and who has the focus, from the X server and from calls seen in the kernel. */
#ifndef FRAMES_H
#define FRAMES_H

#include "common/event.h"
#include "common/record.h"

struct frames;

/*
 * Follows the program in the foreground, and `chosen_pid` and its descendants unless that is 0.
 * It cannot fail: a note says why there are no frames.
 */
struct frames *frames_open(int32_t chosen_pid, const char *procfs);
void frames_close(struct frames *frames);

/* From now on, calls `meet` as soon as a process has a window, which is before its frames are put.
 */
void frames_tell_of_games(struct frames *frames, void (*meet)(void *context, int32_t pid),
			  void *context);

/* By which the kernel tells a present among X requests; 0 where there is none. */
uint8_t frames_present_opcode(const struct frames *frames);

/* Why no calls come from the kernel, as a sentence, or NULL once they do. */
void frames_set_call_obstacle(struct frames *frames, const char *obstacle);

/* Wants every record from the capture program. Returns whether it was a present, and is used up. */
bool frames_take_record(struct frames *frames, const struct record *record);

/* Readable when windows have changed, never for a frame; or -1. Then follow them at once. */
int frames_fd(const struct frames *frames);
void frames_follow_windows(struct frames *frames);

/*
 * Puts the frames that ended by `time_ns`, each at its own time, and changes of focus and notes at
 * `time_ns`. Call it at each horizon. It waits for the X server seldom, and briefly.
 */
void frames_collect(struct frames *frames, int64_t time_ns, const struct record_sink *sink);

/* What can be seen on this desktop. */
struct frame_outlook {
	bool is_available[FRAME_SOURCE_COUNT];
	bool has_wayland;
	struct error x_obstacle, call_obstacle; /* "" for none */
};

struct frame_outlook frames_outlook(const struct frames *frames);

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
