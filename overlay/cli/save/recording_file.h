/*
 * A recording that is written as it comes, without blocking. The file has no trailer and needs no
 * rename, so one that is killed, or that fills the disk, is good as far as it got.
 */
#ifndef SAVE_RECORDING_FILE_H
#define SAVE_RECORDING_FILE_H

#include "../live/async_writer.h"
#include "stream/recording_writer.h"

enum when_taken {
	WHEN_TAKEN_FAIL,
	WHEN_TAKEN_REPLACE,
	WHEN_TAKEN_NUMBER, /* game.perf.data becomes game-2.perf.data */
};

struct recording_file {
	char *name; /* its path, or "standard output"; NULL while closed */
	int fd;
	struct async_writer *output;
	struct recording_writer *writer;
	struct record_sink to_writer;
	char *batch; /* what has not gone to `output` yet */
	size_t batch_size, batch_capacity;
	int64_t start_ns, end_ns, events, frames, lost_events, bytes;
	bool has_uncounted_loss;
};

/* "-" is standard output. Call it after signals_open(), and do not move `file` afterwards. */
bool recording_file_open(struct recording_file *file, const char *path, enum when_taken when_taken,
			 struct error *error);

/* For a struct record_sink, whose context is the file. */
void recording_file_put(void *context, const struct record *record);

/* Starts writing what has been put. */
void recording_file_flush(struct recording_file *file);

/* "12.0 s, 720 frames, 9,000 GPU events, 0 lost, 1.0 MiB" */
struct error recording_file_describe(const struct recording_file *file);

/* Waits as async_writer_close() does, and returns the same. `outcome` is for the user either way.
 */
int recording_file_close(struct recording_file *file, int signal_fd, int64_t timeout_ns,
			 struct error *outcome);

#endif
