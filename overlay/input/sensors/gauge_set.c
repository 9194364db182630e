#include "gauge_set.h"

#include "common/attribute.h"
#include "common/own_events.h"

#include <math.h>
#include <string.h>

struct reading *gauge_set_find(struct gauge_set *readings, enum gauge_kind kind, const char *engine)
{
	for (size_t i = 0; i < readings->count; i++) {
		struct reading *reading = &readings->items[i];

		if (reading->kind == kind && strcmp(reading->engine, engine) == 0)
			return reading;
	}
	return NULL;
}

static bool is_share(enum gauge_kind kind)
{
	return kind == GAUGE_BUSY || kind == GAUGE_WAIT || kind == GAUGE_SEMAPHORE ||
	       kind == GAUGE_RC6 || kind == GAUGE_CPU_LOAD || kind == GAUGE_BUSIEST_CORE;
}

void gauge_set_add(struct gauge_set *readings, enum gauge_kind kind, const char *engine,
		   double value)
{
	/* A rate over no time is infinite or not a number, and neither passes this. */
	bool is_sane = fabs(value) < 0x1p62 && (value >= 0 || kind == GAUGE_TEMPERATURE);

	if (!is_sane || readings->count == READING_LIMIT || gauge_set_find(readings, kind, engine))
		return;

	struct reading *reading = &readings->items[readings->count++];

	reading->kind = kind;
	reading->value = llround(is_share(kind) ? fmin(value, SHARE_WHOLE) : value);
	copy_text(reading->engine, sizeof(reading->engine), engine);
}

void gauge_set_put(const struct gauge_set *readings, const char *device, int64_t time_ns,
		   const struct record_sink *sink)
{
	for (size_t i = 0; i < readings->count; i++) {
		const struct reading *reading = &readings->items[i];

		own_event_put(sink, &(struct event){ .kind = EVENT_GAUGE,
						     .time_ns = time_ns,
						     .gauge = { reading->kind, reading->value,
								device, reading->engine } });
	}
}

bool counter_advance(struct counter *counter, uint64_t value, uint64_t *growth)
{
	bool has_grown = counter->is_known && value >= counter->value;

	*growth = has_grown ? value - counter->value : 0;
	*counter = (struct counter){ value, true };
	return has_grown;
}
