/* What the overlay writes besides the panel: --json as it goes, --summary and --screenshot at exit.
 */
#ifndef APP_RESULTS_H
#define APP_RESULTS_H

#include "async_writer.h"
#include "common/whole_file.h"
#include "screen.h"

struct results {
	const struct options *options;
	struct whole_file summary, screenshot; /* open early only if they are pipes or devices */
	struct async_writer *lines;            /* NULL without --json */
	int64_t dropped_lines;
};

/* Fails now for a file that could not be written later. Call it after signals_open(). */
bool results_open(struct results *results, const struct options *options, struct error *error);

/* Writes the interval as a JSON line. Unless it `must_keep` it, a reader far behind loses it. */
void results_put_interval(struct results *results, const struct snapshot *interval, bool must_keep);

/* These print their own errors, and return whether all went well. What nobody asked for does. */
bool results_write_summary(struct results *results, const struct snapshot *total);
bool results_write_screenshot(struct results *results, struct screen *screen);
bool results_close(struct results *results, int signal_fd, int64_t timeout_ns);

#endif
