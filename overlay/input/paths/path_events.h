/* Turns the capture process's answer into events that are fit to be recorded and posted. */
#ifndef INPUT_PATH_EVENTS_H
#define INPUT_PATH_EVENTS_H

#include "libraries.h"
#include "stream/names.h"

/*
 * Addresses become the names of `libraries`, which may be NULL. Another program is named only if it
 * has a leading share of `excess_ns`, by which the frame was too long; 0 names none.
 */
void path_events_put(struct names *names, const struct path_query *query, struct path_reply *reply,
		     const struct libraries *libraries, int64_t excess_ns);

#endif
