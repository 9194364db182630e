/* What one window's Damage and Present events say about its frames and their times. */
#ifndef FRAMES_X_STAMPS_H
#define FRAMES_X_STAMPS_H

#include "present.h"

struct box {
	int32_t left, top, right, bottom;
};

/* Zeroed at first. */
struct x_stamps {
	struct box update; /* the bounds of the rectangles of one drawing request so far */
	struct box picture, last_picture; /* of the updates that continue each other downwards */
	bool is_picture_counted;

	int64_t damage_ns; /* of the last update since the last completion; 0 for none */
	int64_t completion_ns, refresh_ns, earliest_ns;
	/* For how many more frames each of these signs holds. */
	int lagging, sharing, skipping;
};

/* Takes a DamageNotify, and returns whether it makes a frame. */
bool x_stamps_put_damage(struct x_stamps *stamps, struct box rectangle, bool has_more,
			 int64_t window_area, int64_t time_ns);

struct completion {
	int64_t time_ns; /* the event's `ust` */
	bool is_skipped;
	struct stamp read; /* it was sent between our last two reads */
};

/* Takes a CompleteNotify, and returns when its frame ended. */
struct stamp x_stamps_put_completion(struct x_stamps *stamps, struct completion completion);

#endif
