/* A writer of one viewer's timeline format. It streams: nothing grows with the recording. */
#ifndef EXPORT_EXPORTER_H
#define EXPORT_EXPORTER_H

#include "analysis/account.h"
#include "view/counter.h"

#include <stdio.h>

struct exporter;

struct exporter_ops {
	void (*wait)(struct exporter *exporter, const struct wait_span *wait);
	void (*request)(struct exporter *exporter, const struct request_span *request);
	void (*frame)(struct exporter *exporter, const struct frame_span *frame);
	void (*vblank)(struct exporter *exporter, const struct event *vblank);
	void (*loss)(struct exporter *exporter, const struct event *loss);
	void (*marker)(struct exporter *exporter, const struct marker *marker);
	void (*counter)(struct exporter *exporter, const struct counter *counter);
	/* Completes the file. False with errno set if a write failed that the stream cannot show.
	 */
	bool (*finish)(struct exporter *exporter, const struct snapshot *total);
	void (*destroy)(struct exporter *exporter);
};

/* The first member of every exporter. */
struct exporter {
	const struct exporter_ops *ops;
};

/* `out` stays the caller's, and must outlive the exporter. NULL on failure. */
struct exporter *exporter_open_chrome(FILE *out);
struct exporter *exporter_open_sysprof(FILE *out, struct error *error);

#endif
