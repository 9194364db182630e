/* Chooses the timeline's tracks and colours, and words each track's label. */
#include "timeline.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static const struct track_sort {
	size_t limit;
	const char *others; /* the title of the track that sums what is past the limit */
} sorts[] = {
	[TRACK_FRAMES] = { FRAME_TRACK_LIMIT, "other clients' frames" },
	[TRACK_ENGINE] = { ENGINE_TRACK_LIMIT, "other engines" },
	[TRACK_THREAD] = { THREAD_TRACK_LIMIT, "other threads" },
	[TRACK_MARKERS] = { MARKER_TRACK_LIMIT, "other threads" },
	[TRACK_VBLANKS] = { VBLANK_TRACK_LIMIT, "other displays" },
	[TRACK_LOSSES] = { 1, "events missing" },
};

static const enum track_kind track_kinds[] = {
	[ACTIVITY_RUNNING] = TRACK_ENGINE,  [ACTIVITY_PENDING] = TRACK_ENGINE,
	[ACTIVITY_WAITS] = TRACK_THREAD,    [ACTIVITY_FRAMES] = TRACK_FRAMES,
	[ACTIVITY_VBLANKS] = TRACK_VBLANKS, [ACTIVITY_LOSSES] = TRACK_LOSSES,
	[ACTIVITY_MARKERS] = TRACK_MARKERS,
};

/* An activity with what decides its place. Those of one track are equal in all of it. */
struct entry {
	const struct activity *activity;
	enum track_kind kind;
	int64_t weight;
	uint32_t track;
	uint64_t client;
};

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare_entries(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	if (a->kind != b->kind)
		return compare_numbers(a->kind, b->kind);
	if (a->weight != b->weight)
		return compare_numbers(b->weight, a->weight);
	if (a->track != b->track)
		return compare_numbers(a->track, b->track);
	return compare_numbers((int64_t)a->client, (int64_t)b->client);
}

static bool has_colour(const struct tracks *tracks, size_t count, uint8_t colour)
{
	for (size_t i = 0; i < count; i++)
		if (tracks->legend[i].colour == colour)
			return true;
	return false;
}

static const struct client_label *find_in_legend(const struct tracks *tracks, uint64_t client)
{
	for (size_t i = 0; i < tracks->legend_count; i++)
		if (tracks->legend[i].id == client)
			return &tracks->legend[i];
	return NULL;
}

/* A client keeps its colour from the panel, unless a heavier one wears it. */
static void add_to_legend(struct tracks *tracks, struct client_label label)
{
	while (has_colour(tracks, tracks->legend_count, label.colour))
		label.colour = (label.colour + 1) % COLOUR_COUNT;
	tracks->legend[tracks->legend_count++] = label;
}

static bool is_drawn(const struct timeline *timeline, const struct client_figures *client)
{
	const struct activity *activity;

	if (client->frames > 0 || !timeline->has_skipped)
		return client->requests > 0 || client->waits > 0 || client->frames > 0;
	for (size_t cursor = 0; (activity = activities_next(&timeline->activities, &cursor));)
		if (activity->key.client == client->label.id)
			return true;
	return false;
}

static void choose_colours(struct tracks *tracks, const struct timeline *timeline,
			   const struct snapshot *total)
{
	const struct activity *activity;

	for (size_t i = 0; i < total->client_count; i++) {
		const struct client_figures *client = &total->clients[i];

		if (!is_drawn(timeline, client))
			continue;
		if (tracks->legend_count == COLOUR_COUNT || client->is_folded)
			tracks->other_clients++;
		else
			add_to_legend(tracks, client->label);
	}
	/* A request may run within a range in which its client does nothing else. */
	for (size_t cursor = 0; tracks->legend_count < COLOUR_COUNT && !tracks->other_clients &&
				(activity = activities_next(&timeline->activities, &cursor));)
		if (activity->key.kind == ACTIVITY_RUNNING && activity->key.client &&
		    !find_in_legend(tracks, activity->key.client))
			add_to_legend(tracks, activity->client);
}

enum ink tracks_ink(const struct tracks *tracks, uint64_t client)
{
	const struct client_label *label = find_in_legend(tracks, client);

	return label ? ink_of_colour(label->colour) : INK_DIM;
}

static void add_client(struct phrase *phrase, const struct tracks *tracks,
		       const struct client_label *client)
{
	const struct client_label *latest = find_in_legend(tracks, client->id);
	char name[NAME_SIZE];

	client_name(name, latest ? latest : client);
	phrase_add_styled(phrase, tracks_ink(tracks, client->id), SPAN_ELASTIC, name);
}

static const struct client_figures *find_process(const struct snapshot *total, uint32_t pid)
{
	for (size_t i = 0; i < total->client_count; i++)
		if ((uint32_t)total->clients[i].label.pid == pid && total->clients[i].frames > 0)
			return &total->clients[i];
	return NULL;
}

static void title_track(struct track *track, const struct tracks *tracks,
			const struct timeline *timeline, const struct snapshot *total)
{
	const struct activity *activity = track->activities[0];
	uint32_t number = activity->key.track;

	if (track->kind == TRACK_ENGINE) {
		const struct engine_name *engine = &timeline->engines[number];

		phrase_add(&track->title, INK_TEXT, "%s",
			   engine->name[0] ? engine->name : "unknown engine");
		if (engine->device[0])
			phrase_add(&track->title, INK_DIM, "  %s", engine->device);
	} else if (track->kind == TRACK_THREAD) {
		add_client(&track->title, tracks, &activity->client);
		if (strcmp(activity->name, activity->client.name) != 0) {
			phrase_add(&track->title, INK_DIM, " ");
			phrase_add_styled(&track->title, INK_TEXT, SPAN_ELASTIC, activity->name);
		}
		phrase_add(&track->title, INK_DIM, " %d", (int32_t)number);
		if (activity->is_helper)
			phrase_add(&track->detail, INK_DIM, "helper");
	} else if (track->kind == TRACK_MARKERS) {
		phrase_add_styled(&track->title, INK_TEXT, SPAN_ELASTIC, activity->name);
		phrase_add(&track->title, INK_DIM, " %d", (int32_t)number);
	} else if (track->kind == TRACK_FRAMES) {
		const struct client_figures *client = find_process(total, number);

		if (client)
			add_client(&track->title, tracks, &client->label);
		else
			phrase_add(&track->title, INK_TEXT, "pid %d", (int32_t)number);
		phrase_add(&track->title, INK_TEXT, " frame time");
	} else {
		phrase_add(&track->title, INK_TEXT, "vblanks");
		phrase_add(&track->title, INK_DIM, " of display %u", number);
	}
}

static void add_count(struct phrase *phrase, int64_t count, const char *thing)
{
	phrase_add_item(phrase, INK_DIM, "%s %s%s", format_count(count).text, thing,
			count == 1 ? "" : "s");
}

static void sum_up_track(struct track *track)
{
	int64_t spans = 0, open_spans = 0;

	for (size_t i = 0; i < track->activity_count; i++) {
		const struct activity *activity = track->activities[i];

		spans += activity->spans;
		open_spans += activity->open_spans;
		track->marks += activity->key.kind == ACTIVITY_RUNNING ? 0 : activity->marks;
		track->longest_ns = max_i64(track->longest_ns, activity->longest_ns);
		track->has_runs |= activity->key.kind == ACTIVITY_RUNNING;
	}
	if (track->kind == TRACK_MARKERS) {
		add_count(&track->detail, track->marks, "marker");
	} else if (track->kind == TRACK_ENGINE) {
		add_count(&track->detail, track->marks, "request");
		if (!track->has_runs)
			phrase_add_item(&track->detail, INK_DIM, "%s",
					spans > 0 ? "starts not recorded" : "submissions only");
	} else if (track->kind == TRACK_THREAD || track->kind == TRACK_FRAMES) {
		add_count(&track->detail, spans - open_spans,
			  track->kind == TRACK_THREAD ? "wait" : "frame");
		if (open_spans)
			phrase_add_item(&track->detail, INK_DIM, "%s open",
					format_count(open_spans).text);
		phrase_add_item(&track->detail, INK_DIM, "longest %s",
				format_duration(track->longest_ns).text);
	}
}

/* The busiest engine and the most blocked thread come first, and a shared activity last. */
static size_t list_entries(struct entry *entries, const struct activities *activities)
{
	int64_t requests[ENGINE_LIMIT + 1] = { 0 };
	const struct activity *activity;
	size_t count = 0;

	for (size_t cursor = 0; (activity = activities_next(activities, &cursor));)
		if (activity->key.kind == ACTIVITY_PENDING)
			requests[activity->key.track] += activity->marks;
	for (size_t cursor = 0; (activity = activities_next(activities, &cursor));) {
		struct entry entry = { activity, track_kinds[activity->key.kind],
				       activity->total_ns, activity->key.track,
				       activity->key.client };

		if (entry.kind == TRACK_ENGINE) {
			entry.weight = requests[entry.track];
			entry.client = 0;
		} else if (entry.track == TRACK_SHARED) {
			entry.weight = -1;
		} else if (entry.kind == TRACK_MARKERS) {
			entry.weight = activity->marks;
		}
		entries[count++] = entry;
	}
	qsort(entries, count, sizeof(*entries), compare_entries);
	return count;
}

struct tracks *tracks_create(const struct timeline *timeline, const struct snapshot *total)
{
	struct tracks *tracks = allocate(1, sizeof(*tracks));
	struct entry *entries = allocate(timeline->activities.by_key.count + 1, sizeof(*entries));
	size_t count = list_entries(entries, &timeline->activities),
	       used[ARRAY_LENGTH(sorts)] = { 0 };

	choose_colours(tracks, timeline, total);
	tracks->activities = allocate(count + 1, sizeof(const struct activity *));
	for (size_t i = 0; i < count; i++)
		tracks->activities[i] = entries[i].activity;
	for (size_t first = 0, end; first < count; first = end) {
		enum track_kind kind = entries[first].kind;
		struct track *track = &tracks->items[tracks->count++];
		bool takes_the_rest = ++used[kind] == sorts[kind].limit;

		for (end = first + 1; end < count && entries[end].kind == kind; end++)
			if (!takes_the_rest && compare_entries(&entries[first], &entries[end]) != 0)
				break;
		*track = (struct track){ kind, .activities = tracks->activities + first,
					 .activity_count = end - first };
		if (entries[first].track == TRACK_SHARED ||
		    compare_entries(&entries[first], &entries[end - 1]) != 0)
			phrase_add(&track->title, kind == TRACK_LOSSES ? INK_WARNING : INK_DIM,
				   "%s", sorts[kind].others);
		else
			title_track(track, tracks, timeline, total);
		sum_up_track(track);
	}
	free(entries);
	return tracks;
}

void tracks_destroy(struct tracks *tracks)
{
	free(tracks->activities);
	free(tracks);
}
