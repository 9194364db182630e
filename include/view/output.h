/* Snapshots and timelines as text and files for other programs. Callers check the stream. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "analysis/account.h"

#include <stdio.h>

enum sort_key {
	SORT_HEAVIEST, /* the snapshot's own order */
	SORT_REQUESTS,
	SORT_WAITS,
	SORT_TOTAL,
	SORT_BLOCKED,
	SORT_MEAN,
	SORT_MIN,
	SORT_MAX,
	SORT_P50,
	SORT_P99,
	SORT_NAME,
	SORT_PID,
};

/* One object on one line. */
void output_json(FILE *out, const struct snapshot *snapshot, enum sort_key sort);

/* Clients and their threads, wait lengths, stalls, engines, gauges and notes. */
void output_table(FILE *out, const struct snapshot *snapshot, enum sort_key sort);

/* A few lines, for the end of `run`. */
void output_summary(FILE *out, const struct snapshot *snapshot);

void output_csv(FILE *out, const struct snapshot *snapshot, enum sort_key sort);

/* A bug report, ready to paste. `attachments` are the names of the files saved beside it. */
void output_markdown(FILE *out, const struct snapshot *snapshot, const char *const *attachments,
		     size_t attachment_count);

#endif
