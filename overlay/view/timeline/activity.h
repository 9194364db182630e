/*
 * An activity is what one client did on one track of the timeline: spans of time, gathered into a
 * fixed number of bins. When time outgrows the bins, each two become one. When there are too many
 * activities, the lightest joins a shared one.
 */
#ifndef VIEW_ACTIVITY_H
#define VIEW_ACTIVITY_H

#include "analysis/snapshot.h"
#include "common/map.h"

enum { ACTIVITY_BINS = 4096, ACTIVITY_LIMIT = 384 };

/* The track of what has none of its own. */
#define TRACK_SHARED UINT32_MAX

enum activity_kind {
	ACTIVITY_RUNNING, /* a client's requests on the engine `track`; marks are finishes */
	ACTIVITY_PENDING, /* the same while not known to run; marks are submissions */
	ACTIVITY_WAITS,   /* of the thread `track`; marks are stalls */
	ACTIVITY_FRAMES,  /* of the process `track`; a bin holds the longest; marks are ends */
	ACTIVITY_VBLANKS, /* of the display `track`, as marks */
	ACTIVITY_MARKERS, /* of the thread `track`, as marks */
	ACTIVITY_LOSSES,
};

struct activity_key {
	enum activity_kind kind;
	uint32_t track;
	uint64_t client; /* 0 for none, or for several */
};

struct activity {
	struct activity_key key;
	struct client_label client;
	char name[NAME_SIZE]; /* of its thread */
	bool is_helper;
	int64_t spans, total_ns, longest_ns, marks;
	int64_t open_spans;        /* those of `spans` that had not ended */
	int64_t reaches_back_ns;   /* how far a span began before the first bin */
	double claim;              /* its weight: the least is merged first */
	float bins[ACTIVITY_BINS]; /* nanoseconds */
	bool has_mark[ACTIVITY_BINS];
};

/* Zeroed activities are empty. */
struct activities {
	struct map by_key;
	size_t own_count; /* without the shared ones */
	bool has_origin, has_merged;
	int64_t origin_ns;
	int shift; /* a bin lasts 2 to this power of nanoseconds */
};

void activities_finish(struct activities *activities);

/* The first call sets where the bins begin, and must come before anything is added. */
void activities_begin_at(struct activities *activities, int64_t time_ns);

/* Both are valid until the next activities_get(), which makes an activity that is missing. */
struct activity *activities_get(struct activities *activities, struct activity_key key);
struct activity *activities_next(const struct activities *activities, size_t *cursor);

void activities_add_span(struct activities *activities, struct activity *activity, int64_t start_ns,
			 int64_t end_ns);
void activities_add_mark(struct activities *activities, struct activity *activity, int64_t time_ns);

/* What an activity holds between two times. */
struct activity_sample {
	double value; /* the share of the time that its spans cover, or the longest frame */
	bool has_mark;
};

/* The times are counted from `base_ns`. A mark falls in just one of two ranges that meet. */
struct activity_sample activities_sample(const struct activities *activities,
					 const struct activity *activity, int64_t base_ns,
					 double from_ns, double to_ns);

#endif
