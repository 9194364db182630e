/*
 * The median of a thread's waits says little: a frame may hold many tiny ones and one long one, or
 * only polls, or no call at all. So calls are taken in rounds, and each round's longest counts. A
 * round lasts for a frame and at least ROUND_NS, which is all there is to go by without frames.
 */
#include "stall_rule.h"

enum { FEWEST_ROUNDS = 3, USUAL_PERCENT = 40 };

#define ROUND_NS (15 * NS_PER_MS)
#define LONGEST_ROUND_NS (500 * NS_PER_MS)

static void begin_round(struct recent_waits *recent)
{
	recent->longest_us[recent->count++ % RECENT_ROUNDS] = 0;
}

static bool round_is_over(const struct recent_waits *recent, int64_t now, int64_t frames)
{
	bool awaits_frame = frames > 0 && frames == recent->frames;

	return !recent->count ||
	       now - recent->round_start_ns >= (awaits_frame ? LONGEST_ROUND_NS : ROUND_NS);
}

/* radeonsi makes no call while it has headroom. Silence counts only where frames went on. */
static void add_silent_rounds(struct recent_waits *recent, int64_t start_ns, int64_t frames)
{
	int64_t rounds =
		min_i64((start_ns - recent->round_start_ns) / ROUND_NS, frames - recent->frames) -
		1;

	for (int64_t i = 0; i < rounds && i < RECENT_ROUNDS; i++)
		begin_round(recent);
}

static bool stands_out(const struct recent_waits *recent, int64_t duration_ns)
{
	size_t known = recent->count < RECENT_ROUNDS ? recent->count : RECENT_ROUNDS;
	size_t comparable = 0;

	for (size_t i = 0; i < known; i++)
		comparable += recent->longest_us[i] * NS_PER_US * 2 > duration_ns;
	return known >= FEWEST_ROUNDS && comparable * 100 < known * USUAL_PERCENT;
}

bool recent_waits_add(struct recent_waits *recent, int64_t end_ns, int64_t duration_ns,
		      int64_t frames, int64_t least_ns)
{
	bool begins_round = round_is_over(recent, end_ns, frames);

	if (begins_round)
		add_silent_rounds(recent, end_ns - duration_ns, frames);

	bool is_stall = duration_ns >= least_ns && stands_out(recent, duration_ns);

	if (begins_round) {
		begin_round(recent);
		recent->round_start_ns = end_ns;
		recent->frames = frames;
	}

	uint32_t *longest_us = &recent->longest_us[(recent->count - 1) % RECENT_ROUNDS];

	*longest_us = (uint32_t)max_i64(*longest_us, min_i64(duration_ns / NS_PER_US, UINT32_MAX));
	return is_stall;
}
