/*
 * The figures of one interval or one whole run: a plain value that nothing changes after it is
 * made. Every text in it is clean (text.h). docs/figures.md defines each figure.
 */
#ifndef SNAPSHOT_H
#define SNAPSHOT_H

#include "analysis/hitch.h"
#include "analysis/long_request.h"

/* In any int64_t figure: null in JSON, "n/a" elsewhere. */
enum { NOT_MEASURED = -1 };

enum {
	BLAME_LIMIT = 4,
	STALL_LIMIT = 100,
	WAIT_BUCKET_COUNT = 10,
	HISTORY_BINS = 120,
	HISTORY_BIN_MS = 100,
	GAUGE_POINT_LIMIT = 64,
};

/* Bucket i counts waits shorter than this and not in an earlier bucket. The last is INT64_MAX. */
extern const int64_t wait_bucket_limits_ns[WAIT_BUCKET_COUNT];

struct blame {
	struct client_label client;
	int64_t ns;         /* an estimate; NOT_MEASURED means only "also had work queued" */
	int64_t busy_share; /* its measured use of that engine, of SHARE_WHOLE */
};

/* Most to blame first. */
struct blame_list {
	struct blame items[BLAME_LIMIT];
	size_t count;
};

struct stall {
	struct client_label client;
	int32_t tid;
	char thread_name[NAME_SIZE];
	int64_t start_ns, duration_ns;
	char device[LABEL_SIZE], engine[LABEL_SIZE]; /* "" where the awaited request is unknown */
	struct blame_list behind;
};

/* Shorter ones are open at any moment of a healthy game. */
#define ONGOING_WAIT_MIN_NS (100 * NS_PER_MS)

/* A wait that has not ended yet, as in a GPU hang. */
struct ongoing_wait {
	struct stall so_far; /* without engine or blame */
	int32_t pid;
	uint64_t key;
	enum wait_layer layer;
};

struct thread_figures {
	int32_t tid; /* 0 for the sum of threads past the limit */
	char name[NAME_SIZE];
	bool is_helper;
	int64_t requests, waits, wait_total_ns, wait_max_ns, blocked_ns;
};

struct client_engine_figures {
	char device[LABEL_SIZE], name[LABEL_SIZE];
	int64_t requests;
	int64_t busy_ns, busy_share; /* the share is of SHARE_WHOLE */
};

struct history_bin {
	uint32_t blocked_ns, direct_blocked_ns, requests;
	uint32_t frame_us;         /* the slowest frame shown in this bin; 0 for none */
	uint32_t frame_blocked_us; /* how much of that frame the client was blocked */
	uint32_t stall_us;         /* the longest stall that ended in this bin; 0 for none */
	uint32_t hitch_us;         /* the longest hitch that ended in this bin; 0 for none */
	enum cause hitch_cause;
};

struct client_figures {
	struct client_label label;
	int32_t tid;        /* in a report by thread, else 0 */
	size_t steady_rank; /* the panel's order, from 0: it changes only for a lasting difference
			     */
	bool is_kernel_thread, has_exited;
	bool has_focus;
	bool is_chosen;         /* a process of the game that `run` or --pid chose */
	bool is_folded;         /* the sum of clients past the limit */
	bool only_helpers_wait; /* or nearly: show blocked_ns as "GPU work outstanding" */

	int64_t requests, queued_mean_ns, running_mean_ns;
	int64_t waits, wait_total_ns, blocked_ns, direct_blocked_ns;
	int64_t display_wait_ns; /* in none of the other wait figures */
	int64_t wait_min_ns, wait_mean_ns, wait_p50_ns, wait_p99_ns, wait_max_ns;
	int64_t waits_discarded, waits_open, polls, stalls;
	int64_t wait_buckets[WAIT_BUCKET_COUNT];
	int64_t frames, frame_mean_ns, frame_p50_ns, frame_p99_ns, frame_max_ns;
	/* The means of the slowest 1% and 0.1%; in an interval, of the recent history. */
	int64_t frame_low_ns, frame_tenth_low_ns;
	uint32_t frame_source; /* enum frame_source: of most of its frames, if it has any */
	int64_t busy_share;    /* of its busiest graphics or compute engine, of SHARE_WHOLE */
	int64_t memory_bytes;  /* the latest in an interval, the peak in a whole run */

	int64_t hitches; /* that have ended */
	struct cause_total hitch_causes[CAUSE_COUNT];
	struct cause_total run_hitch_causes[CAUSE_COUNT]; /* since the run began */
	struct frame_budget frame_budget;                 /* in an interval, of the last seconds */

	/* Within the snapshot's `rate_duration_ns`: divide these by it for rates and shares. */
	struct {
		int64_t requests, waits, blocked_ns;
	} for_rates;

	struct blame_list behind;
	struct client_engine_figures *engines; /* most requests first */
	size_t engine_count;
	struct thread_figures *threads; /* most blocked first */
	size_t thread_count;
	/* HISTORY_BINS whole bins, oldest first. NULL without intervals, or if idle or far down. */
	struct history_bin *history;
};

/* Busy time, here and for a GPU, lies within the snapshot's `rate_duration_ns`. */
struct engine_figures {
	char device[LABEL_SIZE], name[LABEL_SIZE];
	int64_t requests, busy_ns, run_mean_ns, queued_mean_ns;
	int64_t submit_delay_mean_ns, execute_delay_mean_ns, complete_delay_mean_ns;
};

struct gauge_point {
	int64_t time_ns, value;
};

/* A gauge that was not read is absent. Values may be negative. */
struct gauge_figures {
	enum gauge_kind kind;
	char engine[LABEL_SIZE];
	int64_t readings;        /* 0 in an interval that missed one: `value` is then the last */
	int64_t value, min, max; /* `value` is the mean of the readings */
	/* Oldest first: the latest readings in an interval, an even selection in a whole run. */
	struct gauge_point points[GAUGE_POINT_LIMIT];
	size_t point_count;
};

enum load_doubt {
	LOAD_SURE,
	LOAD_UNEXPLAINED,   /* far more than the clients did: unseen work, or a stuck sensor */
	LOAD_COUNTS_QUEUES, /* only an upper bound */
};

struct gpu_figures {
	char device[LABEL_SIZE], driver[LABEL_SIZE], name[NAME_SIZE]; /* "" where unknown */
	bool is_chosen, is_asleep;
	/* Of its graphics and compute engines, of SHARE_WHOLE. Its GAUGE_BUSY of "" is the same. */
	int64_t load;
	enum load_doubt load_doubt;
	int64_t busy_ns; /* the union of its engines' running spans */
	struct gauge_figures *gauges;
	size_t gauge_count;
};

struct display_figures {
	uint32_t crtc;
	int64_t vblanks, period_ns;
};

/* A monitor and its mode, as the display server has them. */
struct output_figures {
	char name[LABEL_SIZE];
	uint32_t width, height, refresh_mhz; /* millihertz; 0 where unknown */
	bool has_focus;                      /* the focused window is on it */
};

struct oa_context_figures {
	uint32_t id;
	int64_t busy_ns;
};

struct oa_figures {
	bool is_measured;
	int64_t reports, gaps, duration_ns, clocks, busy_ns, eu_active_ns, eu_stalled_ns;
	struct oa_context_figures *contexts; /* busiest first */
	size_t context_count;
};

struct note {
	bool is_warning; /* the panel shows these, by their `brief` */
	char topic[LABEL_SIZE], brief[96], text[512];
};

/* One line about the machine, or about what one process has loaded. */
struct setup_line {
	int32_t pid; /* 0 for the machine */
	char topic[LABEL_SIZE], text[256];
};

enum verdict_kind {
	VERDICT_NONE,
	VERDICT_GPU_BOUND,
	VERDICT_NOT_GPU_BOUND,
	VERDICT_AT_REFRESH_RATE,
	VERDICT_HELD_UP,
};

/* Why there is no verdict. */
enum verdict_gap {
	GAP_NONE, /* there is one, or nobody to judge */
	GAP_UNSETTLED,
	GAP_LOST_EVENTS,
	GAP_NO_FRAMES,
	GAP_GPU_UNKNOWN,
	GAP_NO_LOAD,
	GAP_LOAD_UNEXPLAINED,
	GAP_LOAD_COUNTS_QUEUES,
	GAP_LOAD_OF_OTHERS,
	GAP_CONFLICT,
};

/* What holds back a game that is not GPU-bound. */
enum frame_limit {
	LIMIT_UNKNOWN,
	LIMIT_CPU,
	LIMIT_PREEMPTED,
	LIMIT_FRAME_LIMITER,
	LIMIT_DISPLAY,
};

struct verdict {
	enum verdict_kind kind;
	enum frame_limit limit;
	char thread[THREAD_NAME_SIZE]; /* for LIMIT_CPU; "" where none is named */
	struct client_label held_up_by;
	enum verdict_gap gap;
};

struct snapshot {
	int64_t start_ns, duration_ns;
	int64_t rate_duration_ns; /* the last part of it, in which every CPU was recorded */
	int64_t run_start_ns;     /* the history before this time is empty, not idle */
	int64_t history_end_ns;   /* where the last history bin ends */
	int64_t events, lost_events, late_events;
	int64_t run_lost_events; /* since the run began */
	bool is_demo;
	bool has_chosen; /* a game was chosen, so no other client is the headline */
	bool requests_measured, waits_measured;
	char kernel[NAME_SIZE]; /* of the measured machine; "" where unknown */

	/* Heaviest first. An interval also lists those that were active in the recent history. */
	struct client_figures *clients;
	size_t client_count;
	const struct client_figures *headline; /* one of `clients`, or NULL */
	struct verdict verdict;                /* of the headline; in intervals only */
	struct stall latest_stall; /* the headline's, in the run so far; duration 0 for none */

	struct hitch *hitches; /* the longest HITCH_LIMIT, longest first; freezes among them */
	size_t hitch_count;
	struct hitch latest_hitch; /* the headline's, in the run so far; duration 0 for none */
	bool paths_measured;       /* else the scheduler was not traced, and no hitch has a cause */

	struct stall *stalls; /* the longest STALL_LIMIT, longest first */
	size_t stall_count;
	int64_t stall_threshold_ns;
	struct ongoing_wait *ongoing_waits; /* the oldest STALL_LIMIT, oldest first */
	size_t ongoing_wait_count;
	/* One for each enum request_measure, in a whole run only; else NULL. */
	struct long_request_list *long_requests;
	struct setup_line *setup; /* in a whole run only */
	size_t setup_count;
	struct engine_figures *engines;
	size_t engine_count;
	struct gpu_figures *gpus; /* the chosen one first, else the headline's, else the busiest */
	size_t gpu_count;
	const struct gpu_figures *headline_gpu; /* the one that it renders on, or NULL */
	struct gauge_figures *machine_gauges;   /* those of no one GPU */
	size_t machine_gauge_count;
	struct display_figures *displays;
	size_t display_count;
	struct output_figures outputs[OUTPUT_LIMIT];
	size_t output_count;
	struct oa_figures oa;
	struct note *notes; /* warnings first, and lost events first among them */
	size_t note_count;
};

void snapshot_destroy(struct snapshot *snapshot);

/* The note that says why the game has no frames, or NULL. */
const struct note *snapshot_why_no_frames(const struct snapshot *snapshot);

/* The gauge of this kind and engine ("" for the whole GPU), or NULL. */
const struct gauge_figures *snapshot_gauge(const struct gauge_figures *gauges, size_t count,
					   enum gauge_kind kind, const char *engine);

#endif
