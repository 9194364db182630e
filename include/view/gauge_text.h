/* Gauges as people read them. */
#ifndef GAUGE_TEXT_H
#define GAUGE_TEXT_H

#include "common/event.h"
#include "common/text.h"

const char *gauge_label(enum gauge_kind kind);

/* With its unit, in any locale: "41%", "1050 MHz", "12.3 W". */
struct short_text format_gauge(enum gauge_kind kind, int64_t value);

#endif
