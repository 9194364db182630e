/* The recording that the overlay makes while it runs: for -o, and from one key press to the next.
 */
#ifndef SAVE_LIVE_RECORDING_H
#define SAVE_LIVE_RECORDING_H

#include "../live/feed.h"
#include "../live/screen.h"
#include "recording_file.h"
#include "stream/flight_recorder.h"

enum { RECORDING_REQUEST_LIMIT = 8 };

struct live_recording {
	const struct options *options;
	struct feed *feed;
	struct screen *screen;
	struct flight_recorder *recorder; /* it knows the names and notes that a start needs */
	struct recording_file file;
	int answer_fds[RECORDING_REQUEST_LIMIT]; /* of each request that waits for the feed */
	size_t request_count;
	bool is_dropping;             /* while the file does not keep up */
	struct record loss;           /* what has been dropped so far */
	bool is_for_flag, has_failed; /* only the recording of -o decides the exit status */
};

/* Starts the recording of -o, if there is one. False, after saying why, if that fails. */
bool live_recording_init(struct live_recording *recording, const struct options *options,
			 struct feed *feed, struct screen *screen,
			 struct flight_recorder *recorder);
void live_recording_finish(struct live_recording *recording);

/* Starts or stops once the feed has caught up. It takes over `answer_fd`, which may be -1. */
void live_recording_toggle(struct live_recording *recording, int answer_fd);

void live_recording_put(struct live_recording *recording, const struct record *record);

/* Call before each poll. Returns whether a recording has started or stopped. */
bool live_recording_update(struct live_recording *recording);

#endif
