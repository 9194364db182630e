/* Answers the overlay's queries for paths, and keeps the records of a freeze while it lasts. */
#ifndef CAPTURE_PATH_FINDER_H
#define CAPTURE_PATH_FINDER_H

#include "critical_path.h"

struct path_finder {
	const struct sched_rings *rings;
	struct timelines of_frame, of_freeze;
	struct path_query freeze; /* the latest query of it; its pid is 0 where there is none */
};

/* `record_limit` bounds the memory of a long frame. */
void path_finder_init(struct path_finder *finder, const struct sched_rings *rings,
		      size_t record_limit);
void path_finder_finish(struct path_finder *finder);

/* The query's frame must have a length, and begin after time 0. */
void path_finder_answer(struct path_finder *finder, const struct path_query *query, int64_t now_ns,
			struct path_reply *reply);

#endif
