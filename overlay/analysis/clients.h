/* The rows of the table: one for each process, name or thread, as the grouping asks. */
#ifndef ACCOUNT_CLIENTS_H
#define ACCOUNT_CLIENTS_H

#include "analysis/account.h"
#include "common/list.h"
#include "common/map.h"
#include "common/pool.h"
#include "coverage.h"
#include "history.h"
#include "lengths.h"
#include "stream/tasks.h"

enum {
	CLIENT_LIMIT = 4096,
	THREAD_ROW_LIMIT = 64,
	USAGE_LIMIT = 64,
	BLAME_TALLY_LIMIT = 8,
};

/* Outlives its client, which may be folded away: see client_behind(). */
struct client_ref {
	struct client *client;
	uint64_t id;
};

struct blame_tally {
	struct client_ref other;
	const struct engine_identity *engine;
	int64_t held_ns;   /* it held the engine */
	int64_t queued_ns; /* it only had work in flight */
};

struct tally {
	int64_t requests, discarded, polls, stalls, display_wait_ns;
	struct mean queued, running;
	struct lengths waits, frames;
	int64_t frames_by_source[FRAME_SOURCE_COUNT + 1]; /* the last is for unknown ones */
	struct cause_total hitch_causes[CAUSE_COUNT];
	int64_t wait_buckets[WAIT_BUCKET_COUNT];
	struct coverage blocked, direct_blocked;
	struct blame_tally behind[BLAME_TALLY_LIMIT];
	size_t behind_count;
};

struct thread_tally {
	int64_t requests, waits, wait_total_ns, wait_max_ns, blocked_ns;
};

struct thread_row {
	uint64_t thread_id; /* 0 in the row of all the others */
	int32_t tid;
	char name[NAME_SIZE];
	bool is_helper, has_exited;
	int64_t open_ns; /* scratch, while a snapshot is made */
	struct thread_tally tally[WINDOW_COUNT];
};

struct engine_requests {
	const struct engine_identity *engine;
	int64_t count[WINDOW_COUNT];
	int64_t running_ns[WINDOW_COUNT]; /* for which it held the engine */
};

/* From fdinfo. A reading stands in for missing ones until it is this old. */
#define STALE_USAGE_NS (3 * NS_PER_S)

struct engine_usage {
	char device[LABEL_SIZE], name[LABEL_SIZE];
	int64_t read_at_ns, last_share;
	int64_t busy_ns[WINDOW_COUNT], offered_ns[WINDOW_COUNT];
};

struct client {
	struct client_label label;
	int32_t tid;
	uint32_t flags; /* enum client_flag */
	bool is_shown, is_folded, has_exited, has_colour;
	uint64_t name_key;     /* its place in `by_name` */
	struct list age_link;  /* in `living` or `exited` */
	struct list live_link; /* in `recent` */
	int64_t active_at_ns;

	struct tally tally[WINDOW_COUNT];
	struct {
		int64_t requests, waits, blocked_ns;
	} before_all_cpus;
	struct list open_waits; /* oldest first */
	size_t open_wait_count;
	struct thread_row **threads;
	struct engine_requests *engines;
	struct engine_usage *usage;
	size_t thread_count, thread_capacity, engine_count, engine_capacity;
	size_t usage_count, usage_capacity;
	int64_t memory_bytes, memory_peak_bytes;
	int64_t memory_read_at_ns; /* NOT_MEASURED if never; a failed reading counts */
	struct stall *latest_stall;
	struct client_hitches *hitches; /* NULL until it has a hitch or a path */

	/* Only while it is in `recent`. */
	struct history *history;
	double smooth_weight, steady_weight;
	bool only_helpers_wait;
};

struct clients {
	const struct clock *clock;
	struct pool pool;
	struct list living; /* least recently active first */
	struct list exited; /* oldest first */
	struct list recent; /* those that intervals list */
	struct map by_name;
	struct client *folded[2]; /* by is_shown, so that a filter keeps its totals */
	uint64_t last_id;
	int64_t folded_count;
	double colour_load[COLOUR_COUNT];
	int32_t focus_pid; /* -1 for nobody */
	bool has_usage;    /* fdinfo has told of some client's use of an engine */

	struct task_slot slot;
	enum grouping grouping;
	int32_t only_pid;
	bool has_guessed; /* some client is a thread whose process is unknown */
};

void clients_init(struct clients *clients, const struct clock *clock);
void clients_finish(struct clients *clients);

void clients_follow_tasks(struct clients *clients, struct tasks *tasks, enum grouping grouping,
			  int32_t only_pid);
struct client *thread_client(struct clients *clients, struct thread *thread);
struct thread_row *thread_row(struct clients *clients, struct thread *thread,
			      struct client *client);

/* Takes EVENT_USAGE and EVENT_MEMORY, of the client that they name. */
void clients_put_reading(struct clients *clients, struct client *client, const struct event *event);

/* Each begins a new part of the run. */
void clients_restart_total(struct clients *clients);
void clients_restart_interval(struct clients *clients);
void clients_restart_rates(struct clients *clients);

/* Those that a snapshot of `window` shows. The caller frees the array. */
struct client **clients_list(const struct clients *clients, size_t window, size_t *count);

/* At the limit an old client is folded to make room, or else this returns the folded row. */
struct client *clients_add(struct clients *clients, int32_t pid, const char *name, bool is_shown);
struct client *clients_named(struct clients *clients, int32_t pid, const char *name, bool is_shown);

/* Every client in turn: start with `*cursor` at 0. NULL after the last. */
struct client *clients_next(const struct clients *clients, size_t *cursor);

/* Call before adding to a client. An idle one is listed, but is not yet worth a colour. */
void client_touch(struct clients *clients, struct client *client, bool is_idle);
void client_mark_exited(struct clients *clients, struct client *client);

struct thread_row *client_add_thread(struct client *client, uint64_t thread_id);
/* It has held the engine from `since_ns` until now. */
void client_add_running(struct client *client, const struct engine_identity *engine,
			const struct clock *clock, int64_t since_ns);
void client_count_request(struct client *client, const struct engine_identity *engine,
			  size_t window, int64_t count);
void tally_add_blame(struct tally *tally, const struct blame_tally *blame);

static inline struct client_ref client_ref_of(struct client *client)
{
	return (struct client_ref){ client, client->label.id };
}

/* NULL once that client has been folded. */
static inline struct client *client_if_kept(struct client_ref ref)
{
	return ref.client && ref.client->label.id == ref.id ? ref.client : NULL;
}

/* The client, or a folded row in its place. */
struct client *client_behind(const struct clients *clients, struct client_ref ref);

static inline int64_t share_of(int64_t part, int64_t whole)
{
	if (part < 0 || whole <= 0)
		return NOT_MEASURED;
	return part >= whole ? SHARE_WHOLE : (int64_t)((double)part * SHARE_WHOLE / (double)whole);
}

#endif
