/* Tells the accounting a story in events. Times are microseconds from the start of the run. */
#ifndef TESTS_STORY_H
#define TESTS_STORY_H

#include "analysis/account.h"

#define STORY_START_NS (100 * NS_PER_S)
#define US(count) ((int64_t)(count)*NS_PER_US)
#define MS(count) ((int64_t)(count)*NS_PER_MS)

struct task {
	int32_t pid, tid;
};

extern const struct engine_identity story_engine;

/* Starts at time 0 with every sort of event enabled, and stalls from 8 ms unless given. */
struct account *story_begin(struct account_options options);

void story_put(struct account *account, int64_t at_us, struct task task, struct event event);
void story_name(struct account *account, int64_t at_us, struct task task, const char *name);
void story_request(struct account *account, int64_t at_us, struct task task, enum event_kind kind,
		   uint64_t key);
void story_wait_begin(struct account *account, int64_t at_us, struct task task,
		      enum wait_layer layer, uint64_t key);
void story_wait_end(struct account *account, int64_t at_us, struct task task, enum wait_layer layer,
		    uint64_t key);

/* A whole sync object wait. */
void story_wait(struct account *account, int64_t at_us, struct task task, int64_t length_us);

/* These snapshots live until the next of them is taken. */
const struct snapshot *story_interval(struct account *account, int64_t end_us);
const struct snapshot *story_total(struct account *account);
void story_end(struct account *account);

/* The first row of this pid, and the note of this topic; NULL where there is none. */
const struct client_figures *story_client(const struct snapshot *snapshot, int32_t pid);
const struct note *story_note(const struct snapshot *snapshot, const char *topic);

#endif
