/* Keeps the last seconds of ordered records in memory, so that they can be saved afterwards. */
#ifndef FLIGHT_RECORDER_H
#define FLIGHT_RECORDER_H

#include "common/record.h"

/* Holds the newest records that fit both limits. Their formats must outlive it. */
struct flight_recorder;

struct flight_recorder *flight_recorder_create(int64_t window_ns, int64_t budget_bytes);
void flight_recorder_destroy(struct flight_recorder *recorder);
void flight_recorder_put(struct flight_recorder *recorder, const struct record *record);

/*
 * Gives the window as a run of its own: every RECORD_ENABLED, then the session, names, GPUs and
 * notes that still hold, stamped with the window's start, then the records. A note says so if the
 * budget has cut the window short.
 */
void flight_recorder_play(struct flight_recorder *recorder, const struct record_sink *sink);

/* Whether every format has the text that a recording needs. */
bool flight_recorder_is_writable(const struct flight_recorder *recorder);

#endif
