/* Who holds each engine, now and lately, and how busy that keeps it and its GPU. */
#ifndef ACCOUNT_ENGINES_H
#define ACCOUNT_ENGINES_H

#include "../clients.h"

enum { SPAN_RING_SIZE = 1024 };

struct owner {
	struct client_ref client; /* zeroed where the submission was not seen */
	uint64_t process_id;
};

/* Times that were not seen are NOT_MEASURED. */
struct request {
	uint64_t key, id, dependency;
	struct owner owner;
	struct process *process; /* valid while its id is the owner's */
	int32_t tid;
	uint8_t submit_sources;
	uint8_t entries; /* into the engine, that have had no exit yet */
	bool is_done, has_left, is_observed, is_engine_counted;
	bool is_outstanding; /* in its process's `struct outstanding` */
	bool is_open;        /* in flight when the input ended */
	struct engine *engine;
	int64_t submit_ns, ready_ns, dispatch_ns, start_ns, signal_ns, finish_ns;
	int64_t depend_ns;    /* when `dependency` was named */
	int64_t unblocked_ns; /* when the last dependency that held it back was met */
	int64_t held_ns;
	struct list age_link;     /* in the table's `in_flight` or `done` */
	struct list flight_link;  /* in its engine's `in_flight` */
	struct list entered_link; /* in its engine's `entered` */
};

/* From when, as far as the events tell, only the engine held it back. */
static inline int64_t request_runnable_ns(const struct request *request)
{
	return max_i64(request->submit_ns, max_i64(request->ready_ns, request->unblocked_ns));
}

struct owned_span {
	int64_t start_ns, end_ns;
	struct owner owner;
	uint64_t request_id;
};

/* The latest spans, in order of their ends. */
struct span_ring {
	struct owned_span *spans;
	size_t count; /* ever added */
};

/* Time in which at least one user was present. */
struct occupancy {
	size_t users;
	int64_t since_ns, idle_from_ns; /* the latest idle time lies between these, or until now */
	int64_t busy_ns[WINDOW_COUNT];
};

enum delay { DELAY_SUBMIT, DELAY_EXECUTE, DELAY_COMPLETE, DELAY_COUNT };

struct engine_tally {
	int64_t requests;
	struct mean run, queued, delays[DELAY_COUNT];
};

struct engine {
	const struct engine_identity *identity;
	struct engine
		*first_of_device; /* the first engine of its device, which holds `device_load` */
	struct occupancy load, device_load;
	struct list entered; /* the first holds the engine, and the others stand behind it */
	int64_t held_since_ns;
	struct list in_flight; /* oldest first */
	size_t in_flight_count;
	struct span_ring holds, flights;
	bool has_runs, has_ready, has_leaves, has_finishes;
	struct engine_tally tally[WINDOW_COUNT];
};

struct engines {
	struct engine *by_index[ENGINE_LIMIT];
	struct engine *all[ENGINE_LIMIT];
	size_t count;
	bool has_balanced;
};

struct engine *engines_get(struct engines *engines, const struct engine_identity *identity);
void engines_clear_busy(struct engines *engines, size_t window);
void engines_clear_window(struct engines *engines, size_t window);
void engines_finish(struct engines *engines);

void engine_enter(const struct clock *clock, struct request *request);
void engine_leave(const struct clock *clock, struct request *request);

/* i915 signals a fence first and leaves the engine after. Returns the time that this adds. */
int64_t engine_stay_until_now(const struct clock *clock, const struct request *request);

/* The request on the engine now, or NULL. */
struct request *engine_holder(const struct engine *engine);

/* Under firmware scheduling, i915 traces entries but no exits, and entries say nothing of order. */
static inline bool engine_shows_holder(const struct engine *engine)
{
	return engine->has_runs && (engine->has_leaves || !engine->has_ready);
}

int64_t occupancy_busy_ns(const struct occupancy *occupancy, const struct clock *clock,
			  size_t window);

void span_ring_add(struct span_ring *ring, struct owned_span span);

#endif
