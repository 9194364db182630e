#include "hitches.h"

#include "causes.h"
#include "common/record.h"
#include "stream/hitch_rule.h"
#include "usual.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With eight usual frames sampled a second, the last two seconds weigh most. */
#define RECENT_MEMORY 0.93
#define STALE_BUDGET_NS (3 * NS_PER_S)

struct client_hitches {
	struct usual recent, of_run;
	int64_t sampled_at_ns;
	struct hitch latest, freeze; /* each has no duration where there is none */
};

static struct hitch_rule *rule_of(struct hitches *hitches, struct process *process)
{
	struct hitch_rule **rule = process_state(process, hitches->slot);

	if (!*rule) {
		*rule = pool_take(&hitches->rules, sizeof(**rule));
		**rule = (struct hitch_rule){ 0 };
	}
	return *rule;
}

static void forget_rule(void *context, struct process *process)
{
	struct hitches *hitches = context;
	struct hitch_rule **rule = process_state(process, hitches->slot);

	if (*rule)
		pool_give(&hitches->rules, *rule);
	*rule = NULL;
}

void hitches_init(struct hitches *hitches, struct tasks *tasks, const struct clock *clock,
		  const struct account_options *options, struct gpu_oracle gpu)
{
	*hitches = (struct hitches){ .clock = clock,
				     .observer = &options->observer,
				     .gpu = gpu,
				     .stall_ns = options->stall_ns };
	hitches->slot = tasks_add_user(tasks, &(struct tasks_user){ .process_size = sizeof(void *),
								    .context = hitches,
								    .process_ended = forget_rule });
}

void hitches_finish(struct hitches *hitches)
{
	for (size_t window = 0; window < WINDOW_COUNT; window++)
		free(hitches->longest[window].items);
	pool_finish(&hitches->rules);
	free(hitches->parts);
	free(hitches->path);
}

void hitches_clear_window(struct hitches *hitches, size_t window)
{
	hitches->longest[window].count = 0;
}

void hitches_put_path(struct hitches *hitches, const struct event *event)
{
	if (!hitches->path) {
		hitches->path = allocate(1, sizeof(*hitches->path));
		hitches->parts = allocate(1, sizeof(*hitches->parts));
	}
	path_put(hitches->path, event);
}

static struct client_hitches *state_of(struct client *client)
{
	if (!client->hitches)
		client->hitches = allocate(1, sizeof(*client->hitches));
	return client->hitches;
}

static void explain(const struct hitches *hitches, const struct usual *usual, bool has_path,
		    struct hitch *hitch)
{
	if (has_path) {
		size_t leading = usual_find_growth(usual, hitches->parts, hitches->path->pid,
						   hitch->usual_ns);

		parts_describe(hitches->path, hitches->parts, leading, hitch);
	} else {
		hitch->part_count = 1;
		hitch->parts[0] =
			(struct hitch_part){ .cause = CAUSE_UNKNOWN, .ns = hitch->duration_ns };
		snprintf(hitch->parts[0].detail, NAME_SIZE, "%s",
			 hitches->path ? "no path was recorded for this frame"
				       : "the scheduler was not traced");
	}
	hitch->cause = hitch->parts[0].cause;
	hitch_summarise(hitch);
}

static void keep_if_among_longest(struct longest_hitches *longest, const struct hitch *hitch)
{
	if (longest->count < HITCH_LIMIT) {
		longest->items = grow_array(longest->items, &longest->capacity, longest->count + 1,
					    sizeof(*hitch));
		longest->items[longest->count++] = *hitch;
		return;
	}

	struct hitch *shortest = longest->items;

	for (size_t i = 1; i < longest->count; i++) {
		if (longest->items[i].duration_ns < shortest->duration_ns)
			shortest = &longest->items[i];
	}
	if (hitch->duration_ns > shortest->duration_ns)
		*shortest = *hitch;
}

static void count_hitch(struct hitches *hitches, struct client *client, const struct hitch *hitch)
{
	for (size_t window = 0; window < hitches->clock->windows; window++) {
		struct cause_total *total = &client->tally[window].hitch_causes[hitch->cause];

		total->count++;
		total->ns = add_saturating(total->ns, hitch->duration_ns);
		if (client->is_shown)
			keep_if_among_longest(&hitches->longest[window], hitch);
	}
	if (client->history)
		history_add_hitch(client->history, hitch->duration_ns, hitch->cause);
}

static size_t list_spans(const struct hitches *hitches, struct path_span spans[PATH_SLICE_LIMIT])
{
	const struct path *path = hitches->path;

	for (size_t i = 0; i < path->slice_count; i++) {
		const struct slice *slice = &path->slices[i];
		const struct step *step = &path->steps[slice->step];

		/* The span is that of the thread that waited, not of the one that held its CPU. */
		if (slice->state == PATH_PREEMPTED && step->parent != PATH_NO_PARENT)
			step = &path->steps[step->parent];
		spans[i] = (struct path_span){
			slice->start_ns, slice->duration_ns, hitches->parts->slice_causes[i],
			step->pid,       step->tid,          step->process,
			step->thread
		};
	}
	return path->slice_count;
}

static void observe(const struct hitches *hitches, const struct client *client,
		    const struct event *event, const struct hitch *hitch, bool has_path)
{
	const struct account_observer *observer = hitches->observer;
	struct path_span spans[PATH_SLICE_LIMIT];

	if (!observer->frame || !client->is_shown || hitches->clock->is_before_range)
		return;
	observer->frame(observer->context,
			&(struct frame_span){
				.client = client->label,
				.tid = event->tid,
				.source = event->frame.source,
				.start_ns = event->time_ns - event->frame.duration_ns,
				.duration_ns = event->frame.duration_ns,
				.hitch = hitch,
				.path = spans,
				.path_count = hitch && has_path ? list_spans(hitches, spans) : 0,
			});
}

static void add_usual_frame(const struct hitches *hitches, struct client_hitches *state)
{
	usual_add(&state->recent, hitches->parts, hitches->path->pid, RECENT_MEMORY);
	if (!hitches->clock->is_before_range)
		usual_add(&state->of_run, hitches->parts, hitches->path->pid, 1);
	state->sampled_at_ns = hitches->clock->now;
}

void hitches_put_frame(struct hitches *hitches, struct process *process, struct client *client,
		       const struct event *event)
{
	int64_t duration_ns = event->frame.duration_ns;

	if (duration_ns <= 0 || duration_ns > RECORD_TIME_LIMIT)
		return;

	struct hitch_rule *rule = rule_of(hitches, process);
	int64_t start_ns = event->time_ns - duration_ns;
	int64_t least_ns = duration_ns - min_i64(max_i64(event->frame.rounding_ns, 0), duration_ns);
	bool is_open = event->kind == EVENT_FREEZE;
	bool has_path =
		hitches->path && path_covers(hitches->path, event->pid, start_ns, event->time_ns);
	bool is_hitch = is_open || hitch_rule_is_hitch(rule, least_ns, hitches->stall_ns);
	struct hitch *hitch = NULL;

	if (has_path)
		parts_of_path(hitches->path, hitches->gpu,
			      is_hitch ? duration_ns - hitch_rule_usual_ns(rule) : 0,
			      hitches->parts);
	if (is_hitch) {
		struct client_hitches *state = state_of(client);

		hitch = is_open ? &state->freeze : &state->latest;
		*hitch = (struct hitch){ .client = client->label,
					 .start_ns = start_ns,
					 .duration_ns = duration_ns,
					 .usual_ns = hitch_rule_usual_ns(rule),
					 .is_open = is_open };
		explain(hitches, &state->recent, has_path, hitch);
	}
	if (is_open)
		return;
	if (hitch)
		count_hitch(hitches, client, hitch);
	else if (has_path)
		add_usual_frame(hitches, state_of(client));
	if (client->hitches)
		client->hitches->freeze.duration_ns = 0;
	hitch_rule_add(rule, duration_ns, hitch != NULL);
	observe(hitches, client, event, hitch, has_path);
}

void hitches_fill_client(const struct hitches *hitches, const struct client *client, size_t window,
			 struct client_figures *row)
{
	const struct client_hitches *state = client->hitches;

	memcpy(row->hitch_causes, client->tally[window].hitch_causes, sizeof(row->hitch_causes));
	memcpy(row->run_hitch_causes, client->tally[WINDOW_TOTAL].hitch_causes,
	       sizeof(row->run_hitch_causes));
	row->hitches = row->frames == NOT_MEASURED ? NOT_MEASURED : 0;
	for (size_t cause = 0; cause < CAUSE_COUNT && row->hitches >= 0; cause++)
		row->hitches += row->hitch_causes[cause].count;
	if (state && window == WINDOW_TOTAL)
		row->frame_budget = usual_budget(&state->of_run);
	else if (state && hitches->clock->now - state->sampled_at_ns <= STALE_BUDGET_NS)
		row->frame_budget = usual_budget(&state->recent);
}

/* NULL unless the client was frozen within the window, and has shown no frame since. */
static const struct hitch *freeze_of(const struct clock *clock, const struct client *client,
				     size_t window)
{
	const struct hitch *freeze = client->hitches ? &client->hitches->freeze : NULL;

	return freeze && freeze->duration_ns &&
			       freeze->start_ns + freeze->duration_ns > clock->window_start[window]
		       ? freeze
		       : NULL;
}

static int longest_first(const void *left, const void *right)
{
	const struct hitch *a = left, *b = right;

	if (a->duration_ns != b->duration_ns)
		return a->duration_ns > b->duration_ns ? -1 : 1;
	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void hitches_fill(const struct hitches *hitches, struct client *const *listed, size_t window,
		  struct snapshot *snapshot)
{
	const struct longest_hitches *ended = &hitches->longest[window];
	struct longest_hitches all = { allocate(ended->count, sizeof(struct hitch)), ended->count,
				       ended->count };

	for (size_t i = 0; i < ended->count; i++)
		all.items[i] = ended->items[i];
	for (size_t i = 0; i < snapshot->client_count; i++) {
		const struct hitch *freeze = freeze_of(hitches->clock, listed[i], window);

		if (freeze)
			keep_if_among_longest(&all, freeze);
		if (listed[i]->hitches && snapshot->headline &&
		    snapshot->headline->label.id == listed[i]->label.id)
			snapshot->latest_hitch = freeze ? *freeze : listed[i]->hitches->latest;
	}
	qsort(all.items, all.count, sizeof(*all.items), longest_first);
	snapshot->hitches = all.items;
	snapshot->hitch_count = all.count;
	snapshot->paths_measured = hitches->path != NULL;
}
