#include "verdict.h"

#include "clients.h"

#include <stdlib.h>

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
};

#define SETTLE_NS (1400 * NS_PER_MS)

/*
 * Vblanks cannot tell, since under variable refresh they follow the game. The game's output is
 * the focused window's if it has the focus. Otherwise it may be any, so all must match.
 */
static bool is_at_refresh_rate(const struct snapshot *snapshot, const struct client_figures *client)
{
	size_t matches = 0;

	for (size_t i = 0; i < snapshot->output_count; i++) {
		const struct output_figures *output = &snapshot->outputs[i];
		int64_t period_ns = output->refresh_mhz ? 1000 * NS_PER_S / output->refresh_mhz : 0;
		bool is_match = llabs(client->frame_mean_ns - period_ns) <=
				period_ns * REFRESH_TOLERANCE_PERCENT / 100;

		if (output->has_focus && client->has_focus)
			return is_match;
		matches += is_match;
	}
	return matches && matches == snapshot->output_count;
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
static bool waits_for_own_work(const struct snapshot *snapshot, const struct client_figures *client)
{
	return client->requests > 0 &&
	       (share_of(client->direct_blocked_ns, snapshot->duration_ns) >= BOUND_BLOCKED_SHARE ||
		share_of(client->blocked_ns, snapshot->duration_ns) >= BOUND_OUTSTANDING_SHARE);
}

static struct verdict is(enum verdict_kind kind)
{
	return (struct verdict){ .kind = kind };
}

static struct verdict none(enum verdict_gap gap)
{
	return (struct verdict){ .kind = VERDICT_NONE, .gap = gap };
}

/* The whole rule. `shown` only lowers the bar for a game that is GPU-bound already. */
static struct verdict judge(const struct snapshot *snapshot, enum verdict_kind shown)
{
	const struct client_figures *game = snapshot->headline;
	const struct gpu_figures *gpu = snapshot->headline_gpu;
	int64_t load = gpu ? gpu->load : NOT_MEASURED;
	bool is_full = load >= (shown == VERDICT_GPU_BOUND ? UNBOUND_LOAD : BOUND_LOAD);

	if (snapshot->lost_events)
		return none(GAP_LOST_EVENTS);
	if (game->frames < FEWEST_FRAMES)
		return none(GAP_NO_FRAMES);
	if (is_at_refresh_rate(snapshot, game))
		return is(VERDICT_AT_REFRESH_RATE);
	if (is_held_up(snapshot, game))
		return (struct verdict){ .kind = VERDICT_HELD_UP,
					 .held_up_by = game->behind.items[0].client };
	if (load == NOT_MEASURED && waits_for_own_work(snapshot, game))
		return is(VERDICT_GPU_BOUND);
	if (!gpu || load == NOT_MEASURED)
		return none(gpu || !snapshot->gpu_count ? GAP_NO_LOAD : GAP_GPU_UNKNOWN);
	if (!is_full)
		return is(VERDICT_NOT_GPU_BOUND);
	if (gpu->load_doubt != LOAD_SURE)
		return none(gpu->load_doubt == LOAD_UNEXPLAINED ? GAP_LOAD_UNEXPLAINED
								: GAP_LOAD_COUNTS_QUEUES);
	if (game->busy_share != NOT_MEASURED && game->busy_share < load / 2 &&
	    !waits_for_own_work(snapshot, game))
		return none(GAP_LOAD_OF_OTHERS);
	return is(VERDICT_GPU_BOUND);
}

static bool agree(const struct verdict *a, const struct verdict *b)
{
	return a->kind == b->kind && a->held_up_by.id == b->held_up_by.id;
}

struct verdict verdict_update(struct verdict_state *state, const struct snapshot *interval)
{
	uint64_t client_id = interval->headline ? interval->headline->label.id : 0;

	if (client_id != state->client_id)
		*state = (struct verdict_state){ .client_id = client_id };
	if (!client_id)
		return state->shown;

	struct verdict found = judge(interval, state->shown.kind);

	if (!agree(&found, &state->candidate))
		state->candidate_ns = 0;
	state->candidate = found;
	state->candidate_ns = add_saturating(state->candidate_ns, interval->duration_ns);
	if (state->candidate_ns >= SETTLE_NS ||
	    (found.kind == VERDICT_NONE && state->shown.kind == VERDICT_NONE))
		state->shown = found;
	else if (state->shown.kind == VERDICT_NONE)
		state->shown.gap = GAP_UNSETTLED;
	return state->shown;
}
