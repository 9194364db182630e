#include "engines.h"

#include <stdlib.h>
#include <string.h>

struct engine *engines_get(struct engines *engines, const struct engine_identity *identity)
{
	struct engine *engine = engines->by_index[identity->index];

	if (engine)
		return engine;
	engine = allocate(1, sizeof(*engine));
	engine->identity = identity;
	list_init(&engine->entered);
	list_init(&engine->in_flight);
	engines->by_index[identity->index] = engine;
	engines->all[engines->count++] = engine;
	engines->has_balanced |= identity->is_balanced;
	for (size_t i = 0; !engine->first_of_device; i++) {
		if (strcmp(engines->all[i]->identity->device, identity->device) == 0)
			engine->first_of_device = engines->all[i];
	}
	return engine;
}

void engines_clear_busy(struct engines *engines, size_t window)
{
	for (size_t i = 0; i < engines->count; i++) {
		engines->all[i]->load.busy_ns[window] = 0;
		engines->all[i]->device_load.busy_ns[window] = 0;
	}
}

void engines_clear_window(struct engines *engines, size_t window)
{
	engines_clear_busy(engines, window);
	for (size_t i = 0; i < engines->count; i++)
		engines->all[i]->tally[window] = (struct engine_tally){ 0 };
}

void engines_finish(struct engines *engines)
{
	for (size_t i = 0; i < engines->count; i++) {
		free(engines->all[i]->holds.spans);
		free(engines->all[i]->flights.spans);
		free(engines->all[i]);
	}
}

void span_ring_add(struct span_ring *ring, struct owned_span span)
{
	if (!ring->spans)
		ring->spans = reallocate(NULL, SPAN_RING_SIZE, sizeof(*ring->spans));
	ring->spans[ring->count++ % SPAN_RING_SIZE] = span;
}

int64_t occupancy_busy_ns(const struct occupancy *occupancy, const struct clock *clock,
			  size_t window)
{
	return occupancy->busy_ns[window] +
	       (occupancy->users ? clock_since(clock, window, occupancy->since_ns) : 0);
}

static void occupancy_join(struct occupancy *occupancy, const struct clock *clock)
{
	if (occupancy->users++ == 0)
		occupancy->since_ns = clock->now;
}

static void occupancy_leave(struct occupancy *occupancy, const struct clock *clock)
{
	if (occupancy->users == 1) {
		for (size_t window = 0; window < clock->windows; window++)
			occupancy->busy_ns[window] = occupancy_busy_ns(occupancy, clock, window);
		occupancy->idle_from_ns = clock->now;
	}
	occupancy->users--;
}

/* Counts the latest idle time as busy, if it began no earlier than `from_ns`. */
static int64_t occupancy_fill(struct occupancy *occupancy, const struct clock *clock,
			      int64_t from_ns)
{
	int64_t start = occupancy->idle_from_ns;
	int64_t end = occupancy->users ? occupancy->since_ns : clock->now;

	if (start < from_ns)
		return 0;
	for (size_t window = 0; window < clock->windows; window++)
		occupancy->busy_ns[window] +=
			max_i64(end - max_i64(start, clock->window_start[window]), 0);
	occupancy->idle_from_ns = end;
	return end - start;
}

struct request *engine_holder(const struct engine *engine)
{
	if (list_is_empty(&engine->entered))
		return NULL;
	return CONTAINER_OF(engine->entered.next, struct request, entered_link);
}

static void begin_hold(const struct clock *clock, struct engine *engine)
{
	struct request *holder = engine_holder(engine);

	engine->held_since_ns = clock->now;
	if (holder && holder->start_ns == NOT_MEASURED)
		holder->start_ns = clock->now;
}

void engine_enter(const struct clock *clock, struct request *request)
{
	struct engine *engine = request->engine;

	list_append(&engine->entered, &request->entered_link);
	occupancy_join(&engine->load, clock);
	occupancy_join(&engine->first_of_device->device_load, clock);
	if (engine_holder(engine) == request)
		begin_hold(clock, engine);
}

void engine_leave(const struct clock *clock, struct request *request)
{
	if (!list_is_linked(&request->entered_link))
		return;

	struct engine *engine = request->engine;
	bool was_holder = engine_holder(engine) == request;

	list_remove(&request->entered_link);
	occupancy_leave(&engine->load, clock);
	occupancy_leave(&engine->first_of_device->device_load, clock);
	if (!was_holder)
		return;

	struct client *client = client_if_kept(request->owner.client);

	if (client && !engine->has_ready)
		client_add_running(client, engine->identity, clock, engine->held_since_ns);
	request->held_ns += clock->now - engine->held_since_ns;
	span_ring_add(&engine->holds, (struct owned_span){ engine->held_since_ns, clock->now,
							   request->owner, request->id });
	begin_hold(clock, engine);
}

int64_t engine_stay_until_now(const struct clock *clock, const struct request *request)
{
	struct engine *engine = request->engine;

	occupancy_fill(&engine->first_of_device->device_load, clock, request->finish_ns);
	return occupancy_fill(&engine->load, clock, request->finish_ns);
}
