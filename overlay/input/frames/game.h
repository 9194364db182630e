/*
 * Turns one process's presents into frames. Several sources may see one frame, and a process may
 * present several surfaces, so only one stream leads: one surface, as one source sees it. The
 * time between two of its presents is a frame unless it was a pause.
 */
#ifndef FRAMES_GAME_H
#define FRAMES_GAME_H

#include "common/record.h"
#include "present.h"
#include "program.h"

enum { STREAM_LIMIT = 16 };

/* What the X server says of a surface. Zeroed for one that it does not know. */
struct surface {
	int64_t area;
	int64_t focused_ns;    /* when it last lay within the focused window */
	struct period hidden;  /* unmapped */
	struct period covered; /* wholly, with no compositor to keep its pixels: it has no damage */
};

struct stream {
	enum frame_source source;
	uint32_t surface_id;
	struct surface surface;
	int64_t first_ns, last_ns;
	int64_t presents;   /* 0 in a free slot */
	int64_t in_a_row;   /* the latest presents that came at a game's pace */
	int64_t pace_ns;    /* about the time between those */
	int64_t unanswered; /* presents since the leader's last */
	int64_t counted_ns; /* the leader's `last_ns` that `unanswered` counts from */
};

struct game {
	/* games.c keeps these. */
	int32_t pid;
	int64_t met_ns;
	enum program_kind kind;
	bool is_chosen; /* its frames count in the background too, while it keeps its pace */
	bool is_listed; /* the last survey has some window of it, however small */
	bool has_window, has_viewable_window, has_focused_window;
	bool is_placed; /* `background` has been set */
	struct period background;
	int64_t neighbour_woke_ns; /* when another program began to present, near a present of this
				    */

	struct stream streams[STREAM_LIMIT], *leader;
	int32_t tid;
	int64_t last_present_ns; /* of any stream */
	int64_t last_frame_ns;   /* the end of the last that was put; 0 for none */
	int64_t start_ns;        /* of the first frame that is not put yet */
	int64_t usual_ns, foreground_usual_ns;
	struct presents held; /* the ends of the frames that are not put yet */
};

struct frame_sink {
	const struct record_sink *records;
	int64_t earliest_ns; /* a frame from before then keeps its length but is put at that time */
	struct period loss;  /* in which calls may be missing */
};

/* In the order of their stamps. */
void game_put(struct game *game, const struct present *present, struct surface surface,
	      const struct frame_sink *sink);

/* Puts the frames that were held back to be spaced together. */
void game_flush(struct game *game, const struct frame_sink *sink);

/* Once all of its presents have been put. */
void game_forget_window(struct game *game, uint32_t window, const struct frame_sink *sink);

/* Whether a present at `end_ns` would end a frame, given the leader's surface as it is now. */
bool game_is_in_frame(const struct game *game, struct surface surface, int64_t end_ns,
		      const struct frame_sink *sink);

/* Whether it has been presenting at a game's pace until about `now_ns`. */
bool game_is_steady(const struct game *game, int64_t now_ns);

void game_finish(struct game *game);

#endif
