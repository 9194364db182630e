/* The verdict in words. */
#ifndef VERDICT_TEXT_H
#define VERDICT_TEXT_H

#include "analysis/snapshot.h"

/* Why there is none: a name for JSON, and a few words to follow "No verdict: ". "" for GAP_NONE. */
const char *verdict_gap_name(enum verdict_gap gap);
const char *verdict_gap_text(enum verdict_gap gap);

#endif
