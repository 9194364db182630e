/* Reads the tracepoints of our own group, by the table that writes them. */
#ifndef DECODE_OWN_H
#define DECODE_OWN_H

#include "driver.h"

struct own_tracepoint {
	struct tracepoint tracepoint;
	struct field_spec fields[FIELD_LIMIT + 1];
	char separators[FIELD_LIMIT][LABEL_SIZE];
};

/* Its index in own_events.h's table, or -1. */
int own_event_find(const char *name);

/* The result points into itself, so it must stay where it is. */
void own_tracepoint_init(struct own_tracepoint *own, int index);

bool own_event_is_of_client(int index);

#endif
