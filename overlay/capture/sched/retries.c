#include "retries.h"

/* A thread that runs for longer between two sleeps has done more than check what it waits for. */
#define CHECK_NS (200 * NS_PER_US)

/* What a sleep's start or end may say, if nothing but a timeout ended it. */
#define PLAIN_FLAGS \
	(SCHED_ASLEEP | SCHED_CALLERS | SCHED_ON_CPU | SCHED_BY_INTERRUPT | SCHED_BY_TIMER)

static uint32_t moment_before(const struct timelines *timelines, uint32_t moment)
{
	return entry_of(timelines, moment)->earlier[moment % 2];
}

static bool is_timeout(const struct timelines *timelines, uint32_t wake_moment)
{
	uint32_t start = moment_before(timelines, wake_moment);
	uint32_t flags = entry_of(timelines, wake_moment)->record.flags |
			 (start == NO_ENTRY ? 0 : entry_of(timelines, start)->record.flags);

	return flags & SCHED_BY_TIMER && !(flags & ~(uint32_t)PLAIN_FLAGS);
}

/* The end of the sleep before this one, if that timed out and nothing came between; or NO_ENTRY. */
static uint32_t find_timeout_before(const struct timelines *timelines, uint32_t wake_moment)
{
	uint32_t moment = moment_before(timelines, wake_moment);

	for (int64_t running_ns = 0; moment != NO_ENTRY && running_ns <= CHECK_NS;) {
		const struct entry *entry = entry_of(timelines, moment);
		enum activity activity = entry->until_now[moment % 2];
		uint32_t earlier = moment_before(timelines, moment);

		if (activity == ACTIVITY_ASLEEP)
			return is_timeout(timelines, moment) ? moment : NO_ENTRY;
		/* If it woke a thread, what it waits for next may be that thread's answer. */
		if (activity == ACTIVITY_UNKNOWN || earlier == NO_ENTRY ||
		    entry->record.kind == SCHED_WAKE)
			break;
		if (activity == ACTIVITY_RUNNING)
			running_ns += entry->record.time_ns - time_of(timelines, earlier);
		moment = earlier;
	}
	return NO_ENTRY;
}

static int64_t start_of_sleep(const struct timelines *timelines, uint32_t wake_moment)
{
	return max_i64(time_of(timelines, moment_before(timelines, wake_moment)),
		       timelines_whole_from(timelines,
					    entry_of(timelines, wake_moment)->record.other.pid));
}

static int64_t length_of_sleep(const struct timelines *timelines, uint32_t wake_moment)
{
	return time_of(timelines, wake_moment) - start_of_sleep(timelines, wake_moment);
}

int64_t retries_first_sleep(const struct timelines *timelines, uint32_t wake_moment,
			    int64_t from_ns, int64_t limit_ns)
{
	uint32_t timeout = find_timeout_before(timelines, wake_moment);

	/* A sleep that outlasts the timeout belongs to another wait. */
	if (timeout == NO_ENTRY ||
	    length_of_sleep(timelines, wake_moment) > length_of_sleep(timelines, timeout) * 5 / 4)
		return from_ns;
	/* It takes a second timeout: one alone is as likely a frame limiter's. */
	while (from_ns > limit_ns &&
	       (timeout = find_timeout_before(timelines, timeout)) != NO_ENTRY)
		from_ns = max_i64(start_of_sleep(timelines, timeout), limit_ns);
	return from_ns;
}

bool retries_is_polling(const struct timelines *timelines, uint32_t wake_moment,
			uint32_t *next_poll)
{
	uint32_t timeout = find_timeout_before(timelines, wake_moment);
	bool is_polling =
		wake_moment == *next_poll ||
		(timeout != NO_ENTRY && find_timeout_before(timelines, timeout) != NO_ENTRY);

	*next_poll = is_polling ? timeout : NO_ENTRY;
	return is_polling;
}
