/* The latest GPU waits, kept so that a sleep on a frame's path can be matched with its wait. */
#ifndef ACCOUNT_ENDED_WAITS_H
#define ACCOUNT_ENDED_WAITS_H

#include "../clients.h"

struct ended_wait {
	int32_t tid;
	bool is_for_display;
	int64_t start_ns, end_ns;
	struct client_ref behind; /* most to blame; zeroed for nobody */
};

enum { ENDED_WAIT_LIMIT = 1024 };

/* Zeroed is empty. */
struct ended_waits {
	struct ended_wait items[ENDED_WAIT_LIMIT]; /* a ring */
	size_t count;
};

/* In order of their ends. Those too short to matter to a frame are left out. */
void ended_waits_add(struct ended_waits *waits, const struct ended_wait *wait);

/* The thread's wait that holds the middle of this span, or NULL. */
const struct ended_wait *ended_waits_find(const struct ended_waits *waits, int32_t tid,
					  int64_t start_ns, int64_t end_ns);

#endif
