#include "gpu_sleeps.h"

#include <string.h>

static bool answer_behind(const struct wait_figures *figures, struct client_ref behind,
			  struct gpu_answer *answer)
{
	answer->cause = CAUSE_GPU;
	if (behind.id)
		memcpy(answer->behind, client_behind(figures->waits->clients, behind)->label.name,
		       NAME_SIZE);
	return true;
}

/*
 * In a freeze, nobody has woken the thread yet. It waits for the GPU if it is in a GPU wait, or if
 * one of the game's helper threads has been in one for most of that time.
 */
static bool is_in_open_wait(const struct waits *waits, const struct step *step,
			    const struct slice *slice)
{
	int64_t middle_ns = slice->start_ns + slice->duration_ns / 2;

	for (struct list *link = waits->charged.next; link != &waits->charged; link = link->next) {
		const struct open_wait *wait = CONTAINER_OF(link, struct open_wait, link);

		if (wait->start_ns > middle_ns)
			break;
		if (wait->thread->tid == step->tid ||
		    (slice->state == PATH_NOT_WOKEN && slice->duration_ns >= NS_PER_S &&
		     wait->is_helper && wait->thread->process->pid == step->pid))
			return true;
	}
	return false;
}

static bool ask(void *context, const struct step *step, const struct slice *slice,
		struct gpu_answer *answer)
{
	const struct wait_figures *figures = context;
	int64_t end_ns = slice->start_ns + slice->duration_ns;
	const struct ended_wait *wait =
		ended_waits_find(&figures->ended, step->tid, slice->start_ns, end_ns);

	if (wait && wait->is_for_display) {
		answer->cause = CAUSE_DISPLAY;
		return true;
	}
	if (wait)
		return answer_behind(figures, wait->behind, answer);
	if (is_in_open_wait(figures->waits, step, slice))
		return answer_behind(figures, (struct client_ref){ 0 }, answer);
	if (slice->state != PATH_FENCE)
		return false;

	/* A poll() on a sync file fires no wait event, but the fence's request is known. */
	struct thread *thread = tasks_find_thread(figures->waits->tasks, step->pid, step->pid);
	struct blame_tally behind[BLAME_LIMIT] = { 0 };

	if (thread && slice->start_ns >= figures->waits->gap_until_ns)
		blame_find_for_sleep(figures->requests, thread->process, slice->start_ns, end_ns,
				     behind);
	return answer_behind(figures, behind[0].other, answer);
}

static int64_t ask_if_late(void *context, const struct step *step, const struct slice *slice,
			   int64_t due_ns, struct gpu_answer *answer)
{
	const struct wait_figures *figures = context;
	struct thread *thread = tasks_find_thread(figures->waits->tasks, step->pid, step->pid);
	struct blame_tally behind[BLAME_LIMIT] = { 0 };

	if (!thread || slice->start_ns < figures->waits->gap_until_ns)
		return 0;

	const struct request *last = requests_signalled_within(
		figures->requests, thread->process, due_ns, slice->start_ns + slice->duration_ns);

	if (!last)
		return 0;
	blame_find_for_sleep(figures->requests, thread->process, slice->start_ns, last->signal_ns,
			     behind);
	answer_behind(figures, behind[0].other, answer);
	return last->signal_ns - slice->start_ns;
}

struct gpu_oracle gpu_oracle_of(struct wait_figures *waits)
{
	return (struct gpu_oracle){ ask, ask_if_late, waits };
}
