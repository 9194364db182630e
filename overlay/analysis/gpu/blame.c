/*
 * Finds who kept an awaited request from running. Only the time in which the thread was waiting
 * and the request was ready counts:
 *
 *     engine   [ obs ----------)[ game )[ obs ---)[ game )
 *     wait           [-----------------------------------)
 *     request           ready ....................start..finish
 *     behind obs        ########        ##########
 *
 * Where the events do not show who holds the engine, the same sum is taken over the times in
 * which others had work in flight, and is reported without a figure.
 */
#include "blame.h"

#include <string.h>

enum { CANDIDATE_LIMIT = 16, SLOT_COUNT = 64, IN_FLIGHT_SCAN_LIMIT = 256 };

/* How long a woken thread may take to reach the end of its wait. */
#define WAKE_SLACK_NS (2 * NS_PER_MS)
/* perf and BPF read the clock at different points of a tracepoint. */
#define SIGNAL_SLACK_NS (20 * NS_PER_US)
/* i915 retires finished requests at least once a second: what is older has lost its finish. */
#define STALE_FLIGHT_NS (2 * NS_PER_S)
/* Within this a request has had a time slice, and all but a few have finished. */
#define TURN_NS (60 * NS_PER_MS)

struct candidate {
	struct client_ref client;
	int64_t ns, latest_start_ns, share;
	/* Of its flights: one long job is likelier the holder than many short ones. */
	int64_t longest_ns;
	int64_t counted_from_ns; /* spans come latest end first, so this makes the sum a union */
};

struct search {
	int64_t from_ns, to_ns;
	uint64_t own_client_id, own_process_ids[2];
	struct candidate slots[SLOT_COUNT]; /* a hash table, by client id */
	uint64_t used_slots;                /* a bit for each, which spares clearing them */
	struct candidate *candidates[CANDIDATE_LIMIT]; /* as they were met */
	size_t count;
	bool shows_holder;
	bool has_true_flights; /* i915's last until they are retired, however long that is */
};

const struct request *blame_awaited(const struct requests *requests, const struct open_wait *wait)
{
	const struct request *request = requests_find(requests, wait->key);

	if (request)
		return request;

	/* With no fence to go by, it is the process's own request whose finish ended the wait. */
	int64_t now = requests->clock->now;
	int64_t duration_ns = now - wait->seen_at_ns;
	/* A buffer comes back at a refresh, which can be long after that finish. */
	int64_t slack_ns = wait->form == WAIT_FORM_BUFFER ? duration_ns
							  : max_i64(WAKE_SLACK_NS, duration_ns / 4);

	request = requests_last_signalled(requests, wait->thread->process);
	if (request && request->signal_ns >= max_i64(wait->seen_at_ns, now - slack_ns))
		return request;
	return NULL;
}

/* The client's slot, or the free one that it would take. */
static inline size_t slot_of(const struct search *search, uint64_t client_id)
{
	size_t slot = client_id % SLOT_COUNT;

	while ((search->used_slots >> slot & 1) && search->slots[slot].client.id != client_id)
		slot = (slot + 1) % SLOT_COUNT;
	return slot;
}

ALWAYS_INLINE void weigh(struct search *search, const struct owner *owner, int64_t start_ns,
			 int64_t end_ns)
{
	int64_t from_ns = max_i64(start_ns, search->from_ns);

	if (from_ns >= search->to_ns || owner->process_id == search->own_process_ids[0] ||
	    owner->process_id == search->own_process_ids[1])
		return;

	int64_t within_ns = max_i64(min_i64(end_ns, search->to_ns) - from_ns, 0);
	int64_t length_ns = search->has_true_flights ? max_i64(end_ns - start_ns, 0) : within_ns;
	size_t slot = slot_of(search, owner->client.id);
	struct candidate *candidate = &search->slots[slot];

	if (search->used_slots >> slot & 1) {
		if (from_ns < candidate->counted_from_ns) {
			candidate->ns +=
				max_i64(min_i64(end_ns, candidate->counted_from_ns) - from_ns, 0);
			candidate->counted_from_ns = from_ns;
		}
		candidate->longest_ns = max_i64(candidate->longest_ns, length_ns);
		candidate->latest_start_ns = max_i64(candidate->latest_start_ns, start_ns);
	} else if (owner->client.id && owner->client.id != search->own_client_id &&
		   search->count < CANDIDATE_LIMIT) {
		*candidate = (struct candidate){ .client = owner->client,
						 .ns = within_ns,
						 .latest_start_ns = max_i64(start_ns, 0),
						 .longest_ns = length_ns,
						 .counted_from_ns = from_ns };
		search->used_slots |= UINT64_C(1) << slot;
		search->candidates[search->count++] = candidate;
	}
}

static void weigh_ring(struct search *search, const struct span_ring *ring)
{
	size_t oldest = ring->count > SPAN_RING_SIZE ? ring->count - SPAN_RING_SIZE : 0;

	for (size_t i = ring->count; i-- > oldest;) {
		const struct owned_span *span = &ring->spans[i % SPAN_RING_SIZE];

		if (span->end_ns <= search->from_ns)
			break;
		weigh(search, &span->owner, span->start_ns, span->end_ns);
	}
}

static void weigh_holders(struct search *search, const struct engine *engine)
{
	const struct request *holder = engine_holder(engine);

	if (holder)
		weigh(search, &holder->owner, engine->held_since_ns, search->to_ns);
	weigh_ring(search, &engine->holds);
}

static void weigh_flights(struct search *search, const struct engine *engine)
{
	const struct list *link = engine->in_flight.previous;

	/* With no finishes recorded, everything ever submitted would seem to be in flight. */
	if (!engine->has_finishes)
		return;
	for (int i = 0; i < IN_FLIGHT_SCAN_LIMIT && link != &engine->in_flight; i++) {
		const struct request *request = CONTAINER_OF(link, struct request, flight_link);

		/* One that still waits for a fence, perhaps the very one awaited, is in no way. */
		if (request->submit_ns >= search->from_ns - STALE_FLIGHT_NS &&
		    (request->ready_ns != NOT_MEASURED || !engine->has_ready))
			weigh(search, &request->owner, request_runnable_ns(request), search->to_ns);
		link = link->previous;
	}
	weigh_ring(search, &engine->flights);
}

static void weigh_balanced_siblings(struct search *search, const struct engines *engines,
				    const struct engine *engine)
{
	const struct engine_identity *own = engine->identity;

	for (size_t i = 0; i < engines->count; i++) {
		const struct engine *other = engines->all[i];

		if (other != engine && other->first_of_device == engine->first_of_device &&
		    (own->is_balanced || other->identity->is_balanced) &&
		    strcmp(own->family, other->identity->family) == 0)
			weigh_flights(search, other);
	}
}

/* NULL where fdinfo has not told of this client's use of that engine lately. */
static const struct engine_usage *usage_on(const struct requests *requests, struct client_ref ref,
					   const struct engine_identity *engine)
{
	const struct client *client = client_behind(requests->clients, ref);

	for (size_t i = 0; i < client->usage_count; i++) {
		const struct engine_usage *usage = &client->usage[i];

		if (requests->clock->now - usage->read_at_ns > STALE_USAGE_NS ||
		    strcmp(usage->name, engine->family) != 0)
			continue;

		const char *device = readings_device_name(requests->readings, engine->device);

		if (!device[0] || strcmp(usage->device, device) == 0)
			return usage;
	}
	return NULL;
}

/*
 * i915 may tell of a finish a second late. So a request is taken as done once its client has been
 * measured to use none of the engine, and an old one unless its client is measured to be busy.
 */
static void weigh_usage(struct search *search, const struct requests *requests,
			const struct engine *engine)
{
	for (size_t i = 0; i < search->count; i++) {
		struct candidate *candidate = search->candidates[i];
		const struct engine_usage *usage =
			requests->clients->has_usage
				? usage_on(requests, candidate->client, engine->identity)
				: NULL;

		candidate->share = usage ? usage->last_share : 0;
		if (candidate->share)
			continue;
		if ((usage && usage->read_at_ns - candidate->latest_start_ns > TURN_NS) ||
		    (!search->has_true_flights &&
		     search->from_ns - candidate->latest_start_ns > TURN_NS))
			candidate->ns = 0;
	}
}

static bool is_worse(const struct search *search, const struct candidate *a,
		     const struct candidate *b)
{
	if (search->shows_holder)
		return a->ns > b->ns;
	return a->share != b->share ? a->share > b->share : a->longest_ns > b->longest_ns;
}

/* The worst few of those above `floor_ns`, worst first. Returns how many there are. */
static size_t rank_candidates(const struct search *search, int64_t floor_ns,
			      const struct candidate *worst[BLAME_LIMIT + 1])
{
	size_t count = 0;

	for (size_t i = 0; i < search->count; i++) {
		const struct candidate *candidate = search->candidates[i];
		size_t place = count;

		if (candidate->ns <= floor_ns)
			continue;
		for (; place && is_worse(search, candidate, worst[place - 1]); place--)
			worst[place] = worst[place - 1];
		worst[place] = candidate;
		count += count < BLAME_LIMIT;
	}
	return count;
}

struct waiter {
	uint64_t client_id, process_id;
	int64_t start_ns, end_ns;
};

static size_t find(const struct requests *requests, struct waiter waiter,
		   const struct request *awaited, struct blame_tally found[BLAME_LIMIT])
{
	const struct engine *engine = awaited->engine;
	struct search search;

	if (!engine)
		return 0;
	search.from_ns = max_i64(waiter.start_ns, request_runnable_ns(awaited));
	search.to_ns = awaited->finish_ns == NOT_MEASURED ? waiter.end_ns : awaited->finish_ns;
	search.own_client_id = waiter.client_id;
	search.own_process_ids[0] = waiter.process_id;
	search.own_process_ids[1] = awaited->owner.process_id;
	search.count = 0;
	search.used_slots = 0;
	search.shows_holder = engine_shows_holder(engine);
	search.has_true_flights = engine->has_ready && !engine->identity->tells_finish_late;
	if (search.shows_holder) {
		weigh_holders(&search, engine);
	} else {
		weigh_flights(&search, engine);
		if (requests->engines.has_balanced)
			weigh_balanced_siblings(&search, &requests->engines, engine);
		weigh_usage(&search, requests, engine);
	}

	const struct candidate *worst[BLAME_LIMIT + 1];
	size_t count = rank_candidates(&search, (waiter.end_ns - waiter.start_ns) / 4, worst);

	for (size_t i = 0; i < count; i++)
		found[i] = (struct blame_tally){ worst[i]->client, engine->identity,
						 search.shows_holder ? worst[i]->ns : 0,
						 search.shows_holder ? 0 : worst[i]->longest_ns };
	return count;
}

size_t blame_find(const struct requests *requests, const struct open_wait *wait,
		  const struct request *awaited, struct blame_tally found[BLAME_LIMIT])
{
	return find(requests,
		    (struct waiter){ wait->client->label.id, wait->thread->process->id,
				     wait->seen_at_ns, requests->clock->now },
		    awaited, found);
}

size_t blame_find_for_sleep(const struct requests *requests, const struct process *process,
			    int64_t start_ns, int64_t end_ns, struct blame_tally found[BLAME_LIMIT])
{
	const struct request *awaited = requests_signalled_within(
		requests, process, max_i64(start_ns, end_ns - WAKE_SLACK_NS),
		end_ns + SIGNAL_SLACK_NS);

	if (!awaited)
		return 0;
	return find(requests,
		    (struct waiter){ awaited->owner.client.id, process->id, start_ns, end_ns },
		    awaited, found);
}

/* An estimate beats a measured share, which beats time merely in flight. */
static bool outweighs(const struct blame *a, int64_t a_queued_ns, const struct blame *b,
		      int64_t b_queued_ns)
{
	if (a->ns != b->ns)
		return a->ns > b->ns;
	return a->busy_share != b->busy_share ? a->busy_share > b->busy_share
					      : a_queued_ns > b_queued_ns;
}

struct blame_list blame_list_of(const struct requests *requests, const struct blame_tally *tallies,
				size_t count)
{
	struct blame sorted[BLAME_TALLY_LIMIT];
	int64_t queued_ns[BLAME_TALLY_LIMIT];
	struct blame_list list = { .count = count < BLAME_LIMIT ? count : BLAME_LIMIT };

	for (size_t i = 0; i < count; i++) {
		const struct client *other = client_behind(requests->clients, tallies[i].other);
		const struct engine_usage *usage =
			usage_on(requests, tallies[i].other, tallies[i].engine);
		struct blame blame = { other->label,
				       tallies[i].held_ns ? tallies[i].held_ns : NOT_MEASURED,
				       usage ? usage->last_share : NOT_MEASURED };
		size_t place = i;

		for (; place && outweighs(&blame, tallies[i].queued_ns, &sorted[place - 1],
					  queued_ns[place - 1]);
		     place--) {
			sorted[place] = sorted[place - 1];
			queued_ns[place] = queued_ns[place - 1];
		}
		sorted[place] = blame;
		queued_ns[place] = tallies[i].queued_ns;
	}
	memcpy(list.items, sorted, list.count * sizeof(*sorted));
	return list;
}
