#include "cadence.h"

#include "own_events.h"

/* After this long a smaller window takes over. */
#define SILENCE_NS NS_PER_S

void cadence_flush(struct cadence *cadence, struct frame_outlet outlet)
{
	if (cadence->stamp_ns == cadence->told_ns)
		return;
	cadence->has_shared_stamps |= cadence->untold > 1;
	for (; cadence->untold > 0; cadence->untold--) {
		int64_t frame_ns = (cadence->stamp_ns - cadence->told_ns) / cadence->untold;

		cadence->told_ns += frame_ns;
		own_event_put(outlet.sink,
			      &(struct event){
				      .kind = EVENT_FRAME,
				      .time_ns = max_i64(cadence->told_ns, outlet.earliest_ns),
				      .pid = cadence->pid,
				      .frame_ns = frame_ns,
			      });
	}
}

void cadence_put(struct cadence *cadence, struct presentation presentation,
		 struct frame_outlet outlet)
{
	bool is_same_window = presentation.window == cadence->window;

	if (!is_same_window && cadence->window && presentation.area <= cadence->area &&
	    presentation.stamp_ns - cadence->stamp_ns < SILENCE_NS)
		return;
	if (!is_same_window || presentation.stamp_ns > cadence->stamp_ns)
		cadence_flush(cadence, outlet);
	cadence->area = presentation.area;
	if (is_same_window) {
		/* A move to another monitor can set the stamps back by part of a refresh. */
		cadence->stamp_ns = max_i64(cadence->stamp_ns, presentation.stamp_ns);
		cadence->untold++;
	} else {
		cadence->window = presentation.window;
		cadence->told_ns = cadence->stamp_ns = presentation.stamp_ns;
		cadence->untold = 0;
	}
}
