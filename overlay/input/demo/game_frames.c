#include "game_frames.h"

#include "common/own_events.h"
#include "common/path_state.h"

enum { SCRIPT_MS = 16000, LEAD_IN_NS = 900000, USUAL_FRAMES_PER_PATH = 12, HELPER_LIMIT = 2 };

#define HITCH_NS (8 * NS_PER_MS)

/* The game waits for the first helper, that for the second, and the last is in `state`. */
static const struct incident {
	int64_t at_ms, ms;
	enum path_state state;
	struct helper {
		int32_t pid, tid; /* a pid of 0 is the game's */
		const char *process, *thread;
	} helpers[HELPER_LIMIT];
} script[] = {
	{ 2300, 38, PATH_RUNNING, { { .tid = 4271, .thread = "dxvk-shader-h" } } },
	{ 6400,
	  68,
	  PATH_IO_WAIT,
	  { { .tid = 4266, .thread = "JobWorker" }, { .tid = 4268, .thread = "Loader" } } },
	{ 9700, 30, PATH_PREEMPTED, { { 1877, 1877, "baloo_file", "baloo_file" } } },
	{ 13100, 63, PATH_RUNNING, { { .tid = 4271, .thread = "dxvk-shader-h" } } },
};

int64_t game_frames_delay(struct game_frames *frames, int64_t now_ns)
{
	const struct incident *next = &script[frames->incidents % ARRAY_LENGTH(script)];
	int64_t due_ms =
		(int64_t)(frames->incidents / ARRAY_LENGTH(script)) * SCRIPT_MS + next->at_ms;

	if (now_ns < frames->start_ns + due_ms * NS_PER_MS)
		return 0;
	frames->incidents++;
	frames->incident = next;
	return next->ms * NS_PER_MS;
}

static void put(const struct game_frames *frames, int64_t end_ns, struct event event)
{
	event.time_ns = end_ns;
	event.pid = frames->game->pid;
	own_event_put(frames->sink, &event);
}

static void put_step(const struct game_frames *frames, int64_t end_ns, uint32_t index,
		     const struct helper *helper)
{
	const struct actor *game = frames->game;

	put(frames, end_ns,
	    (struct event){ .kind = EVENT_PATH_STEP,
			    .path_step = { index, (int32_t)index - 1,
					   helper->pid ? helper->pid : game->pid, helper->tid,
					   helper->pid ? helper->process : game->process_name,
					   helper->thread } });
}

/* Returns where it ends. */
static int64_t put_slice(const struct game_frames *frames, int64_t end_ns, int64_t start_ns,
			 int64_t duration_ns, uint32_t step, enum path_state state)
{
	put(frames, end_ns,
	    (struct event){ .kind = EVENT_PATH_SLICE,
			    .path_slice = { start_ns, duration_ns, step, state } });
	return start_ns + duration_ns;
}

static void put_path(const struct game_frames *frames, int64_t wait_begin_ns, int64_t end_ns)
{
	const struct incident *incident = frames->incident;
	int64_t at_ns = frames->last_end_ns;
	uint32_t depth = 0;

	put_step(frames, end_ns, 0,
		 &(struct helper){ .tid = frames->game->tid, .thread = frames->game->thread_name });
	for (; incident && depth < HELPER_LIMIT && incident->helpers[depth].tid; depth++)
		put_step(frames, end_ns, depth + 1, &incident->helpers[depth]);
	for (uint32_t step = 0; step < depth; step++)
		at_ns = put_slice(frames, end_ns, at_ns, LEAD_IN_NS, step, PATH_RUNNING);
	if (incident)
		at_ns = put_slice(frames, end_ns, at_ns, incident->ms * NS_PER_MS, depth,
				  incident->state);
	put_slice(frames, end_ns, at_ns, wait_begin_ns - at_ns, 0, PATH_RUNNING);
	put_slice(frames, end_ns, wait_begin_ns, end_ns - wait_begin_ns, 0, PATH_FENCE);
}

void game_frames_end(struct game_frames *frames, int64_t wait_begin_ns, int64_t end_ns)
{
	int64_t duration_ns = end_ns - frames->last_end_ns;

	if (frames->last_end_ns) {
		bool is_hitch = hitch_rule_is_hitch(&frames->rule, duration_ns, HITCH_NS);

		hitch_rule_add(&frames->rule, duration_ns, is_hitch);
		if (is_hitch || frames->count++ % USUAL_FRAMES_PER_PATH == 0)
			put_path(frames, wait_begin_ns, end_ns);
		put(frames, end_ns,
		    (struct event){ .kind = EVENT_FRAME,
				    .tid = frames->game->tid,
				    .frame = { duration_ns, .source = FRAME_SOURCE_X_CALL } });
	}
	frames->last_end_ns = end_ns;
	frames->incident = NULL;
}
