#include "tracks.h"

#include <math.h>
#include <stdlib.h>

/* A mark claims as much as a span of this length. */
#define MARK_CLAIM_NS 1e5

void tracks_finish(struct tracks *tracks)
{
	struct track *track;

	for (size_t cursor = 0; (track = tracks_next(tracks, &cursor));)
		free(track);
	map_finish(&tracks->by_key);
}

void tracks_begin_at(struct tracks *tracks, int64_t time_ns)
{
	if (!tracks->has_origin)
		tracks->origin_ns = time_ns;
	tracks->has_origin = true;
}

struct track *tracks_next(const struct tracks *tracks, size_t *cursor)
{
	while (*cursor < tracks->by_key.capacity) {
		struct track *track = tracks->by_key.slots[(*cursor)++].value;

		if (track)
			return track;
	}
	return NULL;
}

static uint64_t packed(struct track_key key)
{
	return (key.client << 3 | key.kind) << 32 | key.lane;
}

/* Engines are few, so each keeps its lane. */
static struct track_key shared_key(struct track_key key)
{
	bool is_engine = key.kind == TRACK_RUNNING || key.kind == TRACK_PENDING;

	return (struct track_key){ key.kind, is_engine ? key.lane : LANE_SHARED, 0 };
}

static bool is_shared(struct track_key key)
{
	return packed(key) == packed(shared_key(key));
}

static float combine(enum track_kind kind, float a, float b)
{
	if (kind == TRACK_FRAMES)
		return a > b ? a : b;
	return a + b;
}

static struct track *find_or_add(struct tracks *tracks, struct track_key key)
{
	struct track *track = map_get(&tracks->by_key, packed(key));

	if (track)
		return track;
	track = allocate(1, sizeof(*track));
	track->key = key;
	map_put(&tracks->by_key, packed(key), track);
	tracks->own_count += !is_shared(key);
	return track;
}

/* Returns the claim of the track that it gave up. */
static double merge_lightest(struct tracks *tracks)
{
	struct track *lightest = NULL, *track;

	for (size_t cursor = 0; (track = tracks_next(tracks, &cursor));)
		if (!is_shared(track->key) && (!lightest || track->claim < lightest->claim))
			lightest = track;
	if (!lightest)
		return 0;

	struct track *shared = find_or_add(tracks, shared_key(lightest->key));
	double claim = lightest->claim;

	for (size_t i = 0; i < TRACK_BINS; i++) {
		shared->bins[i] = combine(shared->key.kind, shared->bins[i], lightest->bins[i]);
		shared->has_mark[i] |= lightest->has_mark[i];
	}
	shared->spans += lightest->spans;
	shared->open_spans += lightest->open_spans;
	shared->marks += lightest->marks;
	shared->total_ns = add_saturating(shared->total_ns, lightest->total_ns);
	shared->longest_ns = max_i64(shared->longest_ns, lightest->longest_ns);
	shared->reaches_back_ns = max_i64(shared->reaches_back_ns, lightest->reaches_back_ns);
	free(map_remove(&tracks->by_key, packed(lightest->key)));
	tracks->own_count--;
	tracks->has_merged = true;
	return claim;
}

struct track *tracks_get(struct tracks *tracks, struct track_key key)
{
	struct track *track = map_get(&tracks->by_key, packed(key));

	if (track)
		return track;

	/* A newcomer inherits the claim, or a late game would forever be the next to go. */
	double claim = tracks->own_count == TRACK_LIMIT ? merge_lightest(tracks) : 0;

	track = find_or_add(tracks, key);
	track->claim = claim;
	return track;
}

static void halve(struct track *track)
{
	for (size_t i = 0; i < TRACK_BINS; i++) {
		bool is_used = i < TRACK_BINS / 2;

		track->bins[i] = is_used ? combine(track->key.kind, track->bins[2 * i],
						   track->bins[2 * i + 1])
					 : 0;
		track->has_mark[i] =
			is_used && (track->has_mark[2 * i] || track->has_mark[2 * i + 1]);
	}
}

/* Makes room for a time, and returns it counted from the origin. */
static int64_t make_room(struct tracks *tracks, int64_t time_ns)
{
	int64_t offset = max_i64(time_ns - tracks->origin_ns, 0);
	struct track *track;

	for (; offset >> tracks->shift >= TRACK_BINS; tracks->shift++)
		for (size_t cursor = 0; (track = tracks_next(tracks, &cursor));)
			halve(track);
	return offset;
}

void tracks_add_span(struct tracks *tracks, struct track *track, int64_t start_ns, int64_t end_ns)
{
	int64_t length_ns = max_i64(end_ns - start_ns, 0);
	int64_t end = make_room(tracks, end_ns), start = start_ns - tracks->origin_ns;

	track->spans++;
	track->total_ns = add_saturating(track->total_ns, length_ns);
	track->longest_ns = max_i64(track->longest_ns, length_ns);
	track->claim += (double)length_ns;
	if (end_ns >= tracks->origin_ns)
		track->reaches_back_ns = max_i64(track->reaches_back_ns, -start);
	for (int64_t time = max_i64(start, 0); time < end;) {
		int64_t bin = time >> tracks->shift;
		int64_t next = min_i64((bin + 1) << tracks->shift, end);
		int64_t value = track->key.kind == TRACK_FRAMES ? length_ns : next - time;

		track->bins[bin] = combine(track->key.kind, track->bins[bin], (float)value);
		time = next;
	}
}

void tracks_add_mark(struct tracks *tracks, struct track *track, int64_t time_ns)
{
	int64_t offset = make_room(tracks, time_ns);

	track->has_mark[offset >> tracks->shift] = true;
	track->marks++;
	track->claim += MARK_CLAIM_NS;
}

struct track_sample tracks_sample(const struct tracks *tracks, const struct track *track,
				  int64_t base_ns, double from_ns, double to_ns)
{
	double bin_ns = ldexp(1, tracks->shift), base = (double)(base_ns - tracks->origin_ns);
	double from = (base + from_ns) / bin_ns, to = (base + to_ns) / bin_ns;
	double lead = fmin(to, 0) - fmax(from, (double)-track->reaches_back_ns / bin_ns);
	double sum = fmax(lead, 0) * bin_ns, longest = lead > 0 ? track->bins[0] : 0;
	struct track_sample sample = { 0 };

	for (int i = (int)fmin(fmax(from, 0), TRACK_BINS); i < TRACK_BINS && i < to; i++) {
		sum += track->bins[i] * (fmin(i + 1, to) - fmax(i, from));
		longest = fmax(longest, track->bins[i]);
		sample.has_mark |= track->has_mark[i] && i >= from;
	}
	sample.value = track->key.kind == TRACK_FRAMES ? longest : sum / (to_ns - from_ns);
	return sample;
}
