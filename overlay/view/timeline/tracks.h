/*
 * Spans of time, gathered into a fixed number of bins and a bounded number of tracks. When time
 * outgrows the bins, each two become one. When tracks run out, the lightest joins a shared one.
 */
#ifndef RENDER_TRACKS_H
#define RENDER_TRACKS_H

#include "analysis/snapshot.h"
#include "common/map.h"

enum { TRACK_BINS = 4096, TRACK_LIMIT = 384 };

/* The lane of what has none of its own. */
#define LANE_SHARED UINT32_MAX

enum track_kind {
	TRACK_RUNNING, /* a client's requests on the engine `lane` */
	TRACK_PENDING, /* the same while not known to run; marks are submissions */
	TRACK_WAITS,   /* of the thread `lane`; marks are stalls */
	TRACK_FRAMES, /* of the process `lane`; a bin holds the longest, and marks are their ends */
	TRACK_VBLANKS, /* of the display `lane`, as marks */
	TRACK_LOSSES,
};

struct track_key {
	enum track_kind kind;
	uint32_t lane;
	uint64_t client; /* 0 for none, or for several */
};

struct track {
	struct track_key key;
	struct client_label client;
	char name[NAME_SIZE]; /* of its thread */
	bool is_helper;
	int64_t spans, total_ns, longest_ns, marks;
	int64_t open_spans;      /* those of `spans` that had not ended */
	int64_t reaches_back_ns; /* how far a span began before the first bin */
	double claim;            /* to a track of its own */
	float bins[TRACK_BINS];  /* nanoseconds */
	bool has_mark[TRACK_BINS];
};

/* Zeroed tracks are empty. */
struct tracks {
	struct map by_key;
	size_t own_count; /* without the shared ones */
	bool has_origin, has_merged;
	int64_t origin_ns;
	int shift; /* a bin lasts 2 to this power of nanoseconds */
};

void tracks_finish(struct tracks *tracks);

/* The first call sets where the bins begin, and must come before anything is added. */
void tracks_begin_at(struct tracks *tracks, int64_t time_ns);

/* Both are valid until the next tracks_get(), which makes a track that is missing. */
struct track *tracks_get(struct tracks *tracks, struct track_key key);
struct track *tracks_next(const struct tracks *tracks, size_t *cursor);

void tracks_add_span(struct tracks *tracks, struct track *track, int64_t start_ns, int64_t end_ns);
void tracks_add_mark(struct tracks *tracks, struct track *track, int64_t time_ns);

/* What a track holds between two times. */
struct track_sample {
	double value; /* the share of the time that its spans cover, or the longest frame */
	bool has_mark;
};

/* The times are counted from `base_ns`. A mark falls in just one of two ranges that meet. */
struct track_sample tracks_sample(const struct tracks *tracks, const struct track *track,
				  int64_t base_ns, double from_ns, double to_ns);

#endif
