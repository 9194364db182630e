/*
 * A request is queued from its submission to its finish, except while it holds the engine:
 *
 *     engine    [ obs ------)      [ game )[ request )[ obs )[ request )
 *     request       submit ..................................... finish
 *     queued        ########  idle  #######            ######
 */
#include "long_requests.h"

#include "common/record.h"

#include <stdio.h>
#include <string.h>

/* Holders past this many are in no list, but their time is still not idle. */
enum { CANDIDATE_LIMIT = 32 };
/* A client with a deep queue waits behind itself for longest, and would fill the list. */
enum { LIMIT_OF_A_CLIENT = 3 };

struct candidates {
	struct candidate {
		struct client_ref client;
		int64_t ns, longest_ns;
	} items[CANDIDATE_LIMIT];
	size_t count;
};

static void add_hold(struct candidates *candidates, const struct owned_span *hold, int64_t ns)
{
	size_t i = 0;

	while (i < candidates->count && candidates->items[i].client.id != hold->owner.client.id)
		i++;
	if (i == CANDIDATE_LIMIT)
		return;

	struct candidate *candidate = &candidates->items[i];

	if (i == candidates->count) {
		*candidate = (struct candidate){ .client = hold->owner.client };
		candidates->count++;
	}
	candidate->ns += ns;
	candidate->longest_ns = max_i64(candidate->longest_ns, hold->end_ns - hold->start_ns);
}

static void keep_heaviest(struct kept_request *kept, struct candidates *candidates)
{
	struct long_request *figures = &kept->figures;

	while (candidates->count && figures->holder_count < HOLDER_LIMIT) {
		struct candidate *heaviest = candidates->items;

		for (size_t i = 1; i < candidates->count; i++) {
			if (candidates->items[i].ns > heaviest->ns)
				heaviest = &candidates->items[i];
		}
		kept->holders[figures->holder_count] = heaviest->client;
		figures->holders[figures->holder_count++] =
			(struct holder){ .ns = heaviest->ns, .longest_ns = heaviest->longest_ns };
		*heaviest = candidates->items[--candidates->count];
	}
}

static void find_holders(struct kept_request *kept, const struct request *request)
{
	const struct span_ring *ring = &request->engine->holds;
	size_t oldest = ring->count > SPAN_RING_SIZE ? ring->count - SPAN_RING_SIZE : 0;
	struct candidates candidates = { .count = 0 };
	int64_t idle_ns = kept->figures.queued_ns;
	bool has_all = oldest == 0;

	for (size_t i = ring->count; i-- > oldest;) {
		const struct owned_span *hold = &ring->spans[i % SPAN_RING_SIZE];
		int64_t ns = hold->end_ns - max_i64(hold->start_ns, request->submit_ns);

		if (ns > 0 && hold->request_id != request->id) {
			add_hold(&candidates, hold, ns);
			idle_ns -= ns;
		}
		if (hold->start_ns <= request->submit_ns) {
			has_all = true;
			break;
		}
	}
	keep_heaviest(kept, &candidates);
	kept->figures.idle_ns = has_all ? max_i64(idle_ns, 0) : NOT_MEASURED;
}

OUT_OF_LINE void describe(struct kept_request *kept, const struct request *request,
			  const struct tasks *tasks, int64_t queued_ns)
{
	kept->engine = request->engine->identity;
	kept->client = request->owner.client;
	kept->figures = (struct long_request){ .tid = request->tid,
					       .key = request->key,
					       .submit_ns = request->submit_ns,
					       .start_ns = request->start_ns,
					       .finish_ns = request->finish_ns,
					       .queued_ns = queued_ns,
					       .running_ns = request->held_ns,
					       .idle_ns = NOT_MEASURED };
	if (request->submit_ns == NOT_MEASURED)
		return;

	const struct thread *thread = tasks_find_thread(tasks, ID_UNKNOWN, request->tid);

	if (thread && thread->process->id == request->owner.process_id)
		snprintf(kept->figures.thread_name, NAME_SIZE, "%s", thread_name(thread));
	find_holders(kept, request);
}

/* The place of the client's last allowed request, else the first that is free, else the last. */
static size_t find_rival(const struct kept_request *kept, size_t count, struct client_ref client)
{
	size_t place = 0, own = 0;

	for (; place < count && place < LONG_REQUEST_LIMIT - 1; place++) {
		if (kept[place].client.id == client.id && ++own == LIMIT_OF_A_CLIENT)
			break;
	}
	return place;
}

/* NULL if it is not among the longest. Of equal ones, the earlier stays ahead. */
static struct kept_request *make_place(struct kept_request *kept, size_t *count,
				       struct client_ref client, int64_t length_ns)
{
	if (length_ns <= (*count == LONG_REQUEST_LIMIT ? kept[*count - 1].length_ns : 0))
		return NULL;

	size_t place = find_rival(kept, *count, client);

	if (place == *count)
		++*count;
	else if (length_ns <= kept[place].length_ns)
		return NULL;
	for (; place && kept[place - 1].length_ns < length_ns; place--)
		kept[place] = kept[place - 1];
	kept[place].length_ns = length_ns;
	return &kept[place];
}

void long_requests_add(struct long_requests *longest, const struct request *request,
		       const struct tasks *tasks)
{
	bool has_submission = request->submit_ns != NOT_MEASURED;
	const int64_t lengths_ns[LONGEST_COUNT] = {
		[LONGEST_RUNNING] = request->held_ns,
		[LONGEST_QUEUED] = has_submission
					   ? max_i64(request->finish_ns - request->submit_ns -
							     request->held_ns,
						     0)
					   : NOT_MEASURED,
	};

	if ((has_submission ? request->submit_ns : request->dispatch_ns) < longest->trusted_from_ns)
		return;
	for (size_t measure = 0; measure < LONGEST_COUNT; measure++) {
		struct kept_request *kept =
			make_place(longest->kept[measure], &longest->counts[measure],
				   request->owner.client, lengths_ns[measure]);

		if (kept)
			describe(kept, request, tasks, lengths_ns[LONGEST_QUEUED]);
	}
}

void long_requests_clear(struct long_requests *longest)
{
	memset(longest->counts, 0, sizeof(longest->counts));
}

static struct client_label label_of(const struct clients *clients, struct client_ref client)
{
	return client.id ? client_behind(clients, client)->label : (struct client_label){ 0 };
}

struct long_request_list *long_requests_lists(const struct long_requests *longest,
					      const struct clients *clients,
					      const struct readings *readings)
{
	struct long_request_list *lists = allocate(LONGEST_COUNT, sizeof(*lists));

	for (size_t measure = 0; measure < LONGEST_COUNT; measure++) {
		struct long_request_list *list = &lists[measure];

		for (; list->count < longest->counts[measure]; list->count++) {
			const struct kept_request *kept = &longest->kept[measure][list->count];
			struct long_request *figures = &list->items[list->count];

			*figures = kept->figures;
			figures->client = label_of(clients, kept->client);
			for (size_t i = 0; i < figures->holder_count; i++)
				figures->holders[i].client = label_of(clients, kept->holders[i]);
			snprintf(figures->device, sizeof(figures->device), "%s",
				 readings_device_name(readings, kept->engine->device));
			memcpy(figures->engine, kept->engine->name, sizeof(figures->engine));
		}
	}
	return lists;
}
