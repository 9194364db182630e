/* The verdict in words. */
#ifndef VERDICT_TEXT_H
#define VERDICT_TEXT_H

#include "analysis/snapshot.h"

/* "" for none. The name of `held_up_by`, or ", in " and the `thread`, goes after it. */
const char *verdict_words(const struct verdict *verdict);

/* As JSON spells it; "" for LIMIT_UNKNOWN. */
const char *frame_limit_name(enum frame_limit limit);

/* Why there is none: a name for JSON, and a few words to follow "No verdict: ". "" for GAP_NONE. */
const char *verdict_gap_name(enum verdict_gap gap);
const char *verdict_gap_text(enum verdict_gap gap);

#endif
