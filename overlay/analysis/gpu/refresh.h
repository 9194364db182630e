/* Each display's refresh period, from its vblanks, and each output's mode. */
#ifndef ACCOUNT_REFRESH_H
#define ACCOUNT_REFRESH_H

#include "../clock.h"
#include "analysis/snapshot.h"

enum { DISPLAY_LIMIT = 16 };

struct display_track {
	uint32_t crtc, sequence;
	int64_t seen_at_ns, period_ns; /* the period of the last interval that had one */
	struct {
		int64_t vblanks, periods, ns;
	} tally[WINDOW_COUNT];
};

/* Zeroed is empty. */
struct refresh {
	struct display_track tracks[DISPLAY_LIMIT];
	size_t count;
	struct output_figures outputs[OUTPUT_LIMIT];
	size_t output_count;
};

void refresh_put(struct refresh *refresh, const struct clock *clock, const struct event *event);
void refresh_put_output(struct refresh *refresh, const struct event *event);
void refresh_clear_window(struct refresh *refresh, size_t window);
void refresh_fill(const struct refresh *refresh, const struct clock *clock, size_t window,
		  struct snapshot *snapshot);

#endif
