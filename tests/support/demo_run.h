/* The demo scene, played through the real decoder and account as fast as they go. */
#ifndef TESTS_DEMO_RUN_H
#define TESTS_DEMO_RUN_H

#include "analysis/account.h"
#include "input/source.h"
#include "stream/decode.h"

struct demo_run {
	struct source *source;
	struct decoder *decoder;
	struct account *account;
	int64_t now_ns;
};

struct demo_run demo_run_start(struct account_observer observer);
void demo_run_finish(struct demo_run *run);

/* Plays one more interval, and returns its snapshot. */
struct snapshot *demo_run_interval(struct demo_run *run, int64_t duration_ns);

/* The half second that ends this long after the start. */
struct snapshot *demo_snapshot_at(int64_t ms);

#endif
