/* Which frames are hitches. The live run and the analysis must agree, so both use this. */
#ifndef HITCH_RULE_H
#define HITCH_RULE_H

#include "common/base.h"

enum { HITCH_RULE_FRAMES = 31 };

/* A game that shows no frame for this long, and for longer than a hitch needs, is frozen. */
#define FREEZE_NS (250 * NS_PER_MS)

/* One game's recent frames. Zeroed is empty. */
struct hitch_rule {
	uint32_t recent_us[HITCH_RULE_FRAMES]; /* a ring */
	uint32_t sorted_us[HITCH_RULE_FRAMES];
	uint32_t count, oldest;
	uint32_t hitches_in_a_row;
};

/* The median of the recent frames, or 0 until there are enough to judge by. */
int64_t hitch_rule_usual_ns(const struct hitch_rule *rule);

/* `least_ns` is how long the frame surely was, given the rounding of its ends. */
bool hitch_rule_is_hitch(const struct hitch_rule *rule, int64_t least_ns, int64_t stall_ns);

/* Call it for every frame, after judging it. */
void hitch_rule_add(struct hitch_rule *rule, int64_t duration_ns, bool is_hitch);

#endif
