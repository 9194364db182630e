/* Counts each request once, and follows it from submission to its finish. */
#ifndef ACCOUNT_REQUESTS_H
#define ACCOUNT_REQUESTS_H

#include "engines.h"
#include "long_requests.h"
#include "readings.h"

struct requests {
	const struct clock *clock;
	const struct tasks *tasks;
	struct clients *clients;
	const struct readings *readings;
	const struct account_observer *observer;
	struct task_slot slot;

	struct engines engines;
	struct long_requests longest;
	struct pool pool;
	struct map by_key;
	struct list in_flight, done; /* oldest first */
	size_t in_flight_count, done_count;
	uint64_t last_id;
	bool are_measured, has_finishes;
	int64_t dropped; /* at the limit */
};

void requests_init(struct requests *requests, struct tasks *tasks, struct clients *clients,
		   const struct readings *readings, const struct account_observer *observer);
void requests_finish(struct requests *requests);

void requests_submit(struct requests *requests, struct thread *thread, const struct event *event);

/* Takes the later events of a request's life. */
void requests_put(struct requests *requests, const struct event *event);

/* After a loss, those in flight may never be seen to finish. It lasts until `until_ns`. */
void requests_abandon_all(struct requests *requests, int64_t until_ns);

/* Gives the observer every request that is still known. */
void requests_flush(struct requests *requests);

/* Each is NULL if the request is unknown or forgotten. */
const struct request *requests_find(const struct requests *requests, uint64_t key);
const struct request *requests_last_signalled(const struct requests *requests,
					      struct process *process);

/* The process's request whose fence was the last to signal within this span, or NULL. */
const struct request *requests_signalled_within(const struct requests *requests,
						const struct process *process, int64_t from_ns,
						int64_t to_ns);

/* A process's unfinished GPU work, on engines whose finishes show when they happen. */
struct outstanding {
	bool is_followed; /* it has had such work */
	size_t count;
	int64_t ns; /* for which it has had any, until now */
};

struct outstanding requests_outstanding(const struct requests *requests, struct process *process);

struct request_span request_span_of(const struct requests *requests, const struct request *request);

#endif
