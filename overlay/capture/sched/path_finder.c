#include "path_finder.h"

/* The X server stamps a frame some time after the game's call, and while the game goes on. */
#define MARGIN_NS (50 * NS_PER_MS)
/* X Damage's stamps are cut to milliseconds. */
#define STAMP_ERROR_NS NS_PER_MS
/* A record is given its time just before it is written. */
#define WRITE_LAG_NS (100 * NS_PER_US)
#define ABANDONED_FREEZE_NS (3 * NS_PER_S)

void path_finder_init(struct path_finder *finder, const struct sched_rings *rings,
		      size_t record_limit)
{
	*finder = (struct path_finder){ .rings = rings };
	timelines_init(&finder->of_frame, rings->cpu_count, record_limit);
	timelines_init(&finder->of_freeze, rings->cpu_count, record_limit);
}

void path_finder_finish(struct path_finder *finder)
{
	timelines_finish(&finder->of_frame);
	timelines_finish(&finder->of_freeze);
}

static bool wakes_display_server(const struct path_query *query, const struct sched_record *record)
{
	if (record->kind != SCHED_WAKE || !has_waker(record) || record->current.pid != query->pid)
		return false;
	for (size_t i = 0; i < PATH_DISPLAY_LIMIT; i++) {
		if (record->other.pid && record->other.pid == query->display_pids[i])
			return true;
	}
	return false;
}

/*
 * An X server that has no CPU, or is stopped, stamps a frame late while the game goes on as usual.
 * Returns since when it has been held up so, or the frame's end.
 */
static int64_t find_server_delay(const struct timelines *timelines, const struct path_query *query,
				 int32_t server_tid)
{
	const struct timeline *server = timelines_find(timelines, server_tid);
	int64_t since_ns = query->end_ns, held_ns = 0;

	for (uint32_t moment = server ? server->latest : NO_ENTRY;
	     moment != NO_ENTRY && since_ns > query->start_ns;) {
		const struct entry *entry = entry_of(timelines, moment);
		enum activity activity = entry->until_now[moment % 2];

		moment = entry->earlier[moment % 2];

		int64_t from_ns = max_i64(
			moment == NO_ENTRY ? 0 : entry_of(timelines, moment)->record.time_ns,
			query->start_ns);
		bool is_held = activity == ACTIVITY_READY ||
			       (activity == ACTIVITY_ASLEEP && entry->record.flags & SCHED_STOPPED);

		if (from_ns >= since_ns)
			continue;
		if (!is_held && activity != ACTIVITY_RUNNING)
			break;
		held_ns += is_held ? since_ns - from_ns : 0;
		since_ns = from_ns;
	}
	return 2 * held_ns > query->end_ns - since_ns ? since_ns : query->end_ns;
}

/* Presenting is a write to the server's socket, which wakes the server unless it is busy. */
static struct presenter find_presenter(const struct timelines *timelines,
				       const struct path_query *query)
{
	if (query->tid || (query->is_open && query->earlier_tid))
		return (struct presenter){ query->tid ? query->tid : query->earlier_tid,
					   query->end_ns };
	for (size_t i = timelines->count; i--;) {
		const struct sched_record *record = &timelines->entries[i].record;

		if (record->time_ns <= query->end_ns + STAMP_ERROR_NS &&
		    wakes_display_server(query, record))
			return (struct presenter){ record->current.tid,
						   find_server_delay(timelines, query,
								     record->other.tid) };
	}
	return (struct presenter){ query->earlier_tid,
				   find_server_delay(timelines, query, query->display_pids[0]) };
}

static void end_freeze(struct path_finder *finder)
{
	finder->freeze.pid = 0;
	timelines_restart(&finder->of_freeze, 0, 0);
}

/* One freeze is followed at a time. Any other is explained from what the rings hold. */
static struct timelines *timelines_for(struct path_finder *finder, const struct path_query *query,
				       int64_t from_ns)
{
	struct path_query *freeze = &finder->freeze;

	if (freeze->pid == query->pid && query->end_ns >= freeze->start_ns &&
	    query->start_ns >= freeze->start_ns - MARGIN_NS &&
	    query->start_ns <= freeze->start_ns + MARGIN_NS) {
		*freeze = *query;
		return &finder->of_freeze;
	}
	if (freeze->pid &&
	    (freeze->pid == query->pid || query->end_ns - freeze->end_ns > ABANDONED_FREEZE_NS))
		end_freeze(finder);

	struct timelines *timelines =
		query->is_open && !freeze->pid ? &finder->of_freeze : &finder->of_frame;

	if (timelines == &finder->of_freeze)
		*freeze = *query;
	timelines_restart(timelines, query->pid, from_ns);
	return timelines;
}

void path_finder_answer(struct path_finder *finder, const struct path_query *query, int64_t now_ns,
			struct path_reply *reply)
{
	/* A thread that runs all through a short frame has no record in it, but has a sample near.
	 */
	int64_t margin_ns =
		query->tid ? 10 * NS_PER_MS
			   : min_i64(max_i64(query->end_ns - query->start_ns, 10 * NS_PER_MS),
				     MARGIN_NS);
	struct timelines *timelines = timelines_for(finder, query, query->start_ns - margin_ns);

	timelines_extend(
		timelines, finder->rings,
		min_i64(query->end_ns + (query->tid ? 1 : margin_ns), now_ns - WRITE_LAG_NS));

	struct presenter presenter = find_presenter(timelines, query);
	const struct timeline *thread = timelines_find(timelines, presenter.tid);

	if (timelines->from_ns >= query->end_ns)
		path_reply_refuse(reply, query, PATH_NOT_RECORDED);
	else if (!thread || thread->pid != query->pid)
		path_reply_refuse(reply, query, PATH_NO_THREAD);
	else if (!timelines->is_callers)
		path_reply_refuse(reply, query, PATH_NOT_YOURS);
	else
		critical_path_find(timelines, query, presenter, reply);
	if (timelines == &finder->of_freeze && !query->is_open)
		end_freeze(finder);
}
