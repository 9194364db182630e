/* Keeps and writes ordered records: the flight recorder, and recordings as perf.data. */
#ifndef FLIGHT_RECORDER_H
#define FLIGHT_RECORDER_H

#include "common/perf_writer.h"

/* Holds the newest records that fit both limits. Their formats must outlive it. */
struct recorder;

struct recorder *recorder_create(int64_t window_ns, int64_t budget_bytes);
void recorder_destroy(struct recorder *recorder);
void recorder_put(struct recorder *recorder, const struct record *record);

/*
 * Gives the window as a run of its own: every RECORD_ENABLED, then the session, names, GPUs and
 * notes that still hold, stamped with the window's start, then the records.
 */
void recorder_play(struct recorder *recorder, const struct record_sink *sink);

/* Whether every format has the text that a recording needs. */
bool recorder_is_writable(const struct recorder *recorder);

/* Writes a run whose RECORD_ENABLED all come first. The header goes out with the next record. */
struct recording;

struct recording *recording_create(struct byte_sink bytes);
struct record_sink recording_sink(struct recording *recording);

/* Writes the mark of a whole recording, and frees it. */
void recording_close(struct recording *recording);

#endif
