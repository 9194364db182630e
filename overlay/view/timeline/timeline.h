/* What the timeline gathers, and the tracks that it is drawn as. */
#ifndef VIEW_TIMELINE_H
#define VIEW_TIMELINE_H

#include "../draw/phrase.h"
#include "activity.h"
#include "view/render.h"

enum {
	ENGINE_TRACK_LIMIT = 16,
	THREAD_TRACK_LIMIT = 16,
	MARKER_TRACK_LIMIT = 6,
	FRAME_TRACK_LIMIT = 3,
	VBLANK_TRACK_LIMIT = 6
};

struct engine_name {
	char device[LABEL_SIZE], name[LABEL_SIZE];
};

/* With more markers than this, a picture has no room for their texts. */
enum { MARKER_TEXT_LIMIT = 400 };

struct marker_text {
	int64_t time_ns;
	int32_t tid;
	char text[96];
};

enum { KEPT_HITCH_LIMIT = 5, PATH_ROW_LIMIT = 6 };

struct kept_hitch {
	struct hitch hitch;
	/* A row for each thread on its path. Those past the limit share the last. */
	struct path_row {
		int32_t tid;
		char name[NAME_SIZE + THREAD_NAME_SIZE];
	} rows[PATH_ROW_LIMIT];
	size_t row_count;
	struct kept_span {
		int64_t start_ns, duration_ns;
		enum cause cause;
		size_t row;
	} * spans;
	size_t span_count;
};

struct timeline {
	struct kept_hitch hitches[KEPT_HITCH_LIMIT]; /* longest first */
	size_t hitch_count;
	bool skips_partial_start, has_skipped;
	struct marker_text markers[MARKER_TEXT_LIMIT];
	size_t marker_count; /* of all, kept or not */
	struct activities activities;
	struct engine_name engines[ENGINE_LIMIT + 1]; /* the last for requests that name none */
	int64_t gap_from_ns, gap_until_ns;            /* the part of a gap still to come */
};

/* From the top of the picture. */
enum track_kind {
	TRACK_FRAMES,
	TRACK_ENGINE,
	TRACK_THREAD,
	TRACK_MARKERS,
	TRACK_VBLANKS,
	TRACK_LOSSES
};

struct track {
	enum track_kind kind;
	struct phrase title, detail;
	const struct activity **activities;
	size_t activity_count;
	int64_t longest_ns, marks;
	bool has_runs; /* an engine whose events show when requests run */
};

struct tracks {
	struct track items[FRAME_TRACK_LIMIT + ENGINE_TRACK_LIMIT + THREAD_TRACK_LIMIT +
			   MARKER_TRACK_LIMIT + VBLANK_TRACK_LIMIT + 1];
	size_t count;
	const struct activity **activities;
	/* The heaviest clients, each in a colour of its own. The others are grey. */
	struct client_label legend[COLOUR_COUNT];
	size_t legend_count, other_clients;
};

struct tracks *tracks_create(const struct timeline *timeline, const struct snapshot *total);
void tracks_destroy(struct tracks *tracks);

enum ink tracks_ink(const struct tracks *tracks, uint64_t client);

#endif
