/* Sorts what accounting observes into the timeline's activities. */
#include "timeline_hitches.h"

#include <stdlib.h>
#include <string.h>

struct timeline *timeline_create(bool skips_partial_start)
{
	struct timeline *timeline = allocate(1, sizeof(*timeline));

	timeline->skips_partial_start = skips_partial_start;
	return timeline;
}

void timeline_destroy(struct timeline *timeline)
{
	if (!timeline)
		return;
	activities_finish(&timeline->activities);
	timeline_forget_hitches(timeline);
	free(timeline);
}

static void on_wait(void *context, const struct wait_span *wait)
{
	if (wait->is_for_display)
		return;

	struct activities *activities = &((struct timeline *)context)->activities;
	struct activity *activity = activities_get(
		activities,
		(struct activity_key){ ACTIVITY_WAITS, (uint32_t)wait->tid, wait->client.id });
	int64_t end_ns = wait->start_ns + wait->duration_ns;

	activity->client = wait->client;
	activity->is_helper = wait->is_helper;
	if (strcmp(activity->name, wait->thread_name) != 0)
		snprintf(activity->name, sizeof(activity->name), "%s", wait->thread_name);
	activities_begin_at(activities, end_ns);
	activities_add_span(activities, activity, wait->start_ns, end_ns);
	activity->open_spans += wait->is_open;
	if (wait->is_stall)
		activities_add_mark(activities, activity, wait->start_ns + wait->duration_ns / 2);
}

static void on_request(void *context, const struct request_span *request)
{
	struct timeline *timeline = context;
	struct activities *activities = &timeline->activities;

	/* Requests come late, so some of the skipped part follow its end. */
	if (timeline->has_skipped &&
	    max_i64(request->submit_ns, request->end_ns) < activities->origin_ns)
		return;

	uint32_t track = request->engine[0] ? request->engine_index : ENGINE_LIMIT;
	bool has_run = request->start_ns >= 0 && request->end_ns > request->start_ns;
	int64_t pending_until_ns = request->start_ns >= 0 ? request->start_ns : request->end_ns;
	struct activity *pending = activities_get(
		activities, (struct activity_key){ ACTIVITY_PENDING, track, request->client.id });

	memcpy(timeline->engines[track].device, request->device, LABEL_SIZE);
	memcpy(timeline->engines[track].name, request->engine, LABEL_SIZE);
	activities_begin_at(activities, request->submit_ns);
	if (request->submit_ns >= activities->origin_ns)
		activities_add_mark(activities, pending, request->submit_ns);
	if (pending_until_ns >= 0)
		activities_add_span(activities, pending, request->submit_ns, pending_until_ns);
	if (!has_run)
		return;

	struct activity *running = activities_get(
		activities, (struct activity_key){ ACTIVITY_RUNNING, track, request->client.id });

	running->client = request->client;
	activities_add_span(activities, running, request->start_ns, request->end_ns);
	if (request->finish_ns >= activities->origin_ns)
		activities_add_mark(activities, running, request->finish_ns);
}

static struct activity *activity_of_track(struct timeline *timeline, enum activity_kind kind,
					  uint32_t track)
{
	return activities_get(&timeline->activities, (struct activity_key){ kind, track, 0 });
}

static void on_marker(void *context, const struct marker *marker)
{
	struct timeline *timeline = context;
	struct activity *activity =
		activity_of_track(timeline, ACTIVITY_MARKERS, (uint32_t)marker->tid);

	snprintf(activity->name, sizeof(activity->name), "%s", marker->thread_name);
	activities_begin_at(&timeline->activities, marker->time_ns);
	activities_add_mark(&timeline->activities, activity, marker->time_ns);
	if (timeline->marker_count++ >= MARKER_TEXT_LIMIT)
		return;

	struct marker_text *kept = &timeline->markers[timeline->marker_count - 1];

	kept->time_ns = marker->time_ns;
	kept->tid = marker->tid;
	text_clean(kept->text, sizeof(kept->text), marker->text);
}

static void on_frame(void *context, const struct frame_span *frame)
{
	if (frame->hitch)
		timeline_keep_hitch(context, frame);
}

/* Starting afresh gives all the bins to the part that is drawn. */
static void skip_until(struct timeline *timeline, int64_t time_ns)
{
	activities_finish(&timeline->activities);
	timeline->activities = (struct activities){ 0 };
	activities_begin_at(&timeline->activities, time_ns);
	timeline->gap_from_ns = time_ns;
	timeline->marker_count = 0;
	timeline_forget_hitches(timeline);
	timeline->has_skipped = true;
}

/* A gap is added only as time reaches it, since it may claim to last for ever. */
static void follow_gap(struct timeline *timeline, int64_t now_ns)
{
	int64_t end_ns = min_i64(now_ns, timeline->gap_until_ns);

	if (end_ns <= timeline->gap_from_ns)
		return;
	activities_add_span(&timeline->activities,
			    activity_of_track(timeline, ACTIVITY_LOSSES, TRACK_SHARED),
			    timeline->gap_from_ns, end_ns);
	timeline->gap_from_ns = end_ns;
}

static void on_event(void *context, const struct event *event)
{
	struct timeline *timeline = context;
	struct activities *activities = &timeline->activities;
	bool is_loss = event->kind == EVENT_LOSS || event->kind == EVENT_GAP;
	int64_t now_ns = event->time_ns;

	if (event->kind == EVENT_ALL_CPUS && timeline->skips_partial_start)
		skip_until(timeline, now_ns);
	if (event->kind > EVENT_VBLANK && event->kind != EVENT_FRAME && !(is_loss && now_ns > 0))
		return;
	activities_begin_at(activities, now_ns);
	follow_gap(timeline, now_ns);
	if (event->kind == EVENT_VBLANK)
		activities_add_mark(
			activities,
			activity_of_track(timeline, ACTIVITY_VBLANKS, event->vblank.crtc), now_ns);
	if (event->kind == EVENT_FRAME && event->frame.duration_ns > 0) {
		struct activity *frames =
			activity_of_track(timeline, ACTIVITY_FRAMES, (uint32_t)event->pid);

		activities_add_span(activities, frames,
				    now_ns - min_i64(event->frame.duration_ns, now_ns), now_ns);
		activities_add_mark(activities, frames, now_ns);
	}
	if (is_loss)
		activities_add_mark(activities,
				    activity_of_track(timeline, ACTIVITY_LOSSES, TRACK_SHARED),
				    now_ns);
	if (event->kind == EVENT_GAP) {
		timeline->gap_from_ns = now_ns;
		timeline->gap_until_ns = max_i64(timeline->gap_until_ns, event->gap_until_ns);
	}
}

struct account_observer timeline_observer(struct timeline *timeline)
{
	return (struct account_observer){ .context = timeline,
					  .wait = on_wait,
					  .request = on_request,
					  .event = on_event,
					  .frame = on_frame,
					  .marker = on_marker };
}
