/* The critical path of a frame, from the threads' timelines. It keeps nothing between frames. */
#ifndef CAPTURE_CRITICAL_PATH_H
#define CAPTURE_CRITICAL_PATH_H

#include "common/capture_path.h"
#include "timelines.h"

/* The slices sum to the frame. `tid` presents it. The work is linear in the records on the path. */
void critical_path_find(const struct timelines *timelines, const struct path_query *query,
			int32_t tid, struct path_reply *reply);

#endif
