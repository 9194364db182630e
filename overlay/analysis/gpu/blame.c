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

enum { SUSPECT_LIMIT = 16, SLOT_COUNT = 64, IN_FLIGHT_SCAN_LIMIT = 256 };

/* How long a woken thread may take to reach the end of its wait. */
#define WAKE_SLACK_NS (2 * NS_PER_MS)
/* perf and BPF read the clock at different points of a tracepoint. */
#define SIGNAL_SLACK_NS (20 * NS_PER_US)
/* i915 retires finished requests at least once a second: what is older has lost its finish. */
#define STALE_FLIGHT_NS (2 * NS_PER_S)
/* Within this a request has had a time slice, and all but a few have finished. */
#define TURN_NS (60 * NS_PER_MS)

struct suspect {
	struct client_ref client;
	int64_t ns, latest_start_ns, share;
	/* Of its flights: one long job is likelier the holder than many short ones. */
	int64_t longest_ns;
	int64_t counted_from_ns; /* spans come latest end first, so this makes the sum a union */
};

struct inquiry {
	int64_t from_ns, to_ns;
	uint64_t own_client_id, own_process_ids[2];
	struct suspect slots[SLOT_COUNT];        /* a hash table, by client id */
	uint64_t used_slots;                     /* a bit for each, which spares clearing them */
	struct suspect *suspects[SUSPECT_LIMIT]; /* as they were met */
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
	int64_t slack_ns = max_i64(WAKE_SLACK_NS, (now - wait->seen_at_ns) / 4);

	request = requests_last_signalled(requests, wait->thread->process);
	if (request && request->signal_ns >= max_i64(wait->seen_at_ns, now - slack_ns))
		return request;
	return NULL;
}

/* The client's slot, or the free one that it would take. */
static inline size_t slot_of(const struct inquiry *inquiry, uint64_t client_id)
{
	size_t slot = client_id % SLOT_COUNT;

	while ((inquiry->used_slots >> slot & 1) && inquiry->slots[slot].client.id != client_id)
		slot = (slot + 1) % SLOT_COUNT;
	return slot;
}

ALWAYS_INLINE void weigh(struct inquiry *inquiry, const struct owner *owner, int64_t start_ns,
			 int64_t end_ns)
{
	int64_t from_ns = max_i64(start_ns, inquiry->from_ns);

	if (from_ns >= inquiry->to_ns || owner->process_id == inquiry->own_process_ids[0] ||
	    owner->process_id == inquiry->own_process_ids[1])
		return;

	int64_t within_ns = max_i64(min_i64(end_ns, inquiry->to_ns) - from_ns, 0);
	int64_t length_ns = inquiry->has_true_flights ? max_i64(end_ns - start_ns, 0) : within_ns;
	size_t slot = slot_of(inquiry, owner->client.id);
	struct suspect *suspect = &inquiry->slots[slot];

	if (inquiry->used_slots >> slot & 1) {
		if (from_ns < suspect->counted_from_ns) {
			suspect->ns +=
				max_i64(min_i64(end_ns, suspect->counted_from_ns) - from_ns, 0);
			suspect->counted_from_ns = from_ns;
		}
		suspect->longest_ns = max_i64(suspect->longest_ns, length_ns);
		suspect->latest_start_ns = max_i64(suspect->latest_start_ns, start_ns);
	} else if (owner->client.id && owner->client.id != inquiry->own_client_id &&
		   inquiry->count < SUSPECT_LIMIT) {
		*suspect = (struct suspect){ .client = owner->client,
					     .ns = within_ns,
					     .latest_start_ns = max_i64(start_ns, 0),
					     .longest_ns = length_ns,
					     .counted_from_ns = from_ns };
		inquiry->used_slots |= UINT64_C(1) << slot;
		inquiry->suspects[inquiry->count++] = suspect;
	}
}

static void weigh_ring(struct inquiry *inquiry, const struct span_ring *ring)
{
	size_t oldest = ring->count > SPAN_RING_SIZE ? ring->count - SPAN_RING_SIZE : 0;

	for (size_t i = ring->count; i-- > oldest;) {
		const struct owned_span *span = &ring->spans[i % SPAN_RING_SIZE];

		if (span->end_ns <= inquiry->from_ns)
			break;
		weigh(inquiry, &span->owner, span->start_ns, span->end_ns);
	}
}

static void weigh_holders(struct inquiry *inquiry, const struct engine *engine)
{
	const struct request *holder = engine_holder(engine);

	if (holder)
		weigh(inquiry, &holder->owner, engine->held_since_ns, inquiry->to_ns);
	weigh_ring(inquiry, &engine->holds);
}

static void weigh_flights(struct inquiry *inquiry, const struct engine *engine)
{
	const struct list *link = engine->in_flight.previous;

	/* With no finishes recorded, everything ever submitted would seem to be in flight. */
	if (!engine->has_finishes)
		return;
	for (int i = 0; i < IN_FLIGHT_SCAN_LIMIT && link != &engine->in_flight; i++) {
		const struct request *request = CONTAINER_OF(link, struct request, flight_link);

		/* One that still waits for a fence, perhaps the very one awaited, is in no way. */
		if (request->submit_ns >= inquiry->from_ns - STALE_FLIGHT_NS &&
		    (request->ready_ns != NOT_MEASURED || !engine->has_ready))
			weigh(inquiry, &request->owner, request_runnable_ns(request),
			      inquiry->to_ns);
		link = link->previous;
	}
	weigh_ring(inquiry, &engine->flights);
}

static void weigh_balanced_siblings(struct inquiry *inquiry, const struct engines *engines,
				    const struct engine *engine)
{
	const struct engine_identity *own = engine->identity;

	for (size_t i = 0; i < engines->count; i++) {
		const struct engine *other = engines->all[i];

		if (other != engine && other->device_keeper == engine->device_keeper &&
		    (own->is_balanced || other->identity->is_balanced) &&
		    strcmp(own->family, other->identity->family) == 0)
			weigh_flights(inquiry, other);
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
static void weigh_usage(struct inquiry *inquiry, const struct requests *requests,
			const struct engine *engine)
{
	for (size_t i = 0; i < inquiry->count; i++) {
		struct suspect *suspect = inquiry->suspects[i];
		const struct engine_usage *usage =
			requests->clients->has_usage
				? usage_on(requests, suspect->client, engine->identity)
				: NULL;

		suspect->share = usage ? usage->last_share : 0;
		if (suspect->share)
			continue;
		if ((usage && usage->read_at_ns - suspect->latest_start_ns > TURN_NS) ||
		    (!inquiry->has_true_flights &&
		     inquiry->from_ns - suspect->latest_start_ns > TURN_NS))
			suspect->ns = 0;
	}
}

static bool is_worse(const struct inquiry *inquiry, const struct suspect *a,
		     const struct suspect *b)
{
	if (inquiry->shows_holder)
		return a->ns > b->ns;
	return a->share != b->share ? a->share > b->share : a->longest_ns > b->longest_ns;
}

/* The worst few of those above `floor_ns`, worst first. Returns how many there are. */
static size_t rank_suspects(const struct inquiry *inquiry, int64_t floor_ns,
			    const struct suspect *worst[BLAME_LIMIT + 1])
{
	size_t count = 0;

	for (size_t i = 0; i < inquiry->count; i++) {
		const struct suspect *suspect = inquiry->suspects[i];
		size_t place = count;

		if (suspect->ns <= floor_ns)
			continue;
		for (; place && is_worse(inquiry, suspect, worst[place - 1]); place--)
			worst[place] = worst[place - 1];
		worst[place] = suspect;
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
	struct inquiry inquiry;

	if (!engine)
		return 0;
	inquiry.from_ns = max_i64(waiter.start_ns, request_runnable_ns(awaited));
	inquiry.to_ns = awaited->finish_ns == NOT_MEASURED ? waiter.end_ns : awaited->finish_ns;
	inquiry.own_client_id = waiter.client_id;
	inquiry.own_process_ids[0] = waiter.process_id;
	inquiry.own_process_ids[1] = awaited->owner.process_id;
	inquiry.count = 0;
	inquiry.used_slots = 0;
	inquiry.shows_holder = engine_shows_holder(engine);
	inquiry.has_true_flights = engine->has_ready && !engine->identity->tells_finish_late;
	if (inquiry.shows_holder) {
		weigh_holders(&inquiry, engine);
	} else {
		weigh_flights(&inquiry, engine);
		if (requests->engines.has_balanced)
			weigh_balanced_siblings(&inquiry, &requests->engines, engine);
		weigh_usage(&inquiry, requests, engine);
	}

	const struct suspect *worst[BLAME_LIMIT + 1];
	size_t count = rank_suspects(&inquiry, (waiter.end_ns - waiter.start_ns) / 4, worst);

	for (size_t i = 0; i < count; i++)
		found[i] = (struct blame_tally){ worst[i]->client, engine->identity,
						 inquiry.shows_holder ? worst[i]->ns : 0,
						 inquiry.shows_holder ? 0 : worst[i]->longest_ns };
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
