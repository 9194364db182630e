/*
 * Starts at the frame's end, on the presenting thread, and walks back to its start:
 *
 *     game      run--|sleep..............................|run-| present
 *     JobWorker      |run|sleep......................|run|
 *     Loader             |run|in I/O wait........|run|
 *     path      game Job Load      disk           Load Job game
 *
 * While the thread ran, the time is its own. While it was ready, the time goes to whoever held its
 * CPU. While it slept until another thread woke it, the walk goes on in that thread, over that same
 * span, and then comes back. A sleep that no thread ended is a slice itself.
 *
 * Even a CPU that starts a woken thread at once takes a while. Over thousands of small reads or
 * calls that is most of a frame, yet no CPU was lacking. So it goes to what was waited for.
 */
#include "critical_path.h"

#include "coarsen.h"
#include "retries.h"

#include <stdlib.h>

/* Holders of a CPU can be hundreds, and must leave steps for the chain. */
enum { HOLDER_STEP_LIMIT = PATH_STEP_LIMIT * 3 / 4 };

#define PAGE_MASK (~UINT64_C(0xfff))
/* About the exit latency of the deepest C-states. Longer is a virtual machine's host at work. */
#define IDLE_EXIT_NS NS_PER_MS
/* Ample for an interrupt to another CPU and its switch, and far below a time slice. */
#define PREEMPTION_NS (100 * NS_PER_US)

/* A thread that is being followed back to `from_ns`. */
struct visit {
	uint32_t step, moment; /* the walk is at this moment, or before it */
	int64_t from_ns;
};

struct walk {
	const struct timelines *timelines;
	const struct path_query *query;
	struct path_reply *reply;
	int64_t now_ns; /* everything later has its slice */
	struct visit visits[PATH_STEP_LIMIT];
	size_t depth;
	uint32_t next_poll;
	struct map steps;          /* by parent and tid */
	struct path_slice *slices; /* latest first */
	struct path_sample *samples;
	size_t slice_count, slice_capacity, sample_count, sample_capacity;
};

/* Gives the time from `from_ns` on, that has no slice yet, to this step and state. */
static void give(struct walk *walk, int64_t from_ns, uint32_t step, enum path_state state)
{
	struct path_slice *last = walk->slice_count ? &walk->slices[walk->slice_count - 1] : NULL;

	if (from_ns >= walk->now_ns)
		return;
	if (!last || last->step != step || last->state != state) {
		walk->slices = grow_array(walk->slices, &walk->slice_capacity,
					  walk->slice_count + 1, sizeof(*last));
		last = &walk->slices[walk->slice_count++];
		*last = (struct path_slice){ 0, step, state };
	}
	last->duration_ns += walk->now_ns - from_ns;
	walk->now_ns = from_ns;
}

/* False if it would be past `limit`. */
static bool find_step(struct walk *walk, uint32_t parent, struct sched_task task, uint32_t limit,
		      uint32_t *index)
{
	struct path_reply *reply = walk->reply;
	uint64_t key = (uint64_t)parent << 32 | (uint32_t)task.tid;
	struct path_step *step = map_get(&walk->steps, key);

	if (!step) {
		if (reply->step_count >= limit)
			return false;
		step = &reply->steps[reply->step_count++];
		*step = (struct path_step){ (int32_t)parent, task.pid, task.pid ? task.tid : 0 };
		map_put(&walk->steps, key, step);
	}
	*index = (uint32_t)(step - reply->steps);
	return true;
}

static void give_to_holder(struct walk *walk, int64_t from_ns, uint32_t waiter,
			   struct sched_task holder)
{
	uint32_t step;

	if (from_ns >= walk->now_ns)
		return;
	if (holder.tid && find_step(walk, waiter, holder, HOLDER_STEP_LIMIT, &step))
		give(walk, from_ns, step, PATH_PREEMPTED);
	else
		give(walk, from_ns, waiter, PATH_READY);
}

/* `index` is the entry of the CPU's latest switch. */
static void give_to_holders(struct walk *walk, int64_t from_ns, uint32_t waiter, uint32_t cpu,
			    uint32_t index)
{
	const struct timelines *timelines = walk->timelines;
	int64_t known_from_ns = max_i64(from_ns, timelines->thinned_until_ns);

	for (; index != NO_ENTRY && walk->now_ns > known_from_ns;
	     index = timelines->entries[index].earlier_switch) {
		const struct entry *entry = &timelines->entries[index];

		if (entry->record.time_ns < timelines->thinned_until_ns)
			break;
		give_to_holder(walk, max_i64(entry->record.time_ns, known_from_ns), waiter,
			       entry->is_next_switch_lost ? (struct sched_task){ 0 }
							  : entry->record.other);
	}
	if (!timelines->kept_pid_count)
		give_to_holder(walk, known_from_ns, waiter, timelines->cpus[cpu].first);
	give(walk, from_ns, waiter, PATH_READY);
}

/* PATH_RUNNING where the sleep's flags leave it to the waker. */
static enum path_state state_of_sleep(uint32_t flags)
{
	if (flags & SCHED_STOPPED)
		return PATH_STOPPED;
	if (flags & SCHED_MEMORY)
		return PATH_MEMORY_WAIT;
	if (flags & SCHED_BY_FENCE)
		return PATH_FENCE;
	if (flags & SCHED_IO_WAIT)
		return flags & SCHED_WRITING ? PATH_WRITE_WAIT : PATH_IO_WAIT;
	if (flags & SCHED_BY_TIMER)
		return flags & SCHED_UNINTERRUPTIBLE ? PATH_KERNEL_WAIT : PATH_TIMER;
	return flags & SCHED_BY_INTERRUPT ? PATH_INTERRUPT : PATH_RUNNING;
}

static bool is_display_server(const struct path_query *query, int32_t pid)
{
	for (size_t i = 0; i < PATH_DISPLAY_LIMIT; i++) {
		if (pid && pid != query->pid && query->display_pids[i] == pid)
			return true;
	}
	return false;
}

/*
 * Under Wine, one of the game's threads wakes another by way of wineserver. The server's earlier
 * sleeps were ended by its timers and its other clients, which held nobody up. So the thread that
 * woke it last answers for the whole wait.
 */
static bool is_relayed(const struct walk *walk, uint32_t step, const struct sched_record *wake)
{
	return walk->reply->steps[step].pid != walk->query->pid &&
	       wake->current.pid == walk->query->pid;
}

static void follow_sleep(struct walk *walk, int64_t from_ns, uint32_t step, uint32_t wake_moment,
			 uint32_t flags)
{
	const struct sched_record *wake = &entry_of(walk->timelines, wake_moment)->record;
	bool is_by_display = is_display_server(walk->query, wake->current.pid);
	/* A compositor that asks whether a frame is finished can signal its fence in passing. */
	uint32_t ignored =
		is_by_display && !(wake->flags & SCHED_BY_INTERRUPT) ? SCHED_BY_FENCE : 0;
	enum path_state state = state_of_sleep((flags | wake->flags) & ~ignored);
	int64_t limit_ns = walk->visits[walk->depth - 1].from_ns;
	uint32_t waker;

	if (state == PATH_RUNNING && is_relayed(walk, step, wake))
		from_ns = limit_ns;
	if (from_ns >= walk->now_ns)
		return;
	if (state == PATH_RUNNING && !is_by_display)
		from_ns = retries_first_sleep(walk->timelines, wake_moment, from_ns, limit_ns);
	if (state == PATH_TIMER &&
	    retries_is_polling(walk->timelines, wake_moment, &walk->next_poll))
		state = PATH_POLLING;
	if (state != PATH_RUNNING)
		give(walk, from_ns, step, state);
	else if (is_by_display)
		give(walk, from_ns, step, PATH_DISPLAY);
	else if (wake->current.tid && find_step(walk, step, wake->current, PATH_STEP_LIMIT, &waker))
		walk->visits[walk->depth++] =
			(struct visit){ waker, wake_moment - ROLE_OTHER, from_ns };
	else
		give(walk, from_ns, step, PATH_TOO_COMPLEX);
}

static void keep_sample(struct walk *walk, uint32_t step, const struct sched_record *record)
{
	walk->samples = grow_array(walk->samples, &walk->sample_capacity, walk->sample_count + 1,
				   sizeof(*walk->samples));
	walk->samples[walk->sample_count++] = (struct path_sample){
		record->current.pid == walk->query->pid ? record->address & PAGE_MASK : 0, step,
		state_of_sleep(record->flags)
	};
}

/* The flags that say how the thread came to do what it did after this moment. */
static uint32_t flags_after(const struct timelines *timelines, uint32_t moment)
{
	return moment == NO_ENTRY ? 0 : entry_of(timelines, moment)->record.flags;
}

/* Whether the thread was woken at `woken`, and `start` gave it a CPU as soon as could be. */
static bool is_prompt_start(const struct timelines *timelines, const struct entry *start,
			    uint32_t woken)
{
	if (woken == NO_ENTRY || start->record.kind != SCHED_SWITCH)
		return false;

	const struct entry *wake = entry_of(timelines, woken);
	const struct entry *switched = start->earlier_switch == NO_ENTRY
					       ? NULL
					       : &timelines->entries[start->earlier_switch];
	bool is_next = !switched || switched < wake;
	int64_t limit_ns = is_next && !start->record.current.tid ? IDLE_EXIT_NS : PREEMPTION_NS;

	/* A busy CPU goes on switching while a wake-up from another is still on its way. */
	return wake->record.kind == SCHED_WAKE && (is_next || wake->cpu != start->cpu) &&
	       wake->record.time_ns >= start->record.time_ns - limit_ns &&
	       wake->record.time_ns >= timelines->thinned_until_ns &&
	       !(switched && switched->is_next_switch_lost);
}

static void follow_ready(struct walk *walk, int64_t from_ns, uint32_t step,
			 const struct entry *entry, uint32_t earlier)
{
	const struct timelines *timelines = walk->timelines;
	const struct path_step *steps = walk->reply->steps;
	const struct sched_record *record = &entry->record;

	if (flags_after(timelines, earlier) & SCHED_THROTTLED) {
		give(walk, from_ns, step, PATH_THROTTLED);
	} else if (!is_prompt_start(timelines, entry, earlier)) {
		give_to_holders(walk, from_ns, step,
				record->kind == SCHED_MIGRATE ? record->from_cpu : entry->cpu,
				entry->earlier_switch);
	} else {
		const struct sched_record *wake = &entry_of(timelines, earlier)->record;

		/* Unless its waker waits for it, the time is left to the sleep before. */
		if (step && has_waker(wake) && wake->current.tid == steps[steps[step].parent].tid)
			give(walk, from_ns, step, PATH_RUNNING);
	}
}

/* Explains the stretch that ends at the visit's moment, and moves the visit to its start. */
static void take_step(struct walk *walk, struct visit *visit)
{
	const struct timelines *timelines = walk->timelines;
	uint32_t moment = visit->moment;
	const struct entry *entry = entry_of(timelines, moment);
	const struct sched_record *record = &entry->record;
	uint32_t earlier = entry->earlier[moment % 2];
	int64_t whole_from_ns =
		timelines_whole_from(timelines, walk->reply->steps[visit->step].pid);
	int64_t from_ns =
		max_i64(max_i64(visit->from_ns, whole_from_ns), time_of(timelines, earlier));

	visit->moment = from_ns > whole_from_ns ? earlier : NO_ENTRY;
	switch (entry->until_now[moment % 2]) {
	case ACTIVITY_RUNNING:
		if (record->kind == SCHED_SAMPLE && record->time_ns <= walk->now_ns)
			keep_sample(walk, visit->step, record);
		give(walk, from_ns, visit->step, PATH_RUNNING);
		break;
	case ACTIVITY_READY:
		follow_ready(walk, from_ns, visit->step, entry, earlier);
		break;
	case ACTIVITY_ASLEEP:
		follow_sleep(walk, from_ns, visit->step, moment, flags_after(timelines, earlier));
		break;
	default:
		give(walk, from_ns, visit->step, PATH_NOT_RECORDED);
	}
}

/* The presenting thread's last record can be before the frame's end, in a freeze above all. */
static void give_tail(struct walk *walk, const struct timeline *thread)
{
	const struct timelines *timelines = walk->timelines;
	const struct entry *last = entry_of(timelines, thread->latest);
	int64_t from_ns =
		max_i64(max_i64(walk->query->start_ns, timelines->from_ns), last->record.time_ns);
	enum path_state asleep = state_of_sleep(last->record.flags);

	if (thread->activity == ACTIVITY_RUNNING)
		give(walk, from_ns, 0, PATH_RUNNING);
	else if (thread->activity == ACTIVITY_ASLEEP)
		give(walk, from_ns, 0, asleep == PATH_RUNNING ? PATH_NOT_WOKEN : asleep);
	else if (last->record.flags & SCHED_THROTTLED)
		give(walk, from_ns, 0, PATH_THROTTLED);
	else if (last->record.kind == SCHED_SWITCH)
		give_to_holders(walk, from_ns, 0, last->cpu,
				timelines->cpus[last->cpu].latest_switch);
	else
		give(walk, from_ns, 0, PATH_READY);
}

static void hand_over(struct walk *walk)
{
	struct path_reply *reply = walk->reply;
	size_t count =
		walk->sample_count < PATH_SAMPLE_LIMIT ? walk->sample_count : PATH_SAMPLE_LIMIT;

	reply->sample_count = (uint32_t)count;
	for (size_t i = 0; i < count; i++)
		reply->samples[i] = walk->samples[i * walk->sample_count / count];
	count = coarsen(walk->slices, walk->slice_count);
	reply->slice_count = (uint32_t)count;
	for (size_t i = 0; i < count; i++)
		reply->slices[i] = walk->slices[count - 1 - i];
}

void critical_path_find(const struct timelines *timelines, const struct path_query *query,
			struct presenter presenter, struct path_reply *reply)
{
	const struct timeline *thread = timelines_find(timelines, presenter.tid);
	struct walk walk = { .timelines = timelines,
			     .query = query,
			     .reply = reply,
			     .now_ns = query->end_ns,
			     .next_poll = NO_ENTRY };

	path_reply_refuse(reply, query, PATH_NOT_RECORDED);
	if (!thread || thread->pid != query->pid || thread->latest == NO_ENTRY)
		return;
	reply->steps[0].tid = presenter.tid;
	give(&walk, max_i64(presenter.done_ns, query->start_ns), 0, PATH_DISPLAY);
	give(&walk, max_i64(timelines->until_ns, query->start_ns), 0, PATH_NOT_RECORDED);
	give_tail(&walk, thread);
	walk.visits[walk.depth++] = (struct visit){ 0, thread->latest, query->start_ns };
	while (walk.depth) {
		struct visit *visit = &walk.visits[walk.depth - 1];

		if (visit->moment != NO_ENTRY && walk.now_ns > visit->from_ns) {
			take_step(&walk, visit);
			continue;
		}
		give(&walk, visit->from_ns, visit->step, PATH_NOT_RECORDED);
		walk.depth--;
	}
	hand_over(&walk);
	free(walk.slices);
	free(walk.samples);
	map_finish(&walk.steps);
}
