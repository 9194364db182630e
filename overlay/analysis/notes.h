/* The notes that sources have sent, the latest of each topic. */
#ifndef ACCOUNT_NOTES_H
#define ACCOUNT_NOTES_H

#include "analysis/snapshot.h"

/* Zeroed is empty. */
struct notes {
	struct note *items;
	size_t count, capacity;
};

void notes_put(struct notes *notes, const struct event *event);
void notes_finish(struct notes *notes);

#endif
