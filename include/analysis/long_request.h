/* The requests of a whole run that ran longest, and those that were queued longest. */
#ifndef LONG_REQUEST_H
#define LONG_REQUEST_H

#include "analysis/client_label.h"

enum { LONG_REQUEST_LIMIT = 10, HOLDER_LIMIT = 4 };

enum request_measure { LONGEST_RUNNING, LONGEST_QUEUED, LONGEST_COUNT };

/* A client whose requests ran on the engine while another was queued for it. */
struct holder {
	struct client_label client; /* zeroed where their submission was not seen */
	int64_t ns;
	int64_t longest_ns; /* the longest unbroken run among them, whole */
};

struct long_request {
	struct client_label client; /* zeroed where its submission was not seen */
	int32_t tid;
	char thread_name[NAME_SIZE], device[LABEL_SIZE], engine[LABEL_SIZE];
	uint64_t key;
	int64_t submit_ns, start_ns, finish_ns;
	int64_t queued_ns, running_ns;
	/* Of `queued_ns`, the time in which the engine ran nothing. NOT_MEASURED if the earliest
	 * holders were already forgotten: their times are then lower bounds. */
	int64_t idle_ns;
	struct holder holders[HOLDER_LIMIT]; /* most time first; its own client may be one */
	size_t holder_count;
};

/* Longest first. */
struct long_request_list {
	struct long_request items[LONG_REQUEST_LIMIT];
	size_t count;
};

#endif
