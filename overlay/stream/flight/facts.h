/*
 * Some records stay true long after they were made: the session, names, GPUs and notes. When one
 * leaves the flight recorder's window it is kept here, so that a saved window still has it.
 */
#ifndef FLIGHT_FACTS_H
#define FLIGHT_FACTS_H

#include "common/record.h"

struct facts;

struct facts *facts_create(void);
void facts_destroy(struct facts *facts);

/* A quick test, which most records fail. */
bool facts_may_be_in(const struct record *record);

/* Takes every such record that leaves the window, in order. */
void facts_learn(struct facts *facts, const struct record *record);

/* Gives those that hold at `time_ns`, stamped with that time. The session comes first. */
void facts_play(const struct facts *facts, int64_t time_ns, const struct record_sink *sink);

#endif
