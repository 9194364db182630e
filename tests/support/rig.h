/*
 * The pipeline from ordering to accounting, fed with tracepoint hits that are built from the format
 * files in tests/data/formats. In text form libtraceevent prints each hit, as trace-cmd would.
 */
#ifndef TESTS_RIG_H
#define TESTS_RIG_H

#include "analysis/account.h"
#include "common/record.h"

#define RIG_START_NS (100 * NS_PER_S)

enum rig_form { RIG_BINARY, RIG_TEXT, RIG_FORM_COUNT };

struct rig_task {
	int32_t pid, tid;
};

struct rig;

/*
 * Records the tracepoints named in `events`, with blanks between them. Their formats are those of
 * `kernel`, such as "4.14", or else of 6.12. `options` may be NULL.
 */
struct rig *rig_create(const char *kernel, const char *events, enum rig_form form,
		       const struct account_options *options);
void rig_destroy(struct rig *rig);

/*
 * Does nothing unless `event` is being recorded. `fields` is "name=value ...", and those that the
 * format lacks are left out. An array's values have commas between them, and "+" stands for a blank
 * in a string. Times count from RIG_START_NS, and may come in any order.
 */
void rig_fire(struct rig *rig, int64_t time_ns, struct rig_task task, const char *event,
	      const char *fields, ...) PRINTF_LIKE(5);

void rig_put_own(struct rig *rig, int64_t time_ns, struct event event);
void rig_name(struct rig *rig, struct rig_task task, const char *name);

/* Accounts for everything so far. The rig owns the snapshot, until the next call. */
const struct snapshot *rig_total(struct rig *rig);

/* Calls `visit` with each format in that kernel's file, which it must destroy. */
void rig_visit_formats(const char *kernel, void (*visit)(void *, struct record_format *),
		       void *context);

/* These fail the test where there is none. */
const struct client_figures *client_with_pid(const struct snapshot *snapshot, int32_t pid);
const struct engine_figures *engine_called(const struct snapshot *snapshot, const char *device,
					   const char *name);

void assert_no_warning(const struct snapshot *snapshot);

#endif
