/* What a whole wait adds to the statistics: its length, its blame, and perhaps a stall. */
#ifndef ACCOUNT_WAIT_FIGURES_H
#define ACCOUNT_WAIT_FIGURES_H

#include "blame.h"
#include "ended_waits.h"

struct stalls {
	struct stall *items;
	size_t count, capacity;
	size_t shortest; /* its index, once the list is full */
};

struct wait_figures {
	const struct clock *clock;
	const struct waits *waits;
	const struct requests *requests;
	const struct account_observer *observer;
	int64_t stall_ns;
	struct task_slot slot;
	struct stalls stalls[WINDOW_COUNT];
	struct ended_waits ended;
};

void wait_figures_init(struct wait_figures *figures, const struct waits *waits,
		       const struct requests *requests, int64_t stall_ns);
void wait_figures_finish(struct wait_figures *figures);

/* For a wait or poll that ends now. */
void wait_figures_add(struct wait_figures *figures, const struct open_wait *wait,
		      int64_t duration_ns, bool is_poll);

/* Gives the observer the waits that are still open. */
void wait_figures_flush(const struct wait_figures *figures);

void wait_figures_clear_window(struct wait_figures *figures, size_t window);
void wait_figures_fill_client(const struct wait_figures *figures, struct client *client,
			      size_t window, struct client_figures *row);
void wait_figures_fill_stalls(const struct wait_figures *figures, size_t window,
			      struct snapshot *snapshot);

#endif
