/* Reads bytes as a recording, through every stage that `report` uses. */
#ifndef TESTS_RECORDING_H
#define TESTS_RECORDING_H

#include "analysis/account.h"

/* The totals, or NULL and the error. */
struct snapshot *total_of_recording(const void *bytes, size_t size, struct error *error);
struct snapshot *observe_recording(const void *bytes, size_t size, struct account_observer observer,
				   struct error *error);

/* The note on this topic, or NULL. */
const struct note *note_on(const struct snapshot *snapshot, const char *topic);

#endif
