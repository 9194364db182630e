#include "stream/hitch_rule.h"

#include <string.h>

enum { FEWEST_FRAMES = 5, NEW_RATE_FRAMES = 4 };

/* A window that is drawn less often than this is not animating, so none of its frames is late. */
#define SLOWEST_USUAL_NS (250 * NS_PER_MS)

int64_t hitch_rule_usual_ns(const struct hitch_rule *rule)
{
	return rule->count < FEWEST_FRAMES ? 0 : rule->sorted_us[(rule->count - 1) / 2] * NS_PER_US;
}

bool hitch_rule_is_hitch(const struct hitch_rule *rule, int64_t least_ns, int64_t stall_ns)
{
	int64_t usual_ns = hitch_rule_usual_ns(rule);

	return usual_ns > 0 && usual_ns <= SLOWEST_USUAL_NS && least_ns >= usual_ns * 7 / 4 &&
	       least_ns - usual_ns >= stall_ns;
}

static void drop_oldest(struct hitch_rule *rule)
{
	uint32_t place = 0;

	while (rule->sorted_us[place] != rule->recent_us[rule->oldest])
		place++;
	rule->count--;
	memmove(&rule->sorted_us[place], &rule->sorted_us[place + 1],
		(rule->count - place) * sizeof(uint32_t));
	rule->oldest = (rule->oldest + 1) % HITCH_RULE_FRAMES;
}

static uint32_t recent_us(const struct hitch_rule *rule, uint32_t age)
{
	return rule->recent_us[(rule->oldest + rule->count - 1 - age) % HITCH_RULE_FRAMES];
}

static bool latest_are_alike(const struct hitch_rule *rule)
{
	int64_t shortest = INT64_MAX, longest = 0;

	for (uint32_t age = 0; age < NEW_RATE_FRAMES; age++) {
		shortest = min_i64(shortest, recent_us(rule, age));
		longest = max_i64(longest, recent_us(rule, age));
	}
	return longest < shortest * 7 / 4;
}

void hitch_rule_add(struct hitch_rule *rule, int64_t duration_ns, bool is_hitch)
{
	uint32_t us = (uint32_t)min_i64(max_i64(duration_ns, 0) / NS_PER_US, UINT32_MAX);

	if (rule->count == HITCH_RULE_FRAMES)
		drop_oldest(rule);

	uint32_t place = rule->count;

	rule->recent_us[(rule->oldest + rule->count++) % HITCH_RULE_FRAMES] = us;
	for (; place && rule->sorted_us[place - 1] > us; place--)
		rule->sorted_us[place] = rule->sorted_us[place - 1];
	rule->sorted_us[place] = us;

	/* A few like hitches in a row are a new rate, and the frames of the old one are forgotten.
	 */
	rule->hitches_in_a_row = is_hitch ? rule->hitches_in_a_row + 1 : 0;
	if (rule->hitches_in_a_row >= NEW_RATE_FRAMES && latest_are_alike(rule)) {
		while (rule->count > FEWEST_FRAMES)
			drop_oldest(rule);
		rule->hitches_in_a_row = 0;
	}
}
