/* Readings and frames as the named series that viewers plot. */
#ifndef EXPORT_COUNTER_H
#define EXPORT_COUNTER_H

#include "common/event.h"

struct counter {
	int64_t time_ns;
	int32_t pid;                /* 0 for a GPU's or the machine's */
	const char *quantity;       /* ends in its unit */
	char where[2 * LABEL_SIZE]; /* clean: the device and engine, or "" */
	double value;
};

/* False if the event is no reading. */
bool counter_of_event(struct counter *counter, const struct event *event);

#endif
