/* Pairs the two ends of each wait, and keeps the time for which each client was blocked. */
#ifndef ACCOUNT_WAITS_H
#define ACCOUNT_WAITS_H

#include "wait_purpose.h"

struct open_wait {
	struct list client_link; /* in the client's `open_waits`; on no list when none is open */
	struct list link;        /* in `charged` or `uncharged` */
	struct thread *thread;
	struct client *client;
	struct thread_row *row;
	int64_t start_ns;
	int64_t seen_at_ns; /* later than the start only for a late event */
	uint64_t key;
	enum wait_layer layer;
	uint32_t inner_layers;
	enum wait_form form;
	enum wait_purpose purpose; /* a guess until it ends */
	/* Its process's unfinished GPU work: the running total at its start, and within it. */
	int64_t outstanding_before_ns, outstanding_ns;
	bool last_unsure_was_for_gpu; /* kept from the thread's earlier waits */
	bool is_helper, is_charged;
	bool is_dropped; /* at the limit: it counts as discarded already, and its end is to come */
};

/* Gets each wait for the GPU or the display that was seen whole, and each poll. */
struct wait_sink {
	void (*put)(void *context, const struct open_wait *wait, int64_t duration_ns, bool is_poll);
	void *context;
};

struct waits {
	const struct clock *clock;
	struct tasks *tasks;
	struct clients *clients;
	const struct requests *requests;
	struct wait_sink sink;
	struct task_slot slot;

	uint32_t enabled;               /* enum enabled_flag: the layers whose waits are recorded */
	struct list charged, uncharged; /* oldest first */
	size_t open_count;
	size_t forgotten_count; /* dropped waits whose threads are no longer known */
	int64_t gap_until_ns;
	int64_t dropped;
	int64_t *scratch;
	size_t scratch_capacity;
};

void waits_init(struct waits *waits, struct tasks *tasks, const struct requests *requests,
		struct wait_sink sink);
void waits_finish(struct waits *waits);

void waits_begin(struct waits *waits, const struct event *event);
bool waits_end(struct waits *waits, const struct event *event); /* false if it was no wait's */

/* Opens the wait of an EVENT_ONGOING_WAIT. It has its true length, and blocks from now on. */
void waits_resume(struct waits *waits, const struct event *event);

/* Before a snapshot: corrects the guess at what each long open wait is for. */
void waits_review_open(struct waits *waits);

/* The thread has moved on, so the end of its wait was missed. */
void waits_discard_open(struct waits *waits, struct thread *thread);
void waits_note_gap(struct waits *waits, int64_t until_ns);

/* It was open, or began, while events were being lost. */
static inline bool wait_spans_loss(const struct waits *waits, const struct open_wait *wait)
{
	return wait->seen_at_ns < waits->gap_until_ns;
}

int64_t waits_blocked_ns(const struct waits *waits, const struct client *client, size_t window,
			 bool direct_only);
int64_t waits_display_ns(const struct waits *waits, const struct client *client, size_t window);

#endif
