/* The sources of frames, in one table. */
#ifndef FRAME_SOURCE_H
#define FRAME_SOURCE_H

#include "common/event.h"

/* The topic of the note that says why the game has no frames. Its `brief` suits the panel. */
#define NOTE_NO_FRAMES "frames"
/* The topic of the note that says that only some frames were logged. */
#define NOTE_SAMPLED_FRAMES "sampled frames"

struct frame_source_facts {
	const char *key;  /* in JSON and CSV */
	const char *name; /* for people */
	int rank;         /* of two that see a game, the higher is used */
};

/* One that a later release recorded is "unknown". */
const struct frame_source_facts *frame_source_of(uint32_t source);

#endif
