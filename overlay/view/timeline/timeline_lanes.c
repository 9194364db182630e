/* Chooses the timeline's lanes and colours, and words each lane's label. */
#include "timeline.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static const struct lane_sort {
	size_t limit;
	const char *others; /* the title of the lane that sums what is past the limit */
} sorts[] = {
	[LANE_FRAMES] = { FRAME_LANE_LIMIT, "other clients' frames" },
	[LANE_ENGINE] = { ENGINE_LANE_LIMIT, "other engines" },
	[LANE_THREAD] = { THREAD_LANE_LIMIT, "other threads" },
	[LANE_VBLANKS] = { VBLANK_LANE_LIMIT, "other displays" },
	[LANE_LOSSES] = { 1, "events missing" },
};

static const enum lane_kind lane_kinds[] = {
	[TRACK_RUNNING] = LANE_ENGINE, [TRACK_PENDING] = LANE_ENGINE,  [TRACK_WAITS] = LANE_THREAD,
	[TRACK_FRAMES] = LANE_FRAMES,  [TRACK_VBLANKS] = LANE_VBLANKS, [TRACK_LOSSES] = LANE_LOSSES,
};

/* A track with what decides its place. Those of one lane are equal in all of it. */
struct entry {
	const struct track *track;
	enum lane_kind kind;
	int64_t weight;
	uint32_t lane;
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
	if (a->lane != b->lane)
		return compare_numbers(a->lane, b->lane);
	return compare_numbers((int64_t)a->client, (int64_t)b->client);
}

static bool has_colour(const struct lanes *lanes, size_t count, uint8_t colour)
{
	for (size_t i = 0; i < count; i++)
		if (lanes->legend[i].colour == colour)
			return true;
	return false;
}

/* A client keeps its colour from the panel, unless a heavier one wears it. */
static void choose_colours(struct lanes *lanes, const struct snapshot *total)
{
	for (size_t i = 0; i < total->client_count; i++) {
		const struct client_figures *client = &total->clients[i];

		if (client->requests <= 0 && client->waits <= 0 && client->frames <= 0)
			continue;
		if (lanes->legend_count == COLOUR_COUNT || client->is_folded) {
			lanes->other_clients++;
			continue;
		}

		struct client_label label = client->label;

		while (has_colour(lanes, lanes->legend_count, label.colour))
			label.colour = (label.colour + 1) % COLOUR_COUNT;
		lanes->legend[lanes->legend_count++] = label;
	}
}

static const struct client_label *find_in_legend(const struct lanes *lanes, uint64_t client)
{
	for (size_t i = 0; i < lanes->legend_count; i++)
		if (lanes->legend[i].id == client)
			return &lanes->legend[i];
	return NULL;
}

enum ink lanes_ink(const struct lanes *lanes, uint64_t client)
{
	const struct client_label *label = find_in_legend(lanes, client);

	return label ? ink_of_colour(label->colour) : INK_DIM;
}

static void add_client(struct phrase *phrase, const struct lanes *lanes,
		       const struct client_label *client)
{
	const struct client_label *latest = find_in_legend(lanes, client->id);
	char name[NAME_SIZE];

	client_name(name, latest ? latest : client);
	phrase_add_styled(phrase, lanes_ink(lanes, client->id), SPAN_ELASTIC, name);
}

static const struct client_figures *find_process(const struct snapshot *total, uint32_t pid)
{
	for (size_t i = 0; i < total->client_count; i++)
		if ((uint32_t)total->clients[i].label.pid == pid && total->clients[i].frames > 0)
			return &total->clients[i];
	return NULL;
}

static void title_lane(struct lane *lane, const struct lanes *lanes,
		       const struct timeline *timeline, const struct snapshot *total)
{
	const struct track *track = lane->tracks[0];
	uint32_t number = track->key.lane;

	if (lane->kind == LANE_ENGINE) {
		const struct engine_name *engine = &timeline->engines[number];

		phrase_add(&lane->title, INK_TEXT, "%s",
			   engine->name[0] ? engine->name : "unknown engine");
		if (engine->device[0])
			phrase_add(&lane->title, INK_DIM, "  %s", engine->device);
	} else if (lane->kind == LANE_THREAD) {
		add_client(&lane->title, lanes, &track->client);
		if (strcmp(track->name, track->client.name) != 0) {
			phrase_add(&lane->title, INK_DIM, " ");
			phrase_add_styled(&lane->title, INK_TEXT, SPAN_ELASTIC, track->name);
		}
		phrase_add(&lane->title, INK_DIM, " %d", (int32_t)number);
		if (track->is_helper)
			phrase_add(&lane->detail, INK_DIM, "helper");
	} else if (lane->kind == LANE_FRAMES) {
		const struct client_figures *client = find_process(total, number);

		if (client)
			add_client(&lane->title, lanes, &client->label);
		else
			phrase_add(&lane->title, INK_TEXT, "pid %d", (int32_t)number);
		phrase_add(&lane->title, INK_TEXT, " frame time");
	} else {
		phrase_add(&lane->title, INK_TEXT, "vblanks");
		phrase_add(&lane->title, INK_DIM, " of display %u", number);
	}
}

static void add_count(struct phrase *phrase, int64_t count, const char *thing)
{
	phrase_add_item(phrase, INK_DIM, "%s %s%s", format_count(count).text, thing,
			count == 1 ? "" : "s");
}

static void sum_up_lane(struct lane *lane)
{
	int64_t spans = 0, open_spans = 0, marks = 0;

	for (size_t i = 0; i < lane->track_count; i++) {
		const struct track *track = lane->tracks[i];

		spans += track->spans;
		open_spans += track->open_spans;
		marks += track->marks;
		lane->longest_ns = max_i64(lane->longest_ns, track->longest_ns);
		lane->has_runs |= track->key.kind == TRACK_RUNNING;
	}
	if (lane->kind == LANE_ENGINE) {
		add_count(&lane->detail, marks, "request");
		if (!lane->has_runs)
			phrase_add_item(&lane->detail, INK_DIM, "%s",
					spans > 0 ? "starts not recorded" : "submissions only");
	} else if (lane->kind == LANE_THREAD || lane->kind == LANE_FRAMES) {
		add_count(&lane->detail, spans - open_spans,
			  lane->kind == LANE_THREAD ? "wait" : "frame");
		if (open_spans)
			phrase_add_item(&lane->detail, INK_DIM, "%s open",
					format_count(open_spans).text);
		phrase_add_item(&lane->detail, INK_DIM, "longest %s",
				format_duration(lane->longest_ns).text);
	}
}

/* The busiest engine and the most blocked thread come first, and a shared track last. */
static size_t list_entries(struct entry *entries, const struct tracks *tracks)
{
	int64_t requests[ENGINE_LIMIT + 1] = { 0 };
	const struct track *track;
	size_t count = 0;

	for (size_t cursor = 0; (track = tracks_next(tracks, &cursor));)
		if (track->key.kind == TRACK_PENDING)
			requests[track->key.lane] += track->marks;
	for (size_t cursor = 0; (track = tracks_next(tracks, &cursor));) {
		struct entry entry = { track, lane_kinds[track->key.kind], track->total_ns,
				       track->key.lane, track->key.client };

		if (entry.kind == LANE_ENGINE) {
			entry.weight = requests[entry.lane];
			entry.client = 0;
		} else if (entry.lane == LANE_SHARED) {
			entry.weight = -1;
		}
		entries[count++] = entry;
	}
	qsort(entries, count, sizeof(*entries), compare_entries);
	return count;
}

struct lanes *lanes_create(const struct timeline *timeline, const struct snapshot *total)
{
	struct lanes *lanes = allocate(1, sizeof(*lanes));
	struct entry *entries = allocate(timeline->tracks.by_key.count + 1, sizeof(*entries));
	size_t count = list_entries(entries, &timeline->tracks), used[ARRAY_LENGTH(sorts)] = { 0 };

	choose_colours(lanes, total);
	lanes->tracks = allocate(count + 1, sizeof(const struct track *));
	for (size_t i = 0; i < count; i++)
		lanes->tracks[i] = entries[i].track;
	for (size_t first = 0, end; first < count; first = end) {
		enum lane_kind kind = entries[first].kind;
		struct lane *lane = &lanes->items[lanes->count++];
		bool takes_the_rest = ++used[kind] == sorts[kind].limit;

		for (end = first + 1; end < count && entries[end].kind == kind; end++)
			if (!takes_the_rest && compare_entries(&entries[first], &entries[end]) != 0)
				break;
		*lane = (struct lane){ kind, .tracks = lanes->tracks + first,
				       .track_count = end - first };
		if (entries[first].lane == LANE_SHARED ||
		    compare_entries(&entries[first], &entries[end - 1]) != 0)
			phrase_add(&lane->title, kind == LANE_LOSSES ? INK_WARNING : INK_DIM, "%s",
				   sorts[kind].others);
		else
			title_lane(lane, lanes, timeline, total);
		sum_up_lane(lane);
	}
	free(entries);
	return lanes;
}

void lanes_destroy(struct lanes *lanes)
{
	free(lanes->tracks);
	free(lanes);
}
