/* What the timeline gathers, and the lanes that it is drawn as. */
#ifndef RENDER_TIMELINE_H
#define RENDER_TIMELINE_H

#include "../draw/phrase.h"
#include "tracks.h"
#include "view/render.h"

enum {
	ENGINE_LANE_LIMIT = 16,
	THREAD_LANE_LIMIT = 16,
	FRAME_LANE_LIMIT = 3,
	VBLANK_LANE_LIMIT = 6
};

struct engine_name {
	char device[LABEL_SIZE], name[LABEL_SIZE];
};

struct timeline {
	struct tracks tracks;
	struct engine_name engines[ENGINE_LIMIT + 1]; /* the last for requests that name none */
	int64_t gap_from_ns, gap_until_ns;            /* the part of a gap still to come */
};

/* From the top of the picture. */
enum lane_kind { LANE_FRAMES, LANE_ENGINE, LANE_THREAD, LANE_VBLANKS, LANE_LOSSES };

struct lane {
	enum lane_kind kind;
	struct phrase title, detail;
	const struct track **tracks;
	size_t track_count;
	int64_t longest_ns;
	bool has_runs; /* an engine whose events show when requests run */
};

struct lanes {
	struct lane items[FRAME_LANE_LIMIT + ENGINE_LANE_LIMIT + THREAD_LANE_LIMIT +
			  VBLANK_LANE_LIMIT + 1];
	size_t count;
	const struct track **tracks;
	/* The heaviest clients, each in a colour of its own. The others are grey. */
	struct client_label legend[COLOUR_COUNT];
	size_t legend_count, other_clients;
};

struct lanes *lanes_create(const struct timeline *timeline, const struct snapshot *total);
void lanes_destroy(struct lanes *lanes);

enum ink lanes_ink(const struct lanes *lanes, uint64_t client);

#endif
