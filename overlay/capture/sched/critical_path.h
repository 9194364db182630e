/* The critical path of a frame, from the threads' timelines. It keeps nothing between frames. */
#ifndef CAPTURE_CRITICAL_PATH_H
#define CAPTURE_CRITICAL_PATH_H

#include "common/capture_path.h"
#include "timelines.h"

/* Who presented a frame, and when it was out of the game's hands. */
struct presenter {
	int32_t tid;
	int64_t done_ns; /* before the frame's end only where the display server was late */
};

/* The slices sum to the frame. The work is linear in the records on the path. */
void critical_path_find(const struct timelines *timelines, const struct path_query *query,
			struct presenter presenter, struct path_reply *reply);

#endif
