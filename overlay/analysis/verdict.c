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
};

#define SETTLE_NS (1400 * NS_PER_MS)

int64_t gpu_load_of(const struct snapshot *snapshot, const struct gpu_figures *gpu)
{
	int64_t load = share_of(gpu->busy_ns, snapshot->rate_duration_ns);

	for (size_t i = 0; i < gpu->gauge_count; i++) {
		if (gpu->gauges[i].kind == GAUGE_BUSY)
			load = max_i64(load, min_i64(gpu->gauges[i].value, SHARE_WHOLE));
	}
	return load;
}

/* The client's own share is only a lower bound, so it can show a full GPU but never an idle one. */
static int64_t load_under(const struct snapshot *snapshot, const struct client_figures *client)
{
	const char *device = client->engine_count ? client->engines[0].device : "";

	if (client->busy_share >= BOUND_LOAD)
		return client->busy_share;
	for (size_t i = 0; i < snapshot->gpu_count; i++) {
		if (snapshot->gpu_count == 1 || strcmp(snapshot->gpus[i].device, device) == 0)
			return gpu_load_of(snapshot, &snapshot->gpus[i]);
	}
	return NOT_MEASURED;
}

static bool is_at_refresh_rate(const struct snapshot *snapshot, const struct client_figures *client)
{
	for (size_t i = 0; i < snapshot->display_count; i++) {
		int64_t period_ns = snapshot->displays[i].period_ns;

		if (period_ns > 0 && llabs(client->frame_mean_ns - period_ns) <=
					     period_ns * REFRESH_TOLERANCE_PERCENT / 100)
			return true;
	}
	return false;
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

static struct verdict judge(const struct snapshot *snapshot, enum verdict_kind shown)
{
	const struct client_figures *client = snapshot->headline;

	if (client->frames < FEWEST_FRAMES)
		return (struct verdict){ .kind = VERDICT_NONE };

	int64_t load = load_under(snapshot, client);

	/* A full GPU under variable refresh also matches the display, which then follows it. */
	if (load < BOUND_LOAD && is_at_refresh_rate(snapshot, client))
		return (struct verdict){ .kind = VERDICT_AT_REFRESH_RATE };
	if (is_held_up(snapshot, client))
		return (struct verdict){ .kind = VERDICT_HELD_UP,
					 .held_up_by = client->behind.items[0].client };
	if (load == NOT_MEASURED) {
		bool waits_enough = share_of(client->direct_blocked_ns, snapshot->duration_ns) >=
					    BOUND_BLOCKED_SHARE ||
				    share_of(client->blocked_ns, snapshot->duration_ns) >=
					    BOUND_OUTSTANDING_SHARE;

		return (struct verdict){ .kind = waits_enough ? VERDICT_GPU_BOUND : VERDICT_NONE };
	}
	return (struct verdict){ .kind = load >= (shown == VERDICT_GPU_BOUND ? UNBOUND_LOAD
									     : BOUND_LOAD)
						 ? VERDICT_GPU_BOUND
						 : VERDICT_NOT_GPU_BOUND };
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

	struct verdict found = interval->lost_events ? (struct verdict){ .kind = VERDICT_NONE }
						     : judge(interval, state->shown.kind);

	if (!agree(&found, &state->candidate))
		state->candidate_ns = 0;
	state->candidate = found;
	state->candidate_ns = add_saturating(state->candidate_ns, interval->duration_ns);
	if (state->candidate_ns >= SETTLE_NS)
		state->shown = found;
	return state->shown;
}
