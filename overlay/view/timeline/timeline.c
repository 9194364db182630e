/* Sorts what accounting observes into the timeline's tracks. */
#include "timeline.h"

#include <stdlib.h>
#include <string.h>

struct timeline *timeline_create(void)
{
	return allocate(1, sizeof(struct timeline));
}

void timeline_destroy(struct timeline *timeline)
{
	if (timeline)
		tracks_finish(&timeline->tracks);
	free(timeline);
}

static void on_wait(void *context, const struct wait_span *wait)
{
	struct tracks *tracks = &((struct timeline *)context)->tracks;
	struct track *track = tracks_get(
		tracks, (struct track_key){ TRACK_WAITS, (uint32_t)wait->tid, wait->client.id });
	int64_t end_ns = wait->start_ns + wait->duration_ns;

	track->client = wait->client;
	track->is_helper = wait->is_helper;
	if (strcmp(track->name, wait->thread_name) != 0)
		snprintf(track->name, sizeof(track->name), "%s", wait->thread_name);
	tracks_begin_at(tracks, end_ns);
	tracks_add_span(tracks, track, wait->start_ns, end_ns);
	track->open_spans += wait->is_open;
	if (wait->is_stall)
		tracks_add_mark(tracks, track, wait->start_ns + wait->duration_ns / 2);
}

static void on_request(void *context, const struct request_span *request)
{
	struct timeline *timeline = context;
	struct tracks *tracks = &timeline->tracks;
	uint32_t lane = request->engine[0] ? request->engine_index : ENGINE_LIMIT;
	bool has_run = request->start_ns >= 0 && request->finish_ns >= 0;
	int64_t pending_until_ns = request->start_ns >= 0 ? request->start_ns : request->finish_ns;
	struct track *pending =
		tracks_get(tracks, (struct track_key){ TRACK_PENDING, lane, request->client.id });

	memcpy(timeline->engines[lane].device, request->device, LABEL_SIZE);
	memcpy(timeline->engines[lane].name, request->engine, LABEL_SIZE);
	tracks_begin_at(tracks, request->submit_ns);
	if (request->submit_ns >= tracks->origin_ns)
		tracks_add_mark(tracks, pending, request->submit_ns);
	if (pending_until_ns >= 0)
		tracks_add_span(tracks, pending, request->submit_ns, pending_until_ns);
	if (has_run)
		tracks_add_span(tracks,
				tracks_get(tracks, (struct track_key){ TRACK_RUNNING, lane,
								       request->client.id }),
				request->start_ns, request->finish_ns);
}

static struct track *track_of_lane(struct timeline *timeline, enum track_kind kind, uint32_t lane)
{
	return tracks_get(&timeline->tracks, (struct track_key){ kind, lane, 0 });
}

/* A gap is added only as time reaches it, since it may claim to last for ever. */
static void follow_gap(struct timeline *timeline, int64_t now_ns)
{
	int64_t end_ns = min_i64(now_ns, timeline->gap_until_ns);

	if (end_ns <= timeline->gap_from_ns)
		return;
	tracks_add_span(&timeline->tracks, track_of_lane(timeline, TRACK_LOSSES, LANE_SHARED),
			timeline->gap_from_ns, end_ns);
	timeline->gap_from_ns = end_ns;
}

static void on_event(void *context, const struct event *event)
{
	struct timeline *timeline = context;
	struct tracks *tracks = &timeline->tracks;
	bool is_loss = event->kind == EVENT_LOSS || event->kind == EVENT_GAP;
	int64_t now_ns = event->time_ns;

	if (event->kind > EVENT_VBLANK && event->kind != EVENT_FRAME && !(is_loss && now_ns > 0))
		return;
	tracks_begin_at(tracks, now_ns);
	follow_gap(timeline, now_ns);
	if (event->kind == EVENT_VBLANK)
		tracks_add_mark(tracks, track_of_lane(timeline, TRACK_VBLANKS, event->vblank.crtc),
				now_ns);
	if (event->kind == EVENT_FRAME && event->frame.duration_ns > 0) {
		struct track *frames = track_of_lane(timeline, TRACK_FRAMES, (uint32_t)event->pid);

		tracks_add_span(tracks, frames, now_ns - min_i64(event->frame.duration_ns, now_ns),
				now_ns);
		tracks_add_mark(tracks, frames, now_ns);
	}
	if (is_loss)
		tracks_add_mark(tracks, track_of_lane(timeline, TRACK_LOSSES, LANE_SHARED), now_ns);
	if (event->kind == EVENT_GAP) {
		timeline->gap_from_ns = now_ns;
		timeline->gap_until_ns = max_i64(timeline->gap_until_ns, event->gap_until_ns);
	}
}

struct account_observer timeline_observer(struct timeline *timeline)
{
	return (struct account_observer){ timeline, on_wait, on_request, on_event };
}
