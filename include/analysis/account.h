/* Pairs waits, follows requests and keeps the statistics. It does no I/O and reads no clock. */
#ifndef ACCOUNT_H
#define ACCOUNT_H

#include "analysis/snapshot.h"

enum grouping { GROUP_BY_PROCESS, GROUP_BY_NAME, GROUP_BY_THREAD };

/* Times that were not seen are NOT_MEASURED. */
struct request_span {
	uint64_t id;  /* unique in the run */
	uint64_t key; /* see request_key() */
	struct client_label client;
	int32_t tid;
	uint32_t engine_index;
	char device[LABEL_SIZE], engine[LABEL_SIZE];
	int64_t submit_ns;
	int64_t dispatch_ns; /* when it was handed to the engine, perhaps behind others */
	int64_t start_ns;    /* when it first had the engine to itself */
	int64_t finish_ns;
	int64_t end_ns; /* its finish, or the end of the input if it was surely still in flight */
};

struct wait_span {
	struct client_label client;
	int32_t tid;
	const char *thread_name;
	bool is_helper, is_stall;
	bool is_for_display; /* and not for the GPU: it is in none of the wait statistics */
	bool is_open;        /* it had not ended when the input did, and is in no statistic */
	int64_t start_ns, duration_ns;
	const struct request_span *awaited; /* NULL where unknown */
	struct blame_list behind;
};

/* What a program wrote to trace_marker. Its texts are clean. */
struct marker {
	int64_t time_ns;
	int32_t pid, tid;
	const char *process_name, *thread_name, *text;
};

/* For timelines. Each callback is optional, and its argument is valid only during the call. */
struct account_observer {
	void *context;
	/* Each wait but polls, when it ends; and open ones for the GPU at the flush. */
	void (*wait)(void *context, const struct wait_span *wait);
	/* Each submitted request, once, when it is no longer followed: not in order of time. */
	void (*request)(void *context, const struct request_span *request);
	/* Every event, after accounting took it: vblanks, gauges, frames and losses among them. */
	void (*event)(void *context, const struct event *event);
	/* Each frame, when it ends. */
	void (*frame)(void *context, const struct frame_span *frame);
	void (*marker)(void *context, const struct marker *marker);
};

struct account_options {
	enum grouping grouping;
	int64_t stall_ns;
	bool keeps_intervals; /* needed for account_take_interval(), and costs time */
	int32_t headline_pid; /* 0 to choose by focus and blocked time */
	int32_t only_pid;     /* snapshots and the observer leave other clients out; 0 for all */
	/* The totals cover only this part, counted from the start of the run; `to_ns` 0 for all. */
	int64_t from_ns, to_ns;
	struct account_observer observer;
};

struct account;

struct account *account_create(const struct account_options *options);
void account_destroy(struct account *account);

/* Events come in order of time. One that does not is counted as late, and still used. */
void account_put(struct account *account, const struct event *event);

/* Ends the current interval at `end_ns`, or at the newest event if later, and begins the next. */
struct snapshot *account_take_interval(struct account *account, int64_t end_ns);

/* The run so far, up to the newest event or interval end. Accounting can go on afterwards. */
struct snapshot *account_take_total(struct account *account);

/* At the end of the input: gives the observer the requests and waits that are still open. */
void account_flush(struct account *account);

#endif
