/*
 * There are two kinds of evidence, and each can mislead alone. The GPU's load says whether it is
 * the limit, but not what else is. The frame budget says where the game's time goes, but a driver
 * may spin or poll while it waits for the GPU, and a GPU-bound game may wait for the display
 * server. So a full load overrules the budget, and otherwise the budget names the limit.
 */
#include "verdict.h"

#include "clients.h"

#include <stdlib.h>
#include <string.h>

enum {
	PERCENT = SHARE_WHOLE / 100,
	FEWEST_FRAMES = 2,
	REFRESH_TOLERANCE_PERCENT = 2,
	HELD_UP_SHARE = 20 * PERCENT,
	RIVAL_BUSY_SHARE = 25 * PERCENT,
	BOUND_LOAD = 90 * PERCENT,
	UNBOUND_LOAD = 80 * PERCENT,
	BOUND_BLOCKED_SHARE = 50 * PERCENT,
	BOUND_OUTSTANDING_SHARE = 90 * PERCENT,
	LOAD_SAMPLING_ERROR = 15 * PERCENT,

	/* Of the frame budget. */
	FEWEST_SAMPLED_FRAMES = 4,
	STALE_BUDGET_PERCENT = 30,
	STEADY_PERCENT = 3,
	MOST_UNKNOWN_SHARE = 25 * PERCENT,
	HEADROOM_SHARE = 10 * PERCENT,
	LEADING_SHARE = 50 * PERCENT,
	CPU_BOUND_SHARE = 75 * PERCENT,
};

#define SETTLE_NS (1400 * NS_PER_MS)

struct evidence {
	const struct snapshot *snapshot;
	const struct client_figures *game;
	const struct gpu_figures *gpu; /* that it renders on, or NULL */
	int64_t load;
	bool is_full, is_steady, has_budget, was_short_of_cpu;
	int64_t shares[CAUSE_COUNT]; /* of a usual frame; all 0 without a budget */
};

static bool is_within_percent(int64_t value, int64_t of, int64_t percent)
{
	return llabs(value - of) <= of / 100 * percent;
}

static bool can_trust_budget(const struct client_figures *game)
{
	const struct frame_budget *budget = &game->frame_budget;

	return budget->frames >= FEWEST_SAMPLED_FRAMES && budget->frame_ns > 0 &&
	       is_within_percent(budget->frame_ns, game->frame_mean_ns, STALE_BUDGET_PERCENT) &&
	       share_of(budget->ns[CAUSE_UNKNOWN], budget->frame_ns) <= MOST_UNKNOWN_SHARE;
}

static struct evidence evidence_of(const struct verdict_state *state,
				   const struct snapshot *snapshot)
{
	const struct client_figures *game = snapshot->headline;
	struct evidence found = {
		.snapshot = snapshot,
		.game = game,
		.gpu = snapshot->headline_gpu,
		.load = snapshot->headline_gpu ? snapshot->headline_gpu->load : NOT_MEASURED,
		.is_steady = is_within_percent(game->frame_mean_ns, state->frame_mean_ns,
					       STEADY_PERCENT),
		.has_budget = can_trust_budget(game),
		.was_short_of_cpu = state->candidate.limit == LIMIT_PREEMPTED,
	};

	found.is_full =
		found.load >= (state->shown.kind == VERDICT_GPU_BOUND ? UNBOUND_LOAD : BOUND_LOAD);
	for (size_t cause = 0; cause < CAUSE_COUNT && found.has_budget; cause++)
		found.shares[cause] =
			share_of(game->frame_budget.ns[cause], game->frame_budget.frame_ns);
	return found;
}

/*
 * Vblanks cannot tell, since under variable refresh they follow the game. The game's output is
 * the focused window's if it has the focus. Otherwise it may be any, so all must match, unless the
 * game is seen to wait for the display.
 */
static bool is_at_refresh_rate(const struct evidence *found)
{
	const struct snapshot *snapshot = found->snapshot;
	const struct client_figures *game = found->game;
	bool waits_for_display =
		max_i64(found->shares[CAUSE_DISPLAY],
			share_of(game->display_wait_ns, snapshot->duration_ns)) >= HEADROOM_SHARE;
	size_t matches = 0;

	for (size_t i = 0; i < snapshot->output_count; i++) {
		const struct output_figures *output = &snapshot->outputs[i];
		int64_t period_ns = output->refresh_mhz ? 1000 * NS_PER_S / output->refresh_mhz : 0;
		bool is_match = is_within_percent(game->frame_mean_ns, period_ns,
						  REFRESH_TOLERANCE_PERCENT);

		if (output->has_focus && game->has_focus)
			return is_match;
		matches += is_match;
	}
	return matches &&
	       (matches == snapshot->output_count || (waits_for_display && !found->is_full));
}

static bool is_held_up(const struct snapshot *snapshot, const struct client_figures *client)
{
	if (!client->behind.count)
		return false;

	const struct blame *worst = &client->behind.items[0];

	if (worst->ns != NOT_MEASURED)
		return share_of(worst->ns, snapshot->duration_ns) >= HELD_UP_SHARE;
	return worst->busy_share >= RIVAL_BUSY_SHARE &&
	       share_of(client->blocked_ns, snapshot->duration_ns) >= HELD_UP_SHARE;
}

/* Without its requests, a wait for the GPU cannot be told from one for the display. */
static bool waits_for_own_work(const struct evidence *found)
{
	const struct client_figures *game = found->game;
	int64_t duration_ns = found->snapshot->duration_ns;

	if (game->requests <= 0)
		return false;
	if (found->has_budget)
		return found->shares[CAUSE_GPU] >= LEADING_SHARE;
	return share_of(game->direct_blocked_ns, duration_ns) >= BOUND_BLOCKED_SHARE ||
	       share_of(game->blocked_ns, duration_ns) >= BOUND_OUTSTANDING_SHARE;
}

/* NVIDIA's driver spins while it waits for the GPU, which reads as CPU time. */
static bool may_be_spinning(const struct evidence *found)
{
	for (size_t i = 0; i < found->snapshot->gpu_count; i++) {
		const struct gpu_figures *gpu = &found->snapshot->gpus[i];

		if ((!found->gpu || gpu == found->gpu) && strcmp(gpu->driver, "nvidia") == 0 &&
		    !gpu->is_asleep && (gpu->load == NOT_MEASURED || gpu->load >= BOUND_LOAD))
			return true;
	}
	return false;
}

/* Timers also end the sleeps of a thread that polls, but only a limiter keeps the rate even. */
static bool is_limited_by_timer(const struct evidence *found)
{
	return found->shares[CAUSE_SLEEP] >= HEADROOM_SHARE && found->is_steady &&
	       found->shares[CAUSE_GPU] < LEADING_SHARE;
}

static enum frame_limit limit_in_budget(const struct evidence *found)
{
	const int64_t *shares = found->shares;
	int64_t running = shares[CAUSE_CPU] + shares[CAUSE_SHADER];
	bool gpu_has_headroom = found->load != NOT_MEASURED && !found->is_full;

	if (is_limited_by_timer(found))
		return LIMIT_FRAME_LIMITER;
	if (shares[CAUSE_DISPLAY] >= LEADING_SHARE && gpu_has_headroom)
		return LIMIT_DISPLAY;
	if (may_be_spinning(found) || running + shares[CAUSE_PREEMPTED] < CPU_BOUND_SHARE)
		return LIMIT_UNKNOWN;
	/* Beside one busy rival the two are about equal, and a verdict that flips never settles. */
	if (found->was_short_of_cpu)
		running = running * 2 / 3;
	return running >= shares[CAUSE_PREEMPTED] ? LIMIT_CPU : LIMIT_PREEMPTED;
}

static struct verdict is(enum verdict_kind kind)
{
	return (struct verdict){ .kind = kind };
}

static struct verdict none(enum verdict_gap gap)
{
	return (struct verdict){ .kind = VERDICT_NONE, .gap = gap };
}

static struct verdict not_gpu_bound(const struct evidence *found, enum frame_limit limit)
{
	struct verdict verdict = { .kind = VERDICT_NOT_GPU_BOUND, .limit = limit };

	if (limit == LIMIT_CPU && found->shares[CAUSE_CPU] >= found->shares[CAUSE_SHADER])
		memcpy(verdict.thread, found->game->frame_budget.busiest_thread,
		       sizeof(verdict.thread));
	return verdict;
}

/* GAP_NONE where a full load is known to be the game's. */
static enum verdict_gap doubt_in_full_load(const struct evidence *found)
{
	int64_t own_share = found->game->busy_share;

	if (found->gpu->load_doubt == LOAD_UNEXPLAINED)
		return GAP_LOAD_UNEXPLAINED;
	if (found->gpu->load_doubt == LOAD_COUNTS_QUEUES)
		return GAP_LOAD_COUNTS_QUEUES;
	if (own_share != NOT_MEASURED && own_share < found->load / 2 && !waits_for_own_work(found))
		return GAP_LOAD_OF_OTHERS;
	return GAP_NONE;
}

static struct verdict judge_by_load_and_budget(const struct evidence *found)
{
	enum frame_limit limit = limit_in_budget(found);
	enum verdict_gap doubt = found->is_full ? doubt_in_full_load(found) : GAP_NONE;

	if (found->is_full && doubt == GAP_NONE)
		return limit == LIMIT_FRAME_LIMITER ? none(GAP_CONFLICT) : is(VERDICT_GPU_BOUND);
	if (limit != LIMIT_UNKNOWN)
		return not_gpu_bound(found, limit);
	if (found->is_full)
		return none(doubt);
	if (found->load == NOT_MEASURED && waits_for_own_work(found))
		return is(VERDICT_GPU_BOUND);
	if (found->load == NOT_MEASURED)
		return none(found->gpu || !found->snapshot->gpu_count ? GAP_NO_LOAD
								      : GAP_GPU_UNKNOWN);
	if (found->shares[CAUSE_GPU] < LEADING_SHARE)
		return is(VERDICT_NOT_GPU_BOUND);
	/* A game that takes turns with the GPU never fills it. */
	return found->shares[CAUSE_GPU] <= found->load + LOAD_SAMPLING_ERROR ? is(VERDICT_GPU_BOUND)
									     : none(GAP_CONFLICT);
}

static struct verdict judge(const struct evidence *found)
{
	const struct client_figures *game = found->game;

	if (found->snapshot->lost_events)
		return none(GAP_LOST_EVENTS);
	if (game->frames < (found->has_budget ? 1 : FEWEST_FRAMES))
		return none(GAP_NO_FRAMES);
	if (is_at_refresh_rate(found))
		return is(VERDICT_AT_REFRESH_RATE);
	if (is_held_up(found->snapshot, game))
		return (struct verdict){ .kind = VERDICT_HELD_UP,
					 .held_up_by = game->behind.items[0].client };
	return judge_by_load_and_budget(found);
}

static bool agree(const struct verdict *a, const struct verdict *b)
{
	return a->kind == b->kind && a->limit == b->limit && a->held_up_by.id == b->held_up_by.id;
}

struct verdict verdict_update(struct verdict_state *state, const struct snapshot *interval)
{
	uint64_t client_id = interval->headline ? interval->headline->label.id : 0;

	if (client_id != state->client_id)
		*state = (struct verdict_state){ .client_id = client_id };
	if (!client_id)
		return state->shown;

	struct evidence evidence = evidence_of(state, interval);
	struct verdict found = judge(&evidence);

	state->frame_mean_ns = interval->headline->frame_mean_ns;
	if (!agree(&found, &state->candidate))
		state->candidate_ns = 0;
	state->candidate = found;
	state->candidate_ns = add_saturating(state->candidate_ns, interval->duration_ns);
	state->unconfirmed_ns = add_saturating(state->unconfirmed_ns, interval->duration_ns);
	if (state->candidate_ns >= SETTLE_NS || agree(&found, &state->shown)) {
		state->shown = found;
		state->unconfirmed_ns = 0;
	} else if (state->shown.kind == VERDICT_NONE || state->unconfirmed_ns >= 2 * SETTLE_NS) {
		state->shown = none(GAP_UNSETTLED);
	}
	return state->shown;
}
