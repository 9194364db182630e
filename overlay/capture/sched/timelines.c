#include "timelines.h"

#include <stdlib.h>
#include <string.h>

/* More than this is freed between frames. */
enum { RETAINED_ENTRIES = 1 << 15 };

void timelines_init(struct timelines *timelines, uint32_t cpu_count, size_t limit)
{
	*timelines = (struct timelines){ .cpu_count = cpu_count,
					 .limit = limit,
					 .cpus = allocate(cpu_count, sizeof(*timelines->cpus)) };
}

void timelines_finish(struct timelines *timelines)
{
	free(timelines->entries);
	free(timelines->threads);
	free(timelines->cpus);
	map_finish(&timelines->by_tid);
}

static void forget_links(struct timelines *timelines)
{
	timelines->count = timelines->thread_count = 0;
	map_finish(&timelines->by_tid);
	timelines->by_tid = (struct map){ 0 };
	for (uint32_t cpu = 0; cpu < timelines->cpu_count; cpu++)
		timelines->cpus[cpu] = (struct cpu_timeline){ .latest_switch = NO_ENTRY };
}

void timelines_restart(struct timelines *timelines, int32_t game_pid, int64_t from_ns)
{
	forget_links(timelines);
	if (timelines->capacity > RETAINED_ENTRIES) {
		free(timelines->entries);
		timelines->entries = NULL;
		timelines->capacity = 0;
	}
	timelines->game_pid = game_pid;
	timelines->from_ns = timelines->until_ns = timelines->thinned_until_ns = from_ns;
	timelines->kept_pid_count = 0;
	timelines->is_callers = false;
}

/* The map holds places in `threads`, plus one, since that array moves as it grows. */
static uintptr_t place_of(const struct timelines *timelines, int32_t tid)
{
	return (uintptr_t)map_get(&timelines->by_tid, (uint32_t)tid);
}

const struct timeline *timelines_find(const struct timelines *timelines, int32_t tid)
{
	uintptr_t place = place_of(timelines, tid);

	return place ? &timelines->threads[place - 1] : NULL;
}

static struct timeline *timeline_of(struct timelines *timelines, struct sched_task task)
{
	uintptr_t place = place_of(timelines, task.tid);

	if (!place) {
		place = ++timelines->thread_count;
		timelines->threads = grow_array(timelines->threads, &timelines->thread_capacity,
						place, sizeof(*timelines->threads));
		timelines->threads[place - 1] =
			(struct timeline){ .pid = task.pid, .latest = NO_ENTRY };
		// NOLINTNEXTLINE(performance-no-int-to-ptr)
		map_put(&timelines->by_tid, (uint32_t)task.tid, (void *)place);
	}
	return &timelines->threads[place - 1];
}

/* The record shows what the thread did before it. If the timeline differs, one was lost. */
static void link_moment(struct timelines *timelines, struct timeline *thread, enum role role,
			enum activity before, enum activity after)
{
	struct entry *entry = &timelines->entries[timelines->count];

	entry->earlier[role] = thread->latest;
	entry->until_now[role] = thread->latest == NO_ENTRY || thread->activity == before
					 ? before
					 : ACTIVITY_UNKNOWN;
	thread->latest = (uint32_t)timelines->count * 2 + role;
	thread->activity = after;
}

static void link_current(struct timelines *timelines, const struct sched_record *record,
			 enum activity after)
{
	if (record->current.tid)
		link_moment(timelines, timeline_of(timelines, record->current), ROLE_CURRENT,
			    ACTIVITY_RUNNING, after);
}

static void link_switch(struct timelines *timelines, const struct sched_record *record)
{
	link_current(timelines, record,
		     record->flags & SCHED_ASLEEP ? ACTIVITY_ASLEEP : ACTIVITY_READY);
	if (!record->other.tid)
		return;

	struct timeline *next = timeline_of(timelines, record->other);

	/* A wake-up can be traced just before the switch that it undoes. */
	if (next->activity == ACTIVITY_ASLEEP && next->was_woken_on_cpu)
		next->activity = ACTIVITY_READY;
	next->was_woken_on_cpu = false;
	link_moment(timelines, next, ROLE_OTHER, ACTIVITY_READY, ACTIVITY_RUNNING);
}

static void link_wake(struct timelines *timelines, const struct sched_record *record)
{
	if (has_waker(record))
		link_current(timelines, record, ACTIVITY_RUNNING);

	struct timeline *woken = timeline_of(timelines, record->other);

	if (record->flags & SCHED_NEW)
		*woken = (struct timeline){ .pid = record->other.pid, .latest = NO_ENTRY };
	if (woken->latest == NO_ENTRY
		    ? !(record->flags & SCHED_ON_CPU)
		    : woken->activity == ACTIVITY_ASLEEP ||
			      !(record->flags & SCHED_ON_CPU || woken->activity == ACTIVITY_READY))
		link_moment(timelines, woken, ROLE_OTHER, ACTIVITY_ASLEEP, ACTIVITY_READY);
	else if (record->flags & SCHED_ON_CPU)
		woken->was_woken_on_cpu = true;
}

/* Every record says who has its CPU. If that is not who last got it, a switch was lost. */
static void check_holder(struct timelines *timelines, struct cpu_timeline *cpu,
			 struct sched_task holder)
{
	struct entry *latest =
		cpu->latest_switch == NO_ENTRY ? NULL : &timelines->entries[cpu->latest_switch];

	if (!cpu->has_first)
		*cpu = (struct cpu_timeline){ NO_ENTRY, true, holder };
	else if (latest)
		latest->is_next_switch_lost |= latest->record.other.tid != holder.tid;
	else if (cpu->first.tid != holder.tid)
		cpu->first = (struct sched_task){ 0 };
}

/* Links the entry at `count`, which has its record and its CPU, and counts it. */
static void link_entry(struct timelines *timelines)
{
	struct entry *entry = &timelines->entries[timelines->count];
	const struct sched_record *record = &entry->record;
	struct cpu_timeline *cpu = &timelines->cpus[entry->cpu];
	const struct timeline *moved;

	check_holder(timelines, cpu, record->current);
	timelines->is_callers |=
		record->flags & SCHED_CALLERS && record->current.pid == timelines->game_pid;
	switch (record->kind) {
	case SCHED_SWITCH:
		link_switch(timelines, record);
		entry->earlier_switch = cpu->latest_switch;
		cpu->latest_switch = (uint32_t)timelines->count;
		break;
	case SCHED_WAKE:
		link_wake(timelines, record);
		break;
	case SCHED_MIGRATE:
		/* The scheduler may leave a sleeper on its run queue for a while, and move it too.
		 */
		moved = timelines_find(timelines, record->other.tid);
		if (record->from_cpu >= timelines->cpu_count ||
		    (moved ? moved->activity != ACTIVITY_READY : record->flags & SCHED_ASLEEP))
			break;
		link_moment(timelines, timeline_of(timelines, record->other), ROLE_OTHER,
			    ACTIVITY_READY, ACTIVITY_READY);
		entry->earlier_switch = timelines->cpus[record->from_cpu].latest_switch;
		break;
	default:
		link_current(timelines, record, ACTIVITY_RUNNING);
	}
	timelines->count++;
}

static bool is_kept(const struct timelines *timelines, int32_t pid)
{
	for (size_t i = 0; i < timelines->kept_pid_count; i++) {
		if (timelines->kept_pids[i] == pid)
			return true;
	}
	return false;
}

int64_t timelines_whole_from(const struct timelines *timelines, int32_t pid)
{
	return is_kept(timelines, pid) ? timelines->from_ns
				       : max_i64(timelines->from_ns, timelines->thinned_until_ns);
}

/* The game, and the processes that have woken it. */
static void choose_kept_pids(struct timelines *timelines)
{
	timelines->kept_pids[timelines->kept_pid_count++] = timelines->game_pid;
	for (size_t i = 0; i < timelines->count && timelines->kept_pid_count < KEPT_PID_LIMIT;
	     i++) {
		const struct sched_record *record = &timelines->entries[i].record;

		if (record->kind == SCHED_WAKE && has_waker(record) && record->current.pid &&
		    record->other.pid == timelines->game_pid &&
		    !is_kept(timelines, record->current.pid))
			timelines->kept_pids[timelines->kept_pid_count++] = record->current.pid;
	}
}

static bool concerns_kept(const struct timelines *timelines, const struct sched_record *record)
{
	return is_kept(timelines, record->current.pid) ||
	       (record->kind != SCHED_SAMPLE && is_kept(timelines, record->other.pid));
}

/* A long freeze outgrows the limit. Other programs' records go first, and then the oldest. */
static void make_room(struct timelines *timelines)
{
	struct entry *entries = timelines->entries;
	size_t count = 0;

	if (!timelines->kept_pid_count)
		choose_kept_pids(timelines);
	timelines->thinned_until_ns = entries[timelines->count - 1].record.time_ns + 1;
	for (size_t i = 0; i < timelines->count; i++) {
		if (concerns_kept(timelines, &entries[i].record))
			entries[count++] = entries[i];
	}
	if (count > timelines->limit * 3 / 4) {
		size_t dropped = count - timelines->limit * 3 / 4;

		timelines->from_ns = entries[dropped - 1].record.time_ns + 1;
		count -= dropped;
		memmove(entries, entries + dropped, count * sizeof(*entries));
	}
	forget_links(timelines);
	while (timelines->count < count)
		link_entry(timelines);
}

static void put(void *context, uint32_t cpu, const struct sched_record *record)
{
	struct timelines *timelines = context;

	if (timelines->count == timelines->limit)
		make_room(timelines);
	if (timelines->count == timelines->capacity)
		timelines->entries = grow_array(timelines->entries, &timelines->capacity,
						timelines->count + 1, sizeof(struct entry));
	timelines->entries[timelines->count] =
		(struct entry){ .record = *record, .cpu = (uint16_t)cpu };
	link_entry(timelines);
}

void timelines_extend(struct timelines *timelines, const struct sched_rings *rings,
		      int64_t until_ns)
{
	int64_t complete_from_ns = sched_rings_complete_from(rings);

	if (complete_from_ns > timelines->until_ns)
		timelines_restart(timelines, timelines->game_pid, complete_from_ns);
	if (until_ns <= timelines->until_ns)
		return;
	if (sched_rings_read(rings, timelines->until_ns, until_ns,
			     (struct sched_sink){ put, timelines }))
		timelines->until_ns = until_ns;
	else
		timelines_restart(timelines, timelines->game_pid, until_ns);
}
