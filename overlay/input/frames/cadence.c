#include "cadence.h"

#include "common/own_events.h"

/* After this long a smaller window takes over. */
#define SILENCE_NS NS_PER_S

/* Of a display at 24 Hz. */
#define LONGEST_REFRESH_NS (NS_PER_S / 24)

/* Xwayland's stamp stands still while a window is out of sight, though its frames go on. */
enum { FRAMES_OF_A_STUCK_STAMP = 32 };

/*
 * The part of the time between two stamps that the frames share. A refresh is the shortest recent
 * step, since Xwayland's own counter skips the refreshes that had no frame.
 */
static int64_t take_step(struct cadence *cadence, int64_t step_ns)
{
	int64_t refresh_ns = cadence->refresh_ns ? cadence->refresh_ns : LONGEST_REFRESH_NS;
	bool has_pause = step_ns > refresh_ns * 3 / 2 && cadence->carried < FRAMES_OF_A_STUCK_STAMP;

	cadence->refresh_ns =
		min_i64(min_i64(step_ns, refresh_ns + refresh_ns / 16 + 1), LONGEST_REFRESH_NS);
	cadence->carried = 0;
	return has_pause ? refresh_ns : step_ns;
}

void cadence_flush(struct cadence *cadence, struct frame_outlet outlet)
{
	if (cadence->stamp_ns == cadence->told_ns)
		return;
	cadence->has_shared_stamps |= cadence->untold > 1;

	int64_t share_ns =
		take_step(cadence, cadence->stamp_ns - cadence->told_ns) / cadence->untold;

	for (; cadence->untold > 0; cadence->untold--) {
		/* The first takes what the others leave. */
		int64_t frame_ns =
			cadence->stamp_ns - cadence->told_ns - (cadence->untold - 1) * share_ns;

		cadence->told_ns += frame_ns;
		own_event_put(outlet.sink,
			      &(struct event){
				      .kind = EVENT_FRAME,
				      .time_ns = max_i64(cadence->told_ns, outlet.earliest_ns),
				      .pid = cadence->pid,
				      .frame.duration_ns = frame_ns,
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
		cadence->carried += cadence->stamp_ns == cadence->told_ns;
	} else {
		cadence->window = presentation.window;
		cadence->told_ns = cadence->stamp_ns = presentation.stamp_ns;
		cadence->untold = cadence->carried = 0;
	}
}
