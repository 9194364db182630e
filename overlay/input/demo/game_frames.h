/* The frames of the demo's game, with their critical paths as a recording holds them. */
#ifndef DEMO_GAME_FRAMES_H
#define DEMO_GAME_FRAMES_H

#include "common/record.h"
#include "simulation.h"
#include "stream/hitch_rule.h"

/* Set the first three members, and zero the rest. */
struct game_frames {
	const struct actor *game;
	const struct record_sink *sink;
	int64_t start_ns;

	struct hitch_rule rule;
	int64_t last_end_ns, count;
	size_t incidents;                /* that have begun */
	const struct incident *incident; /* of the frame under way, or NULL */
};

/* What the frame that begins now loses to the next incident, if that is due. */
int64_t game_frames_delay(struct game_frames *frames, int64_t now_ns);

/* A frame ends with the game's wait for the GPU. */
void game_frames_end(struct game_frames *frames, int64_t wait_begin_ns, int64_t end_ns);

#endif
