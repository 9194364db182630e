/* What accounting knows, and what its parts offer one another. */
#ifndef ACCOUNT_STATE_H
#define ACCOUNT_STATE_H

#include "clients.h"
#include "engines.h"
#include "notes.h"
#include "readings.h"
#include "refresh.h"
#include "verdict.h"

enum { RECENT_WAITS = 32 };

struct process {
	uint64_t id; /* 0 once it is forgotten */
	int32_t pid;
	uint32_t flags; /* enum client_flag */
	bool is_guess;  /* the events gave no tgid, so it stands for one thread */
	int name_trust;
	uint32_t name_version;
	char name[NAME_SIZE];
	size_t threads, living_threads;
	struct client_ref client;
	uint64_t last_finished_key; /* the request whose fence signalled last */
};

struct open_wait {
	struct list client_link; /* in the client's `open_waits`; on no list when none is open */
	struct list link;        /* in `charged` or `uncharged` */
	struct client *client;
	struct thread_row *row;
	int64_t start_ns;
	int64_t seen_at_ns; /* later than the start only for a late event */
	uint64_t key;
	enum wait_layer layer;
	int probe; /* the enum wait_call whose pending returns it takes up, or -1 */
	uint32_t inner_layers;
	bool is_helper, is_charged, may_miss_return;
	bool is_dropped; /* at the limit: it counts as discarded already, and its end is to come */
};

struct recent_waits {
	uint32_t lengths_us[RECENT_WAITS]; /* a ring */
	size_t count;
	int64_t peak_since_ns, peak_ns, earlier_peak_ns; /* the longest, in two spans of time */
};

struct thread {
	uint64_t id;
	int32_t tid;
	struct process *process;
	char name[NAME_SIZE];
	bool is_helper, has_exited;
	int64_t exit_ns;
	struct list link; /* in `living` or `exited` */
	struct client_ref client;
	uint32_t name_version; /* of the process, when `client` was chosen */
	struct thread_row *row;
	struct open_wait wait;
	struct recent_waits recent;
};

struct tasks {
	struct pool thread_pool, process_pool;
	struct map threads, processes;
	struct list living; /* least recently seen first */
	struct list exited;
	size_t exited_count;
	uint64_t last_id;
	bool has_guessed_clients;
};

struct waits {
	struct list charged, uncharged; /* oldest first */
	size_t open_count;
	size_t forgotten_count; /* dropped waits whose threads are no longer known */
	size_t pending_returns[WAIT_CALL_COUNT];
	int64_t gap_until_ns;
	int64_t *scratch;
	size_t scratch_capacity;
};

struct requests {
	struct pool pool;
	struct map by_key;
	struct list in_flight, done; /* oldest first */
	size_t in_flight_count, done_count;
	uint64_t last_id;
	bool has_finishes;
};

struct stalls {
	struct stall *items;
	size_t count, capacity;
	size_t shortest; /* its index, once the list is full */
};

/* What the notes tell of each window. */
struct counters {
	int64_t events, lost, losses, late;
	int64_t missed_returns, dropped_waits, dropped_requests;
};

struct account {
	struct account_options options;
	struct clock clock;
	bool has_started, is_before_range, is_after_range;
	int64_t all_cpus_ns;
	uint32_t enabled; /* enum enabled_flag */
	bool is_demo;
	bool has_usage; /* fdinfo has told of some client's use of an engine */
	char kernel[NAME_SIZE];
	int32_t focus_pid;
	struct counters counters;                  /* of the whole run */
	struct counters counters_at[WINDOW_COUNT]; /* when each window began */

	struct tasks tasks;
	struct clients clients;
	struct waits waits;
	struct requests requests;
	struct engines engines;
	struct stalls stalls[WINDOW_COUNT];
	struct readings readings;
	struct refresh refresh;
	struct notes notes;
	struct verdict_state verdict;
};

/* tasks.c: who is who. */
void tasks_init(struct tasks *tasks);
void tasks_finish(struct tasks *tasks);
void tasks_put(struct account *account, const struct event *event);
struct thread *tasks_thread(struct account *account, int32_t pid, int32_t tid);
struct thread *tasks_find_thread(const struct account *account, int32_t pid, int32_t tid);
struct client *thread_client(struct account *account, struct thread *thread);
struct thread_row *thread_row(struct thread *thread, struct client *client);

/* waits.c: pairing. */
void waits_init(struct waits *waits);
void waits_finish(struct waits *waits);
void waits_begin(struct account *account, const struct event *event);
bool waits_end(struct account *account, const struct event *event); /* false if it was no wait's */
void waits_discard_open(struct account *account, struct thread *thread);
void waits_forget_living(struct account *account, struct thread *thread);
void waits_note_gap(struct account *account, int64_t until_ns);
void waits_expire(struct account *account);
bool waits_may_miss_returns(const struct waits *waits);
int64_t waits_blocked_ns(const struct account *account, const struct client *client, size_t window,
			 bool direct_only);

/* wait_figures.c: what a good wait adds to the statistics. */
void wait_figures_add(struct account *account, struct thread *thread, int64_t duration_ns);
void wait_figures_flush(struct account *account);

/* requests.c: following requests. */
void requests_init(struct requests *requests);
void requests_finish(struct requests *requests);
void requests_put(struct account *account, const struct event *event);
void requests_abandon_all(struct account *account);
void requests_flush(struct account *account);
struct request_span request_span_of(const struct account *account, const struct request *request);

/* blame.c: who kept the awaited request from running. */
const struct request *blame_awaited(const struct account *account, const struct thread *thread);
size_t blame_find(const struct account *account, const struct thread *thread,
		  const struct request *awaited, struct blame_tally found[BLAME_LIMIT]);
struct blame_list blame_list_of(const struct account *account, const struct blame_tally *tallies,
				size_t count);

/* ranking.c: the order of rows, and the headline. */
void ranking_order(struct account *account, size_t window, struct client **clients,
		   struct client_figures *figures, struct snapshot *snapshot);

/* client_figures.c and snapshot.c: reading it all out. */
struct client_figures client_figures_of(struct account *account, struct client *client,
					size_t window, const struct snapshot *snapshot);
struct snapshot *snapshot_of(struct account *account, size_t window);

/* caveats.c: the notes that accounting has to make itself. */
void caveats_add(const struct account *account, struct snapshot *snapshot);

#endif
