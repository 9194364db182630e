/*
 * Vblank events name no card, and stop whenever nobody needs the interrupt. So a display is a crtc
 * together with its running count, and only near neighbours in that count give a period.
 */
#include "refresh.h"

#include "../history.h"
#include "common/text.h"

#include <string.h>

enum { NEAR_STEPS = 8, SLACK_STEPS = 1000 };

#define LONGEST_PERIOD_NS (100 * NS_PER_MS)

/* No display counts faster than once a millisecond. */
static struct display_track *track_of(struct refresh *refresh, const struct event *event,
				      int64_t now)
{
	struct display_track *nearest = NULL;
	uint32_t fewest_steps = UINT32_MAX;

	for (size_t i = 0; i < refresh->count; i++) {
		struct display_track *track = &refresh->tracks[i];
		uint32_t steps = event->vblank.sequence - track->sequence;

		if (track->crtc == event->vblank.crtc && steps < fewest_steps &&
		    steps <= (now - track->seen_at_ns) / NS_PER_MS + SLACK_STEPS) {
			nearest = track;
			fewest_steps = steps;
		}
	}
	return nearest;
}

static struct display_track *add_track(struct refresh *refresh, const struct event *event)
{
	struct display_track *track = refresh->tracks;

	for (size_t i = 0; i < refresh->count; i++) {
		if (refresh->tracks[i].seen_at_ns < track->seen_at_ns)
			track = &refresh->tracks[i];
	}
	if (refresh->count < DISPLAY_LIMIT)
		track = &refresh->tracks[refresh->count++];
	*track = (struct display_track){ .crtc = event->vblank.crtc,
					 .sequence = event->vblank.sequence,
					 .period_ns = NOT_MEASURED };
	return track;
}

void refresh_put(struct refresh *refresh, const struct clock *clock, const struct event *event)
{
	struct display_track *track = track_of(refresh, event, clock->now);

	if (!track)
		track = add_track(refresh, event);

	uint32_t steps = event->vblank.sequence - track->sequence;
	int64_t ns = clock->now - track->seen_at_ns;
	bool gives_period = steps > 0 && steps <= NEAR_STEPS && ns <= steps * LONGEST_PERIOD_NS;

	for (size_t window = 0; window < clock->windows; window++) {
		track->tally[window].vblanks++;
		track->tally[window].periods += gives_period ? steps : 0;
		track->tally[window].ns += gives_period ? ns : 0;
	}
	track->sequence = event->vblank.sequence;
	track->seen_at_ns = clock->now;
}

void refresh_put_output(struct refresh *refresh, const struct event *event)
{
	refresh->output_count = (size_t)min_i64(event->output.count, OUTPUT_LIMIT);
	if (event->output.index >= refresh->output_count)
		return;

	struct output_figures *output = &refresh->outputs[event->output.index];

	*output = (struct output_figures){ .width = event->output.width,
					   .height = event->output.height,
					   .refresh_mhz = event->output.refresh_mhz,
					   .has_focus = event->output.has_focus };
	text_clean(output->name, sizeof(output->name), event->output.name);
}

static int64_t period_of(const struct display_track *track, size_t window)
{
	if (track->tally[window].periods)
		return track->tally[window].ns / track->tally[window].periods;
	return window == WINDOW_INTERVAL ? track->period_ns : NOT_MEASURED;
}

void refresh_clear_window(struct refresh *refresh, size_t window)
{
	for (size_t i = 0; i < refresh->count; i++) {
		struct display_track *track = &refresh->tracks[i];

		track->period_ns = period_of(track, WINDOW_INTERVAL);
		memset(&track->tally[window], 0, sizeof(track->tally[window]));
	}
}

void refresh_fill(const struct refresh *refresh, const struct clock *clock, size_t window,
		  struct snapshot *snapshot)
{
	memcpy(snapshot->outputs, refresh->outputs, sizeof(snapshot->outputs));
	snapshot->output_count = refresh->output_count;
	snapshot->displays = allocate(refresh->count, sizeof(*snapshot->displays));
	for (size_t i = 0; i < refresh->count; i++) {
		const struct display_track *track = &refresh->tracks[i];

		if (!track->tally[window].vblanks &&
		    (window == WINDOW_TOTAL || clock->now - track->seen_at_ns > HISTORY_NS))
			continue;

		size_t place = snapshot->display_count++;

		for (; place && snapshot->displays[place - 1].crtc > track->crtc; place--)
			snapshot->displays[place] = snapshot->displays[place - 1];
		snapshot->displays[place] =
			(struct display_figures){ track->crtc, track->tally[window].vblanks,
						  period_of(track, window) };
	}
}
