/* Every frame of a recording and the readings beside them, for what needs more than totals. */
#ifndef FRAME_LOG_H
#define FRAME_LOG_H

#include "analysis/account.h"

struct logged_frame {
	int64_t end_ns, duration_ns;
	int32_t tid;    /* that presented it, or ID_UNKNOWN */
	uint8_t source; /* enum frame_source */
	bool is_hitch;
	uint8_t cause; /* enum cause, of a hitch */
};

/* Of a whole GPU or of the machine. */
struct logged_reading {
	int64_t time_ns, value;
	enum gauge_kind kind;
	char device[LABEL_SIZE];
};

/* One process's frames, oldest first. It points into the log and the totals that it came from. */
struct game_run {
	const struct snapshot *total;
	const struct client_figures *game;
	const struct logged_frame *frames;
	size_t frame_count;
	int64_t rounding_ns; /* the coarsest step in which its frames were stamped */
	bool is_sampled;     /* only some of its frames were logged */

	const struct gpu_figures *gpu; /* the game's, or NULL */
	const struct logged_reading *readings;
	size_t reading_count;
};

struct frame_log;

struct frame_log *frame_log_create(void);
void frame_log_destroy(struct frame_log *log);
struct account_observer frame_log_observer(struct frame_log *log);

/* `frame_count` is 0 for a client that has no frames. */
struct game_run frame_log_run_of(const struct frame_log *log, const struct snapshot *total,
				 const struct client_figures *client);

/* The process with most frames; a chosen one before any other. Fails if there are no frames. */
bool frame_log_find_game(const struct frame_log *log, const struct snapshot *total,
			 const char *path, struct game_run *run, struct error *error);

/* Whether the reading is of the machine or of the game's GPU. */
bool game_run_has_reading(const struct game_run *run, const struct logged_reading *reading);

#endif
