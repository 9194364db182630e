/*
 * Turns one process's presentations into frame times. Of several windows only the largest that
 * is presenting counts. Without vertical sync the server stamps each frame with the last refresh,
 * so frames that share a stamp share that refresh, and a pause before it is the first one's:
 *
 *     stamps, ms:   0    16  16    32    48  48  48    144  144
 *     frame times:        8   8    16     5.3 each      88    8
 */
#ifndef FRAMES_CADENCE_H
#define FRAMES_CADENCE_H

#include "common/record.h"

/* Zeroed but for `pid` at first. */
struct cadence {
	int32_t pid;
	uint32_t window; /* the one that counts; 0 for none yet */
	int64_t area;
	int64_t told_ns, stamp_ns; /* the `untold` frames lie between these */
	int64_t untold, carried;   /* the latter are those of them that are stamped `told_ns` */
	int64_t refresh_ns;        /* 0 until there have been two stamps */
	bool has_shared_stamps;
};

struct presentation {
	uint32_t window;
	int64_t area, stamp_ns;
};

/* A frame from before `earliest_ns` keeps its length but is put at that time. */
struct frame_outlet {
	const struct record_sink *sink;
	int64_t earliest_ns;
};

void cadence_put(struct cadence *cadence, struct presentation presentation,
		 struct frame_outlet outlet);

/* Puts the frames that were held back in case more came with their stamp. */
void cadence_flush(struct cadence *cadence, struct frame_outlet outlet);

#endif
