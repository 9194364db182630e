/* What records that left the flight recorder's window still say about those within it. */
#ifndef RECORDER_FACTS_H
#define RECORDER_FACTS_H

#include "common/record.h"

struct facts;

struct facts *facts_create(void);
void facts_destroy(struct facts *facts);

bool facts_may_be_in(const struct record *record);

/* Takes every such record that leaves the window, in order. */
void facts_learn(struct facts *facts, const struct record *record);

/* The session first, and all stamped `time_ns`. */
void facts_play(const struct facts *facts, int64_t time_ns, const struct record_sink *sink);

#endif
