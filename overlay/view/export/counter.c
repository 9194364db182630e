#include "view/counter.h"

#include "common/text.h"
#include "view/gauge_names.h"

#include <stdio.h>

static void place(struct counter *counter, const char *device, const char *engine)
{
	char hostile[sizeof(counter->where)];

	snprintf(hostile, sizeof(hostile), "%s%s%s", device, device[0] && engine[0] ? " " : "",
		 engine);
	text_clean(counter->where, sizeof(counter->where), hostile);
}

static bool set_ratio(struct counter *counter, const char *quantity, int64_t part, double whole)
{
	if (whole <= 0)
		return false;
	counter->quantity = quantity;
	counter->value = (double)part / whole;
	return true;
}

bool counter_of_event(struct counter *counter, const struct event *event)
{
	*counter = (struct counter){ .time_ns = event->time_ns };
	switch (event->kind) {
	case EVENT_GAUGE:
		if (event->gauge.kind >= GAUGE_KIND_COUNT)
			return false;
		place(counter, event->gauge.device, event->gauge.engine);
		return set_ratio(counter, gauge_names[event->gauge.kind].key, event->gauge.value,
				 (double)gauge_names[event->gauge.kind].per_unit);
	case EVENT_USAGE:
		counter->pid = event->pid;
		place(counter, event->usage.device, event->usage.engine);
		return event->usage.busy_ns >= 0 &&
		       set_ratio(counter, "busy_fraction", event->usage.busy_ns,
				 (double)event->usage.period_ns *
					 (double)max_i64(event->usage.capacity, 1));
	case EVENT_MEMORY:
		counter->pid = event->pid;
		return event->memory_bytes >= 0 &&
		       set_ratio(counter, "memory_bytes", event->memory_bytes, 1);
	case EVENT_FRAME:
		counter->pid = event->pid;
		return set_ratio(counter, "frame_ms", event->frame.duration_ns, NS_PER_MS);
	case EVENT_OA:
		return event->oa.busy_ns >= 0 &&
		       set_ratio(counter, "oa_busy_fraction", event->oa.busy_ns,
				 (double)event->oa.duration_ns);
	default:
		return false;
	}
}
