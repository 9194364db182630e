/* Keeps the last seconds of ordered records in memory, so that they can be saved afterwards. */
#ifndef FLIGHT_RECORDER_H
#define FLIGHT_RECORDER_H

#include "common/event.h"
#include "common/record.h"

/* Holds the newest records that fit both limits. Their formats must outlive it. */
struct flight_recorder;

struct flight_recorder *flight_recorder_create(int64_t window_ns, int64_t budget_bytes);
void flight_recorder_destroy(struct flight_recorder *recorder);
void flight_recorder_put(struct flight_recorder *recorder, const struct record *record);

/*
 * Takes an EVENT_ONGOING_WAIT: that wait was still going on at the event's time. The recorder
 * pairs no waits itself, so say this of every long one, as often as it is known.
 */
void flight_recorder_keep_wait(struct flight_recorder *recorder, const struct event *ongoing);

/*
 * Gives the window as a run of its own. First comes every RECORD_ENABLED. Then, stamped with the
 * window's start, come the facts and the waits that hold at that time, and a note if the budget has
 * cut the window short. Then come the records.
 */
void flight_recorder_play(struct flight_recorder *recorder, const struct record_sink *sink);

/* These two begin a run that starts with the next record: every RECORD_ENABLED, then the facts. */
void flight_recorder_play_formats(const struct flight_recorder *recorder,
				  const struct record_sink *sink);
void flight_recorder_play_facts(const struct flight_recorder *recorder,
				const struct record_sink *sink);

/* Whether every format has the text that a recording needs. */
bool flight_recorder_is_writable(const struct flight_recorder *recorder);

#endif
