#include "requests.h"

#include <stdio.h>
#include <string.h>

enum {
	IN_FLIGHT_LIMIT = 65536,
	/* While no finish has been seen, requests are kept only to match their second submit event.
	 */
	UNFOLLOWED_LIMIT = 256,
	/* A wait ends, and looks for its request, soon after that has finished. */
	DONE_LIMIT = 256,
	CACHE_LINE = 64,
};

/* From naming a dependency that is already met, the scheduler goes straight on to run the job. */
#define DEPENDENCY_CHECK_NS (200 * NS_PER_US)

/* Copying it is several times as fast as what GCC makes of a literal. */
static const struct request unseen = {
	.dependency = REQUEST_KEY_NONE,
	.submit_ns = NOT_MEASURED,
	.ready_ns = NOT_MEASURED,
	.unblocked_ns = NOT_MEASURED,
	.dispatch_ns = NOT_MEASURED,
	.start_ns = NOT_MEASURED,
	.signal_ns = NOT_MEASURED,
	.finish_ns = NOT_MEASURED,
};

/* What is kept for each process. */
struct process_work {
	bool has_signalled;
	uint64_t last_signalled;
	struct outstanding outstanding;
	int64_t counted_until_ns; /* of `outstanding` */
};

void requests_init(struct requests *requests, struct tasks *tasks, struct clients *clients,
		   const struct readings *readings, const struct account_observer *observer)
{
	*requests = (struct requests){ .clock = clients->clock,
				       .tasks = tasks,
				       .clients = clients,
				       .readings = readings,
				       .observer = observer };
	requests->slot = tasks_add_user(
		tasks, &(struct tasks_user){ .process_size = sizeof(struct process_work) });
	list_init(&requests->in_flight);
	list_init(&requests->done);
}

void requests_finish(struct requests *requests)
{
	engines_finish(&requests->engines);
	pool_finish(&requests->pool);
	map_finish(&requests->by_key);
}

const struct request *requests_find(const struct requests *requests, uint64_t key)
{
	return key == REQUEST_KEY_NONE ? NULL : map_get(&requests->by_key, key);
}

const struct request *requests_signalled_within(const struct requests *requests,
						const struct process *process, int64_t from_ns,
						int64_t to_ns)
{
	const struct list *head = &requests->done;

	for (const struct list *link = head->previous; link != head; link = link->previous) {
		const struct request *request = CONTAINER_OF(link, struct request, age_link);

		if (request->signal_ns == NOT_MEASURED || request->signal_ns > to_ns)
			continue;
		if (request->signal_ns < from_ns)
			break;
		if (request->owner.process_id == process->id)
			return request;
	}
	return NULL;
}

const struct request *requests_last_signalled(const struct requests *requests,
					      struct process *process)
{
	const struct process_work *work = process_state(process, requests->slot);

	return work->has_signalled ? requests_find(requests, work->last_signalled) : NULL;
}

struct outstanding requests_outstanding(const struct requests *requests, struct process *process)
{
	const struct process_work *work = process_state(process, requests->slot);
	struct outstanding outstanding = work->outstanding;

	if (outstanding.count)
		outstanding.ns += requests->clock->now - work->counted_until_ns;
	return outstanding;
}

/* NULL where its process is unknown or forgotten. */
static struct process_work *work_of(const struct requests *requests, const struct request *request)
{
	if (!request->process || request->process->id != request->owner.process_id)
		return NULL;
	return process_state(request->process, requests->slot);
}

static void set_outstanding(struct requests *requests, struct request *request, bool is_outstanding)
{
	if (request->is_outstanding == is_outstanding)
		return;

	struct process_work *work = work_of(requests, request);

	request->is_outstanding = is_outstanding;
	if (!work)
		return;
	work->outstanding = requests_outstanding(requests, request->process);
	work->outstanding.is_followed = true;
	work->outstanding.count += is_outstanding ? 1 : (size_t)-1;
	work->counted_until_ns = requests->clock->now;
}

static struct request *oldest_of(struct list *requests)
{
	return CONTAINER_OF(requests->next, struct request, age_link);
}

static int64_t end_of(const struct requests *requests, const struct request *request)
{
	return request->is_open ? requests->clock->now : request->finish_ns;
}

struct request_span request_span_of(const struct requests *requests, const struct request *request)
{
	bool has_run = request->engine && engine_shows_holder(request->engine);
	struct request_span span = { .id = request->id,
				     .key = request->key,
				     .tid = request->tid,
				     .submit_ns = request->submit_ns,
				     .dispatch_ns = request->dispatch_ns,
				     .start_ns = has_run ? request->start_ns : NOT_MEASURED,
				     .finish_ns = request->finish_ns,
				     .end_ns = end_of(requests, request) };

	if (request->owner.client.id)
		span.client = client_behind(requests->clients, request->owner.client)->label;
	if (request->engine) {
		const struct engine_identity *identity = request->engine->identity;

		span.engine_index = identity->index;
		snprintf(span.device, sizeof(span.device), "%s",
			 readings_device_name(requests->readings, identity->device));
		snprintf(span.engine, sizeof(span.engine), "%s", identity->name);
	}
	return span;
}

static void take_off_engine(struct request *request)
{
	if (request->engine)
		request->engine->in_flight_count--;
	list_remove(&request->flight_link);
}

static void stop_following(struct requests *requests, struct request *request)
{
	if (request->is_done)
		return;
	request->is_done = true;
	set_outstanding(requests, request, false);
	engine_leave(requests->clock, request);
	take_off_engine(request);
	list_move_to_end(&requests->done, &request->age_link);
	requests->in_flight_count--;
	requests->done_count++;
}

static bool reaches_range(const struct requests *requests, const struct request *request)
{
	return !requests->clock->is_before_range &&
	       max_i64(request->submit_ns, end_of(requests, request)) >=
		       requests->clock->window_start[WINDOW_TOTAL];
}

static void forget(struct requests *requests, struct request *request)
{
	const struct account_observer *observer = requests->observer;

	stop_following(requests, request);
	if (request->is_observed && reaches_range(requests, request)) {
		struct request_span span = request_span_of(requests, request);

		observer->request(observer->context, &span);
	}
	list_remove(&request->age_link);
	requests->done_count--;
	map_remove(&requests->by_key, request->key);
	pool_give(&requests->pool, request);
}

void requests_abandon_all(struct requests *requests, int64_t until_ns)
{
	requests->longest.trusted_from_ns = max_i64(requests->longest.trusted_from_ns, until_ns);
	while (requests->in_flight_count)
		stop_following(requests, oldest_of(&requests->in_flight));
}

void requests_flush(struct requests *requests)
{
	while (requests->in_flight_count) {
		struct request *request = oldest_of(&requests->in_flight);

		/* Elsewhere, it may have finished unseen. */
		request->is_open = request->engine && engine_shows_holder(request->engine);
		stop_following(requests, request);
	}
	while (requests->done_count)
		forget(requests, oldest_of(&requests->done));
}

/*
 * Live, the oldest request has left the caches by the time that it is forgotten. So fetch its
 * place in the map, and the request after it, while other events are being handled.
 */
static void prefetch_oldest(const struct requests *requests, struct list *list)
{
	if (list_is_empty(list))
		return;

	const struct request *oldest = oldest_of(list);
	const char *next = (const char *)oldest->age_link.next - offsetof(struct request, age_link);

	map_prefetch(&requests->by_key, oldest->key);
	for (size_t offset = 0; offset < sizeof(*oldest) + CACHE_LINE; offset += CACHE_LINE)
		__builtin_prefetch(next + offset);
}

static struct request *add_request(struct requests *requests, uint64_t key)
{
	if (requests->in_flight_count >=
	    (requests->has_finishes ? IN_FLIGHT_LIMIT : UNFOLLOWED_LIMIT)) {
		requests->dropped += requests->has_finishes;
		forget(requests, oldest_of(&requests->in_flight));
	}
	while (requests->done_count > DONE_LIMIT)
		forget(requests, oldest_of(&requests->done));

	struct request *request = pool_take(&requests->pool, sizeof(*request));

	memcpy(request, &unseen, sizeof(*request));
	request->key = key;
	request->id = ++requests->last_id;
	map_put(&requests->by_key, key, request);
	list_append(&requests->in_flight, &request->age_link);
	requests->in_flight_count++;
	prefetch_oldest(requests, requests->has_finishes ? &requests->done : &requests->in_flight);
	return request;
}

/* On the first engine that any of its events names, which need not be its submission. */
static void count_on_engine(struct requests *requests, struct request *request)
{
	struct client *client = client_if_kept(request->owner.client);

	if (request->is_engine_counted || !request->engine || !request->owner.client.id)
		return;
	request->is_engine_counted = true;
	set_outstanding(requests, request,
			!request->is_done && request->engine->has_finishes &&
				!request->engine->identity->tells_finish_late);
	for (size_t window = 0; window < requests->clock->windows; window++) {
		request->engine->tally[window].requests++;
		if (client)
			client_count_request(client, request->engine->identity, window, 1);
	}
}

/* A balanced engine's request moves to a real engine when it starts. */
static void place(struct requests *requests, struct request *request,
		  const struct engine_identity *identity)
{
	if (!identity || (request->engine && request->engine->identity == identity) ||
	    request->is_done || list_is_linked(&request->entered_link))
		return;

	struct engine *engine = engines_get(&requests->engines, identity);

	/* One driver may trace no finishes beside another that does, as radeon beside i915. */
	if (!engine->has_finishes && engine->in_flight_count >= UNFOLLOWED_LIMIT)
		forget(requests, CONTAINER_OF(engine->in_flight.next, struct request, flight_link));
	take_off_engine(request);
	request->engine = engine;
	list_append(&engine->in_flight, &request->flight_link);
	engine->in_flight_count++;
	count_on_engine(requests, request);
}

static void count_submission(struct requests *requests, struct thread *thread,
			     struct request *request)
{
	struct client *client = thread_client(requests->clients, thread);
	struct thread_row *row = thread_row(requests->clients, thread, client);

	client_touch(requests->clients, client, false);
	request->owner = (struct owner){ client_ref_of(client), thread->process->id };
	request->process = thread->process;
	request->tid = thread->tid;
	request->is_observed = requests->observer->request && client->is_shown;
	for (size_t window = 0; window < requests->clock->windows; window++) {
		client->tally[window].requests++;
		row->tally[window].requests++;
	}
	count_on_engine(requests, request);
	if (client->history)
		history_add_request(client->history);
}

void requests_submit(struct requests *requests, struct thread *thread, const struct event *event)
{
	struct request *request = map_get(&requests->by_key, event->request.key);

	requests->are_measured = true;
	if (request && ((request->submit_sources & event->request.source) ||
			request->finish_ns != NOT_MEASURED || request->key == REQUEST_KEY_NONE)) {
		forget(requests, request);
		request = NULL;
	}
	if (!request)
		request = add_request(requests, event->request.key);
	if (!request->submit_sources)
		count_submission(requests, thread, request);
	request->submit_sources |= event->request.source;
	request->submit_ns = requests->clock->now;
	place(requests, request, event->request.engine);
}

static void add_delay(const struct clock *clock, struct engine *engine, enum delay delay,
		      int64_t since_ns)
{
	for (size_t window = 0; engine && since_ns != NOT_MEASURED && window < clock->windows;
	     window++)
		mean_add(&engine->tally[window].delays[delay], clock->now - since_ns);
}

static void on_ready(struct requests *requests, struct request *request)
{
	if (request->ready_ns != NOT_MEASURED || !request->engine)
		return;
	request->ready_ns = requests->clock->now;
	request->engine->has_ready = true;
	add_delay(requests->clock, request->engine, DELAY_SUBMIT, request->submit_ns);
}

/*
 * The scheduler also names dependencies that hold nothing back: fences that have signalled, and
 * the client's own earlier jobs on this engine, which stood behind whatever this one does.
 */
static void settle_dependency(struct requests *requests, struct request *request)
{
	if (request->dependency == REQUEST_KEY_NONE)
		return;

	const struct request *needed = map_get(&requests->by_key, request->dependency);
	int64_t now = requests->clock->now;

	request->dependency = REQUEST_KEY_NONE;
	if (needed && needed->engine == request->engine &&
	    needed->owner.process_id == request->owner.process_id)
		return;
	if (needed && needed->finish_ns != NOT_MEASURED)
		request->unblocked_ns = max_i64(request->unblocked_ns, needed->finish_ns);
	else if (now - request->depend_ns > DEPENDENCY_CHECK_NS)
		request->unblocked_ns = now;
}

/* Whenever i915 rewrites its ports, a request that stays enters again and only then goes out. */
static void on_start(struct requests *requests, struct request *request)
{
	const struct clock *clock = requests->clock;

	if (request->is_done || !request->engine)
		return;
	if (request->dispatch_ns == NOT_MEASURED) {
		request->dispatch_ns = clock->now;
		add_delay(clock, request->engine, DELAY_EXECUTE, request->ready_ns);
	}
	settle_dependency(requests, request);
	/* Never more than twice: the ports are not rewritten while a rewrite is pending. */
	request->entries = list_is_linked(&request->entered_link) ? 2 : 1;
	engine_leave(clock, request);
	engine_enter(clock, request);
}

static void add_run(struct requests *requests, const struct request *request)
{
	struct engine *engine = request->engine;
	struct client *client = client_if_kept(request->owner.client);
	int64_t latency_ns = requests->clock->now - request->submit_ns;

	engine->has_runs = true;
	if (engine_shows_holder(engine) &&
	    (client ? client->is_shown : !requests->clients->only_pid))
		long_requests_add(&requests->longest, request, requests->tasks);
	if (client && !client->history)
		client_touch(requests->clients, client, false);
	for (size_t window = 0; window < requests->clock->windows; window++) {
		mean_add(&engine->tally[window].run, request->held_ns);
		if (request->submit_ns == NOT_MEASURED)
			continue;
		mean_add(&engine->tally[window].queued, latency_ns - request->held_ns);
		if (client && engine_shows_holder(engine)) {
			mean_add(&client->tally[window].running, request->held_ns);
			mean_add(&client->tally[window].queued, latency_ns - request->held_ns);
		}
	}
}

static void complete_one(struct requests *requests, struct request *request)
{
	struct engine *engine = request->engine;
	bool was_followed = !request->is_done;

	stop_following(requests, request);
	request->finish_ns = requests->clock->now;
	if (!engine || !was_followed)
		return;
	engine->has_finishes = true;
	if (request->dispatch_ns != NOT_MEASURED)
		add_run(requests, request);
	if (!engine_shows_holder(engine) && request->owner.client.id)
		span_ring_add(&engine->flights,
			      (struct owned_span){ request_runnable_ns(request), request->finish_ns,
						   request->owner, request->id });
}

/* Seqnos step by one or two, and wrap. */
static struct request *predecessor_of(const struct requests *requests,
				      const struct request *request)
{
	for (uint32_t step = 1; step <= 2; step++) {
		struct request *earlier =
			map_get(&requests->by_key, request_key(request_key_context(request->key),
							       request->key - step));

		if (earlier)
			return earlier->is_done ? NULL : earlier;
	}
	return NULL;
}

static bool share_context(const struct request *a, const struct request *b)
{
	return request_key_context(a->key) == request_key_context(b->key);
}

/* Its finish proves that all before it, on the engine and in its context, are out of the way. */
static void complete(struct requests *requests, struct request *request)
{
	requests->has_finishes = true;
	if (request->finish_ns != NOT_MEASURED)
		return;
	while (list_is_linked(&request->entered_link)) {
		struct request *ahead = engine_holder(request->engine);

		if (ahead == request)
			break;
		if (share_context(ahead, request))
			complete_one(requests, ahead);
		else
			engine_leave(requests->clock, ahead);
	}
	for (; request; request = predecessor_of(requests, request))
		complete_one(requests, request);
}

static void on_finish(struct requests *requests, struct request *request)
{
	if (request->signal_ns != NOT_MEASURED)
		return;
	request->signal_ns = requests->clock->now;
	complete(requests, request);

	struct process_work *work = work_of(requests, request);

	if (work) {
		work->has_signalled = true;
		work->last_signalled = request->key;
	}
}

static void on_leave(struct requests *requests, struct request *request)
{
	const struct clock *clock = requests->clock;
	struct engine *engine = request->engine;

	if (!engine || request->has_left)
		return;
	request->has_left = true;
	engine->has_leaves = true;
	add_delay(clock, engine, DELAY_COMPLETE, request->signal_ns);
	if (request->finish_ns == NOT_MEASURED || request->dispatch_ns == NOT_MEASURED) {
		complete(requests, request);
		return;
	}

	int64_t stayed_ns = engine_stay_until_now(clock, request);

	for (size_t window = 0; window < clock->windows; window++) {
		struct mean *run = &engine->tally[window].run;

		run->total = add_saturating(run->total, run->count ? stayed_ns : 0);
	}
}

/* The requests coalesced with it, directly ahead in the same context, go out too. */
static void on_preempt(struct requests *requests, struct request *request)
{
	if (!list_is_linked(&request->entered_link))
		return;
	request->engine->has_leaves = true;
	if (--request->entries)
		return;
	while (engine_holder(request->engine) != request) {
		struct request *ahead =
			CONTAINER_OF(request->entered_link.previous, struct request, entered_link);

		if (!share_context(ahead, request))
			break;
		engine_leave(requests->clock, ahead);
	}
	engine_leave(requests->clock, request);
}

void requests_put(struct requests *requests, const struct event *event)
{
	struct request *request = map_get(&requests->by_key, event->request.key);

	if (event->request.key == REQUEST_KEY_NONE)
		return;
	/* One submitted before the recording began still keeps its engine busy. */
	if (!request && (event->kind == EVENT_READY || event->kind == EVENT_START))
		request = add_request(requests, event->request.key);
	if (!request)
		return;

	switch (event->kind) {
	case EVENT_DEPEND:
		settle_dependency(requests, request);
		request->dependency = event->request.dependency;
		request->depend_ns = requests->clock->now;
		break;
	case EVENT_READY:
		place(requests, request, event->request.engine);
		on_ready(requests, request);
		break;
	case EVENT_START:
		place(requests, request, event->request.engine);
		on_start(requests, request);
		break;
	case EVENT_PREEMPT:
		on_preempt(requests, request);
		break;
	case EVENT_LEAVE:
		on_leave(requests, request);
		break;
	case EVENT_FINISH:
		on_finish(requests, request);
		break;
	default:
		complete(requests, request);
	}
}
