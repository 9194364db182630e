#include "activity.h"

#include <math.h>
#include <stdlib.h>

/* A mark claims as much as a span of this length. */
#define MARK_CLAIM_NS 1e5

void activities_finish(struct activities *activities)
{
	struct activity *activity;

	for (size_t cursor = 0; (activity = activities_next(activities, &cursor));)
		free(activity);
	map_finish(&activities->by_key);
}

void activities_begin_at(struct activities *activities, int64_t time_ns)
{
	if (!activities->has_origin)
		activities->origin_ns = time_ns;
	activities->has_origin = true;
}

struct activity *activities_next(const struct activities *activities, size_t *cursor)
{
	while (*cursor < activities->by_key.capacity) {
		struct activity *activity = activities->by_key.slots[(*cursor)++].value;

		if (activity)
			return activity;
	}
	return NULL;
}

static uint64_t packed(struct activity_key key)
{
	return (key.client << 3 | key.kind) << 32 | key.track;
}

/* Engines are few, so each keeps its track. */
static struct activity_key shared_key(struct activity_key key)
{
	bool is_engine = key.kind == ACTIVITY_RUNNING || key.kind == ACTIVITY_PENDING;

	return (struct activity_key){ key.kind, is_engine ? key.track : TRACK_SHARED, 0 };
}

static bool is_shared(struct activity_key key)
{
	return packed(key) == packed(shared_key(key));
}

static float combine(enum activity_kind kind, float a, float b)
{
	if (kind == ACTIVITY_FRAMES)
		return a > b ? a : b;
	return a + b;
}

static struct activity *find_or_add(struct activities *activities, struct activity_key key)
{
	struct activity *activity = map_get(&activities->by_key, packed(key));

	if (activity)
		return activity;
	activity = allocate(1, sizeof(*activity));
	activity->key = key;
	map_put(&activities->by_key, packed(key), activity);
	activities->own_count += !is_shared(key);
	return activity;
}

/* Returns the claim of the activity that it gave up. */
static double merge_lightest(struct activities *activities)
{
	struct activity *lightest = NULL, *activity;

	for (size_t cursor = 0; (activity = activities_next(activities, &cursor));)
		if (!is_shared(activity->key) && (!lightest || activity->claim < lightest->claim))
			lightest = activity;
	if (!lightest)
		return 0;

	struct activity *shared = find_or_add(activities, shared_key(lightest->key));
	double claim = lightest->claim;

	for (size_t i = 0; i < ACTIVITY_BINS; i++) {
		shared->bins[i] = combine(shared->key.kind, shared->bins[i], lightest->bins[i]);
		shared->has_mark[i] |= lightest->has_mark[i];
	}
	shared->spans += lightest->spans;
	shared->open_spans += lightest->open_spans;
	shared->marks += lightest->marks;
	shared->total_ns = add_saturating(shared->total_ns, lightest->total_ns);
	shared->longest_ns = max_i64(shared->longest_ns, lightest->longest_ns);
	shared->reaches_back_ns = max_i64(shared->reaches_back_ns, lightest->reaches_back_ns);
	free(map_remove(&activities->by_key, packed(lightest->key)));
	activities->own_count--;
	activities->has_merged = true;
	return claim;
}

struct activity *activities_get(struct activities *activities, struct activity_key key)
{
	struct activity *activity = map_get(&activities->by_key, packed(key));

	if (activity)
		return activity;

	/* A newcomer inherits the claim, or a late game would forever be the next to go. */
	double claim = activities->own_count == ACTIVITY_LIMIT ? merge_lightest(activities) : 0;

	activity = find_or_add(activities, key);
	activity->claim = claim;
	return activity;
}

static void halve(struct activity *activity)
{
	for (size_t i = 0; i < ACTIVITY_BINS; i++) {
		bool is_used = i < ACTIVITY_BINS / 2;

		activity->bins[i] = is_used ? combine(activity->key.kind, activity->bins[2 * i],
						      activity->bins[2 * i + 1])
					    : 0;
		activity->has_mark[i] =
			is_used && (activity->has_mark[2 * i] || activity->has_mark[2 * i + 1]);
	}
}

/* Makes room for a time, and returns it counted from the origin. */
static int64_t make_room(struct activities *activities, int64_t time_ns)
{
	int64_t offset = max_i64(time_ns - activities->origin_ns, 0);
	struct activity *activity;

	for (; offset >> activities->shift >= ACTIVITY_BINS; activities->shift++)
		for (size_t cursor = 0; (activity = activities_next(activities, &cursor));)
			halve(activity);
	return offset;
}

void activities_add_span(struct activities *activities, struct activity *activity, int64_t start_ns,
			 int64_t end_ns)
{
	int64_t length_ns = max_i64(end_ns - start_ns, 0);
	int64_t end = make_room(activities, end_ns), start = start_ns - activities->origin_ns;

	activity->spans++;
	activity->total_ns = add_saturating(activity->total_ns, length_ns);
	activity->longest_ns = max_i64(activity->longest_ns, length_ns);
	activity->claim += (double)length_ns;
	if (end_ns >= activities->origin_ns)
		activity->reaches_back_ns = max_i64(activity->reaches_back_ns, -start);
	for (int64_t time = max_i64(start, 0); time < end;) {
		int64_t bin = time >> activities->shift;
		int64_t next = min_i64((bin + 1) << activities->shift, end);
		int64_t value = activity->key.kind == ACTIVITY_FRAMES ? length_ns : next - time;

		activity->bins[bin] =
			combine(activity->key.kind, activity->bins[bin], (float)value);
		time = next;
	}
}

void activities_add_mark(struct activities *activities, struct activity *activity, int64_t time_ns)
{
	int64_t offset = make_room(activities, time_ns);

	activity->has_mark[offset >> activities->shift] = true;
	activity->marks++;
	activity->claim += MARK_CLAIM_NS;
}

struct activity_sample activities_sample(const struct activities *activities,
					 const struct activity *activity, int64_t base_ns,
					 double from_ns, double to_ns)
{
	double bin_ns = ldexp(1, activities->shift),
	       base = (double)(base_ns - activities->origin_ns);
	double from = (base + from_ns) / bin_ns, to = (base + to_ns) / bin_ns;
	double lead = fmin(to, 0) - fmax(from, (double)-activity->reaches_back_ns / bin_ns);
	double sum = fmax(lead, 0) * bin_ns, longest = lead > 0 ? activity->bins[0] : 0;
	struct activity_sample sample = { 0 };

	for (int i = (int)fmin(fmax(from, 0), ACTIVITY_BINS); i < ACTIVITY_BINS && i < to; i++) {
		sum += activity->bins[i] * (fmin(i + 1, to) - fmax(i, from));
		longest = fmax(longest, activity->bins[i]);
		sample.has_mark |= activity->has_mark[i] && i >= from;
	}
	sample.value = activity->key.kind == ACTIVITY_FRAMES ? longest : sum / (to_ns - from_ns);
	return sample;
}
