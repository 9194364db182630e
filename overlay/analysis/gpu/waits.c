/*
 * Pairs the two ends of each wait.
 *
 * A thread can be in only one wait, so the open wait lives in the thread, whichever CPUs saw its
 * ends. The layers nest, and only the outermost pair counts:
 *
 *     ioctl      [-------------------------)    one wait
 *     dma_fence     [--------)   [------)       only marked in `inner_layers`
 *     i915            [-----)
 *
 * An open wait is charged as it goes, so that a hung GPU reads 100%. It stops being charged as
 * soon as its end may never come: after lost events. It still counts if the end does come and
 * provably belongs to it. Nor is it charged while it seems to be for anything but the GPU.
 */
#include "waits.h"

#include "blame.h"

#include <errno.h>
#include <stdlib.h>

enum {
	OPEN_WAIT_LIMIT = 65536,
	/* The kernel's own codes for an interrupted call, which tracing sees before the restart. */
	KERNEL_ERESTARTSYS = 512,
	KERNEL_ERESTARTNOHAND = 514,
	KERNEL_ERESTART_RESTARTBLOCK = 516,
};

#define POLL_LIMIT_NS (10 * NS_PER_US)

static const uint32_t flag_of_layer[WAIT_LAYER_COUNT] = {
	[WAIT_LAYER_CALL] = ENABLED_CALL_WAITS,
	[WAIT_LAYER_FENCE] = ENABLED_FENCE_WAITS,
	[WAIT_LAYER_DRIVER] = ENABLED_DRIVER_WAITS,
};

void waits_finish(struct waits *waits)
{
	free(waits->scratch);
}

static bool is_open(const struct open_wait *wait)
{
	return list_is_linked(&wait->client_link);
}

static bool awaits_end(const struct open_wait *wait)
{
	return is_open(wait) || wait->is_dropped;
}

static struct open_wait *wait_at(struct list *link)
{
	return CONTAINER_OF(link, struct open_wait, link);
}

static struct open_wait *wait_of(const struct waits *waits, struct thread *thread)
{
	return thread_state(thread, waits->slot);
}

static void set_charged(struct open_wait *wait, bool is_charged)
{
	if (wait->is_charged != is_charged && wait->client->history)
		history_count_waiter(wait->client->history, is_charged ? 1 : -1, wait->is_helper);
	wait->is_charged = is_charged;
}

static void stop_charging(struct waits *waits, struct open_wait *wait)
{
	set_charged(wait, false);
	list_move_to_end(&waits->uncharged, &wait->link);
}

/* Its fields stay readable until the thread's next wait. */
static void close_wait(struct waits *waits, struct open_wait *wait)
{
	client_touch(waits->clients, wait->client, false);
	set_charged(wait, false);
	list_remove(&wait->link);
	list_remove(&wait->client_link);
	wait->client->open_wait_count--;
	waits->open_count--;
}

static void count_discarded(struct waits *waits, struct client *client)
{
	client_touch(waits->clients, client, false);
	for (size_t window = 0; window < waits->clock->windows; window++)
		client->tally[window].discarded++;
}

void waits_discard_open(struct waits *waits, struct thread *thread)
{
	struct open_wait *wait = wait_of(waits, thread);

	wait->is_dropped = false;
	if (!is_open(wait))
		return;
	close_wait(waits, wait);
	count_discarded(waits, wait->client);
}

void waits_note_gap(struct waits *waits, int64_t until_ns)
{
	waits->gap_until_ns = max_i64(waits->gap_until_ns, until_ns);
	while (!list_is_empty(&waits->charged))
		stop_charging(waits, wait_at(waits->charged.next));
}

static void drop(struct waits *waits, struct thread *thread)
{
	waits->dropped++;
	waits_discard_open(waits, thread);
	wait_of(waits, thread)->is_dropped = true;
}

static void make_room(struct waits *waits)
{
	if (waits->open_count >= OPEN_WAIT_LIMIT)
		drop(waits, wait_at(list_is_empty(&waits->uncharged) ? waits->charged.next
								     : waits->uncharged.next)
				    ->thread);
}

static void on_thread_evicted(void *context, struct thread *thread)
{
	struct waits *waits = context;

	if (is_open(wait_of(waits, thread)))
		drop(waits, thread);
	waits->forgotten_count += wait_of(waits, thread)->is_dropped;
}

static void on_thread_left(void *context, struct thread *thread)
{
	waits_discard_open(context, thread);
}

void waits_init(struct waits *waits, struct tasks *tasks, const struct requests *requests,
		struct wait_sink sink)
{
	*waits = (struct waits){ .clock = requests->clock,
				 .tasks = tasks,
				 .clients = requests->clients,
				 .requests = requests,
				 .sink = sink,
				 .gap_until_ns = -1 };
	waits->slot = tasks_add_user(tasks, &(struct tasks_user){
						    .thread_size = sizeof(struct open_wait),
						    .context = waits,
						    .thread_evicted = on_thread_evicted,
						    .thread_ended = on_thread_left,
					    });
	list_init(&waits->charged);
	list_init(&waits->uncharged);
}

static bool is_unsure(const struct open_wait *wait)
{
	return wait->form == WAIT_FORM_BUFFER || wait->form == WAIT_FORM_UNKNOWN;
}

/* Frames are alike, so the thread's last such wait is the best guess. */
static enum wait_purpose guess_purpose(const struct open_wait *wait, struct outstanding work)
{
	if (!is_unsure(wait))
		return wait_purpose_of(wait->form, 0, 0, false);
	return work.count && wait->last_unsure_was_for_gpu ? WAIT_FOR_GPU : WAIT_FOR_DISPLAY;
}

static void judge_purpose(const struct waits *waits, struct open_wait *wait, bool has_ended)
{
	wait->outstanding_ns = requests_outstanding(waits->requests, wait->thread->process).ns -
			       wait->outstanding_before_ns;
	wait->purpose = wait_purpose_of(wait->form, waits->clock->now - wait->seen_at_ns,
					wait->outstanding_ns,
					has_ended && blame_awaited(waits->requests, wait));
	wait->last_unsure_was_for_gpu = wait->purpose == WAIT_FOR_GPU;
}

/* Until ends are known to be recorded too, a begin alone is no sign of a hang. */
static bool end_will_show(const struct waits *waits, const struct open_wait *wait)
{
	return (waits->enabled & flag_of_layer[wait->layer]) && !wait_spans_loss(waits, wait);
}

static void open_wait(struct waits *waits, struct thread *thread, const struct event *event)
{
	struct open_wait *wait = wait_of(waits, thread);
	struct client *client = thread_client(waits->clients, thread);
	struct outstanding work = requests_outstanding(waits->requests, thread->process);

	client_touch(waits->clients, client, false);
	*wait = (struct open_wait){ .thread = thread,
				    .client = client,
				    .row = thread_row(waits->clients, thread, client),
				    .start_ns = event->time_ns,
				    .seen_at_ns = waits->clock->now,
				    .key = event->wait.key,
				    .layer = event->wait.layer,
				    .form = wait_form_of(event, work),
				    .outstanding_before_ns = work.ns,
				    .last_unsure_was_for_gpu = wait->last_unsure_was_for_gpu,
				    .is_helper = thread->is_helper };
	wait->purpose = guess_purpose(wait, work);
	list_append(&client->open_waits, &wait->client_link);
	client->open_wait_count++;
	waits->open_count++;
	set_charged(wait, wait->purpose == WAIT_FOR_GPU && end_will_show(waits, wait));
	list_append(wait->is_charged ? &waits->charged : &waits->uncharged, &wait->link);
}

void waits_begin(struct waits *waits, const struct event *event)
{
	struct thread *thread = tasks_thread(waits->tasks, event->pid, event->tid);
	struct open_wait *wait = wait_of(waits, thread);

	if (awaits_end(wait) && event->wait.layer > wait->layer && !wait_spans_loss(waits, wait)) {
		wait->inner_layers |= 1U << event->wait.layer;
		return;
	}
	waits_discard_open(waits, thread);
	make_room(waits);
	open_wait(waits, thread, event);
}

/* `charged` is in order of start, so that the oldest can be listed. */
static void start_charging(struct waits *waits, struct open_wait *wait)
{
	struct list *earlier = waits->charged.previous;

	while (earlier != &waits->charged && wait_at(earlier)->seen_at_ns > wait->seen_at_ns)
		earlier = earlier->previous;
	list_move_to_end(earlier->next, &wait->link);
	if (wait->client->history)
		history_fill_wait(wait->client->history, wait->seen_at_ns, wait->is_helper);
	set_charged(wait, true);
}

static void review_list(struct waits *waits, struct list *head)
{
	for (struct list *link = head->next, *next; link != head; link = next) {
		struct open_wait *wait = wait_at(link);

		next = link->next;
		if (!is_unsure(wait) || !end_will_show(waits, wait) ||
		    waits->clock->now - wait->seen_at_ns < ONGOING_WAIT_MIN_NS)
			continue;
		judge_purpose(waits, wait, false);
		if (wait->purpose == WAIT_FOR_GPU && !wait->is_charged)
			start_charging(waits, wait);
		else if (wait->purpose != WAIT_FOR_GPU && wait->is_charged)
			stop_charging(waits, wait);
	}
}

void waits_review_open(struct waits *waits)
{
	review_list(waits, &waits->charged);
	review_list(waits, &waits->uncharged);
}

void waits_resume(struct waits *waits, const struct event *event)
{
	struct event begin = { .kind = EVENT_WAIT_BEGIN,
			       .time_ns = event->ongoing_wait.since_ns,
			       .pid = event->pid,
			       .tid = event->tid,
			       .wait = { .key = event->ongoing_wait.key,
					 .layer = event->ongoing_wait.layer } };

	if (event->ongoing_wait.layer >= WAIT_LAYER_COUNT || begin.time_ns < 0 ||
	    begin.time_ns > waits->clock->now)
		return;
	waits->enabled |= flag_of_layer[begin.wait.layer];
	waits_begin(waits, &begin);
	/* Waits nested in it may have begun unseen too, and their ends must not discard it. */
	wait_of(waits, tasks_thread(waits->tasks, event->pid, event->tid))->inner_layers |=
		~1U << begin.wait.layer;
}

static bool call_waited(int32_t result)
{
	return result >= 0 || result == -ETIME || result == -ETIMEDOUT || result == -EINTR ||
	       (result <= -KERNEL_ERESTARTSYS && result >= -KERNEL_ERESTARTNOHAND) ||
	       result == -KERNEL_ERESTART_RESTARTBLOCK;
}

static void compact(struct waits *waits, const struct client *client, struct coverage *coverage,
		    int64_t window_start)
{
	size_t count = 0;

	if (coverage->count <= 4 * client->open_wait_count + 16)
		return;
	waits->scratch = grow_array(waits->scratch, &waits->scratch_capacity,
				    client->open_wait_count, sizeof(*waits->scratch));
	for (struct list *link = client->open_waits.next; link != &client->open_waits;
	     link = link->next)
		waits->scratch[count++] =
			max_i64(CONTAINER_OF(link, struct open_wait, client_link)->seen_at_ns,
				window_start);
	coverage_compact(coverage, waits->scratch, count);
}

static void cover(struct waits *waits, const struct open_wait *wait)
{
	struct client *client = wait->client;

	for (size_t window = 0; window < waits->clock->windows; window++) {
		struct tally *tally = &client->tally[window];
		struct coverage *unions[] = { &tally->blocked, &tally->direct_blocked };
		int64_t window_start = waits->clock->window_start[window];

		for (size_t i = 0; i < (wait->is_helper ? 1 : 2); i++) {
			coverage_add(unions[i], max_i64(wait->seen_at_ns, window_start),
				     waits->clock->now, client->open_wait_count > 0);
			compact(waits, client, unions[i], window_start);
		}
	}
}

static void count_whole_wait(struct waits *waits, struct open_wait *wait, bool was_charged)
{
	struct client *client = wait->client;

	if (wait->purpose == WAIT_FOR_DISPLAY) {
		for (size_t window = 0; window < waits->clock->windows; window++)
			client->tally[window].display_wait_ns =
				add_saturating(client->tally[window].display_wait_ns,
					       clock_since(waits->clock, window, wait->seen_at_ns));
		return;
	}
	if (!was_charged && client->history)
		history_fill_wait(client->history, wait->seen_at_ns, wait->is_helper);
	cover(waits, wait);
}

static void end_wait(struct waits *waits, struct thread *thread, const struct event *event)
{
	struct open_wait *wait = wait_of(waits, thread);
	int64_t duration_ns = event->time_ns - wait->start_ns;
	bool was_charged = wait->is_charged;

	close_wait(waits, wait);
	waits->enabled |= flag_of_layer[wait->layer];
	if (duration_ns < 0 || (wait->key == REQUEST_KEY_NONE && wait_spans_loss(waits, wait))) {
		count_discarded(waits, wait->client);
	} else if (wait->layer == WAIT_LAYER_CALL &&
		   (!call_waited(event->wait.result) || wait->purpose == WAIT_FOR_THREAD)) {
		return;
	} else if (wait->layer != WAIT_LAYER_DRIVER && duration_ns <= POLL_LIMIT_NS) {
		for (size_t window = 0; window < waits->clock->windows; window++)
			wait->client->tally[window].polls++;
		waits->sink.put(waits->sink.context, wait, duration_ns, true);
	} else {
		if (is_unsure(wait))
			judge_purpose(waits, wait, true);
		count_whole_wait(waits, wait, was_charged);
		waits->sink.put(waits->sink.context, wait, duration_ns, false);
	}
}

bool waits_end(struct waits *waits, const struct event *event)
{
	struct thread *thread = tasks_find_thread(waits->tasks, event->pid, event->tid);
	struct open_wait *wait =
		thread && awaits_end(wait_of(waits, thread)) ? wait_of(waits, thread) : NULL;

	if (wait && wait->layer == event->wait.layer && wait->key == event->wait.key) {
		if (!wait->is_dropped)
			end_wait(waits, thread, event);
		wait->is_dropped = false;
		return true;
	}
	if (wait && (wait->inner_layers & 1U << event->wait.layer)) {
		wait->inner_layers &= ~(1U << event->wait.layer);
		return true;
	}
	if (wait)
		waits_discard_open(waits, thread);
	if (event->wait.is_any_call)
		return false;
	if (!thread && waits->forgotten_count) {
		waits->forgotten_count--;
		return true;
	}
	count_discarded(waits, thread_client(waits->clients,
					     tasks_thread(waits->tasks, event->pid, event->tid)));
	return true;
}

int64_t waits_blocked_ns(const struct waits *waits, const struct client *client, size_t window,
			 bool direct_only)
{
	const struct tally *tally = &client->tally[window];
	const struct coverage *coverage = direct_only ? &tally->direct_blocked : &tally->blocked;
	const struct clock *clock = waits->clock;
	int64_t blocked_ns = coverage->total;

	for (struct list *link = client->open_waits.next; link != &client->open_waits;
	     link = link->next) {
		const struct open_wait *wait = CONTAINER_OF(link, struct open_wait, client_link);

		if (wait->is_charged && !(direct_only && wait->is_helper)) {
			blocked_ns = coverage_total_with(
				coverage, max_i64(wait->seen_at_ns, clock->window_start[window]),
				clock->now);
			break;
		}
	}
	/* The folded row holds a sum, and no union. */
	return min_i64(blocked_ns, clock_since(clock, window, 0));
}

int64_t waits_display_ns(const struct waits *waits, const struct client *client, size_t window)
{
	int64_t ns = client->tally[window].display_wait_ns;

	for (struct list *link = client->open_waits.next; link != &client->open_waits;
	     link = link->next) {
		const struct open_wait *wait = CONTAINER_OF(link, struct open_wait, client_link);

		if (wait->purpose == WAIT_FOR_DISPLAY && end_will_show(waits, wait))
			ns = add_saturating(ns,
					    clock_since(waits->clock, window, wait->seen_at_ns));
	}
	return min_i64(ns, clock_since(waits->clock, window, 0));
}
