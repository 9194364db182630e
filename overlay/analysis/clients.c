#include "clients.h"

#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An exited client's row lingers, so that a short-lived one can be read. */
#define EXITED_LINGER_NS (2 * NS_PER_S)

void clients_init(struct clients *clients, const struct clock *clock)
{
	*clients = (struct clients){ .clock = clock, .focus_pid = -1 };
	list_init(&clients->living);
	list_init(&clients->exited);
	list_init(&clients->recent);
}

static void tally_finish(struct tally *tally)
{
	lengths_finish(&tally->waits);
	lengths_finish(&tally->frames);
	coverage_finish(&tally->blocked);
	coverage_finish(&tally->direct_blocked);
}

static void client_leave_recent(struct client *client)
{
	list_remove(&client->live_link);
	/* Most never return, and a long run keeps thousands of them. */
	tally_finish(&client->tally[WINDOW_INTERVAL]);
	history_destroy(client->history);
	client->history = NULL;
	client->smooth_weight = 0;
	client->steady_weight = 0;
}

static void client_release(struct client *client)
{
	client_leave_recent(client);
	list_remove(&client->age_link);
	tally_finish(&client->tally[WINDOW_TOTAL]);
	for (size_t i = 0; i < client->thread_count; i++)
		free(client->threads[i]);
	free(client->threads);
	free(client->engines);
	free(client->usage);
	free(client->latest_stall);
	free(client->hitches);
	*client = (struct client){ 0 };
}

struct client *clients_next(const struct clients *clients, size_t *cursor)
{
	while (*cursor < clients->pool.count) {
		struct client *client = clients->pool.all[(*cursor)++];

		if (client->label.id)
			return client;
	}
	return NULL;
}

void clients_finish(struct clients *clients)
{
	struct client *client;

	for (size_t cursor = 0; (client = clients_next(clients, &cursor));)
		client_release(client);
	pool_finish(&clients->pool);
	map_finish(&clients->by_name);
}

static struct client *client_create(struct clients *clients, int32_t pid, const char *name,
				    bool is_shown)
{
	struct client *client = pool_take(&clients->pool, sizeof(*client));

	client->label = (struct client_label){ .id = ++clients->last_id,
					       .pid = pid,
					       .colour = COLOUR_COUNT - 1 };
	snprintf(client->label.name, sizeof(client->label.name), "%s", name);
	client->is_shown = is_shown;
	client->memory_bytes = NOT_MEASURED;
	client->memory_peak_bytes = NOT_MEASURED;
	client->memory_read_at_ns = NOT_MEASURED;
	list_init(&client->open_waits);
	return client;
}

static struct client *folded_row(struct clients *clients, bool is_shown)
{
	if (!clients->folded[is_shown]) {
		struct client *folded = client_create(clients, 0, "(older clients)", is_shown);

		folded->is_folded = true;
		folded->has_colour = true;
		clients->folded[is_shown] = folded;
	}
	return clients->folded[is_shown];
}

struct client *client_behind(const struct clients *clients, struct client_ref ref)
{
	if (client_if_kept(ref))
		return ref.client;
	return clients->folded[false] ? clients->folded[false] : clients->folded[true];
}

static void tally_merge(struct tally *into, const struct tally *from)
{
	into->requests += from->requests;
	into->discarded += from->discarded;
	into->polls += from->polls;
	into->display_wait_ns = add_saturating(into->display_wait_ns, from->display_wait_ns);
	into->stalls += from->stalls;
	for (size_t i = 0; i < CAUSE_COUNT; i++) {
		into->hitch_causes[i].count += from->hitch_causes[i].count;
		into->hitch_causes[i].ns =
			add_saturating(into->hitch_causes[i].ns, from->hitch_causes[i].ns);
	}
	into->queued.count += from->queued.count;
	into->queued.total = add_saturating(into->queued.total, from->queued.total);
	into->running.count += from->running.count;
	into->running.total = add_saturating(into->running.total, from->running.total);
	lengths_merge(&into->waits, &from->waits);
	for (size_t i = 0; i < WAIT_BUCKET_COUNT; i++)
		into->wait_buckets[i] += from->wait_buckets[i];
	into->blocked.total = add_saturating(into->blocked.total, from->blocked.total);
	into->direct_blocked.total =
		add_saturating(into->direct_blocked.total, from->direct_blocked.total);
}

static void fold(struct clients *clients, struct client *client)
{
	struct client *folded = folded_row(clients, client->is_shown);

	if (list_is_linked(&client->live_link))
		client_touch(clients, folded, true);
	for (size_t window = 0; window < clients->clock->windows; window++) {
		tally_merge(&folded->tally[window], &client->tally[window]);
		for (size_t i = 0; i < client->engine_count; i++)
			client_count_request(folded, client->engines[i].engine, window,
					     client->engines[i].count[window]);
	}
	folded->before_all_cpus.requests += client->before_all_cpus.requests;
	folded->before_all_cpus.waits += client->before_all_cpus.waits;
	folded->before_all_cpus.blocked_ns = add_saturating(folded->before_all_cpus.blocked_ns,
							    client->before_all_cpus.blocked_ns);
	if (map_get(&clients->by_name, client->name_key) == client)
		map_remove(&clients->by_name, client->name_key);
	client_release(client);
	pool_give(&clients->pool, client);
}

/* Open waits point at their client, so one that has any must stay. */
static bool fold_oldest(struct clients *clients, struct list *candidates)
{
	for (int tries = 0; tries < 8 && !list_is_empty(candidates); tries++) {
		struct client *client = CONTAINER_OF(candidates->next, struct client, age_link);

		if (!client->open_wait_count) {
			fold(clients, client);
			return true;
		}
		list_move_to_end(candidates, &client->age_link);
	}
	return false;
}

struct client *clients_add(struct clients *clients, int32_t pid, const char *name, bool is_shown)
{
	if (pool_in_use(&clients->pool) >= CLIENT_LIMIT) {
		clients->folded_count++;
		if (!fold_oldest(clients, &clients->exited) &&
		    !fold_oldest(clients, &clients->living))
			return folded_row(clients, is_shown);
	}

	struct client *client = client_create(clients, pid, name, is_shown);

	list_append(&clients->living, &client->age_link);
	return client;
}

struct client *clients_named(struct clients *clients, int32_t pid, const char *name, bool is_shown)
{
	uint64_t key = map_key_of_bytes(name, strlen(name)) ^ is_shown;
	struct client *client = map_get(&clients->by_name, key);

	if (client && strcmp(client->label.name, name) == 0) {
		if (client->label.pid != pid)
			client->label.pid = 0;
		return client;
	}
	client = clients_add(clients, pid, name, is_shown);
	if (!client->is_folded) {
		client->name_key = key;
		map_put(&clients->by_name, key, client);
	}
	return client;
}

/* The colour whose wearers matter least, so that the busy clients differ. */
static void give_colour(struct clients *clients, struct client *client)
{
	uint8_t best = 0;

	for (int colour = 1; colour < COLOUR_COUNT; colour++) {
		if (clients->colour_load[colour] < clients->colour_load[best])
			best = (uint8_t)colour;
	}
	clients->colour_load[best] += 1;
	client->label.colour = best;
	client->has_colour = true;
}

void client_touch(struct clients *clients, struct client *client, bool is_idle)
{
	client->active_at_ns = clients->clock->now;
	if (!client->has_colour && !is_idle)
		give_colour(clients, client);
	if (!client->is_folded && !client->has_exited)
		list_move_to_end(&clients->living, &client->age_link);
	if (clients->clock->windows > WINDOW_INTERVAL && !client->history) {
		client->history = history_create(clients->clock);
		list_append(&clients->recent, &client->live_link);
	}
}

void client_mark_exited(struct clients *clients, struct client *client)
{
	if (client->is_folded)
		return;
	client->has_exited = true;
	list_move_to_end(&clients->exited, &client->age_link);
}

static void client_clear_window(struct client *client, size_t window)
{
	struct tally *tally = &client->tally[window];

	lengths_clear(&tally->waits);
	lengths_clear(&tally->frames);
	coverage_clear(&tally->blocked);
	coverage_clear(&tally->direct_blocked);
	*tally = (struct tally){ .waits = tally->waits,
				 .frames = tally->frames,
				 .blocked = tally->blocked,
				 .direct_blocked = tally->direct_blocked };
	for (size_t i = 0; i < client->thread_count; i++)
		client->threads[i]->tally[window] = (struct thread_tally){ 0 };
	for (size_t i = 0; i < client->engine_count; i++)
		client->engines[i].count[window] = client->engines[i].running_ns[window] = 0;
	for (size_t i = 0; i < client->usage_count; i++) {
		client->usage[i].busy_ns[window] = 0;
		client->usage[i].offered_ns[window] = 0;
	}
	if (window == WINDOW_TOTAL) {
		client->memory_peak_bytes = client->memory_bytes;
		memset(&client->before_all_cpus, 0, sizeof(client->before_all_cpus));
	}
}

void clients_restart_total(struct clients *clients)
{
	struct client *client;

	for (size_t cursor = 0; (client = clients_next(clients, &cursor));)
		client_clear_window(client, WINDOW_TOTAL);
}

void clients_restart_interval(struct clients *clients)
{
	struct list *recent = &clients->recent;

	for (struct list *link = recent->next, *next; link != recent; link = next) {
		struct client *client = CONTAINER_OF(link, struct client, live_link);

		next = link->next;
		client_clear_window(client, WINDOW_INTERVAL);
		if (!client->open_wait_count &&
		    clients->clock->now - client->active_at_ns >
			    (client->has_exited ? EXITED_LINGER_NS : HISTORY_NS))
			client_leave_recent(client);
	}
}

void clients_restart_rates(struct clients *clients)
{
	struct client *client;

	for (size_t cursor = 0; (client = clients_next(clients, &cursor));) {
		const struct tally *tally = &client->tally[WINDOW_TOTAL];

		client->before_all_cpus.requests = tally->requests;
		client->before_all_cpus.waits = tally->waits.count;
		client->before_all_cpus.blocked_ns = tally->blocked.total;
		for (size_t i = 0; i < client->engine_count; i++)
			client->engines[i].running_ns[WINDOW_TOTAL] = 0;
	}
}

static bool has_figures(const struct client *client, size_t window)
{
	const struct tally *tally = &client->tally[window];

	return tally->requests || tally->waits.count || tally->discarded || tally->polls ||
	       tally->display_wait_ns || tally->frames.count || client->open_wait_count ||
	       client->usage_count || client->memory_read_at_ns != NOT_MEASURED;
}

struct client **clients_list(const struct clients *clients, size_t window, size_t *count)
{
	struct client **listed = reallocate(NULL, clients->pool.count, sizeof(struct client *));
	struct client *client;

	*count = 0;
	if (window == WINDOW_TOTAL) {
		for (size_t cursor = 0; (client = clients_next(clients, &cursor));) {
			if (client->is_shown && has_figures(client, window))
				listed[(*count)++] = client;
		}
		return listed;
	}
	for (struct list *link = clients->recent.next; link != &clients->recent;
	     link = link->next) {
		client = CONTAINER_OF(link, struct client, live_link);
		if (client->is_shown)
			listed[(*count)++] = client;
	}
	return listed;
}

static struct thread_row *append_thread_row(struct client *client)
{
	client->threads = grow_array(client->threads, &client->thread_capacity,
				     client->thread_count + 1, sizeof(struct thread_row *));
	client->threads[client->thread_count] = allocate(1, sizeof(struct thread_row));
	return client->threads[client->thread_count++];
}

static void thread_row_merge(struct thread_row *into, const struct thread_row *from)
{
	for (size_t window = 0; window < WINDOW_COUNT; window++) {
		struct thread_tally *sum = &into->tally[window];
		const struct thread_tally *part = &from->tally[window];

		sum->requests += part->requests;
		sum->waits += part->waits;
		sum->wait_total_ns = add_saturating(sum->wait_total_ns, part->wait_total_ns);
		sum->wait_max_ns = max_i64(sum->wait_max_ns, part->wait_max_ns);
		sum->blocked_ns = add_saturating(sum->blocked_ns, part->blocked_ns);
	}
}

/* Past the limit, an exited thread gives up its row; failing that, the newcomer gets none. */
struct thread_row *client_add_thread(struct client *client, uint64_t thread_id)
{
	struct thread_row *row = NULL;

	if (client->thread_count < THREAD_ROW_LIMIT) {
		row = append_thread_row(client);
	} else {
		if (client->thread_count == THREAD_ROW_LIMIT)
			snprintf(append_thread_row(client)->name, NAME_SIZE, "(other threads)");

		struct thread_row *others = client->threads[THREAD_ROW_LIMIT];

		for (size_t i = 0; i < THREAD_ROW_LIMIT && !row; i++)
			row = client->threads[i]->has_exited ? client->threads[i] : NULL;
		if (!row)
			return others;
		thread_row_merge(others, row);
	}
	*row = (struct thread_row){ .thread_id = thread_id };
	return row;
}

static inline struct engine_requests *requests_on(struct client *client,
						  const struct engine_identity *engine)
{
	size_t i = 0;

	while (i < client->engine_count && client->engines[i].engine != engine)
		i++;
	if (i == client->engine_count) {
		client->engines = grow_array(client->engines, &client->engine_capacity,
					     ++client->engine_count, sizeof(*client->engines));
		client->engines[i].engine = engine;
	}
	return &client->engines[i];
}

void client_count_request(struct client *client, const struct engine_identity *engine,
			  size_t window, int64_t count)
{
	requests_on(client, engine)->count[window] += count;
}

void client_add_running(struct client *client, const struct engine_identity *engine,
			const struct clock *clock, int64_t since_ns)
{
	struct engine_requests *requests = requests_on(client, engine);

	for (size_t window = 0; window < clock->windows; window++)
		requests->running_ns[window] += clock_since(clock, window, since_ns);
}

static struct engine_usage *usage_of(struct client *client, const struct event *event)
{
	struct engine_usage fresh = { .read_at_ns = -1 };

	text_clean(fresh.device, sizeof(fresh.device), event->usage.device);
	text_clean(fresh.name, sizeof(fresh.name), event->usage.engine);
	for (size_t i = 0; i < client->usage_count; i++) {
		if (strcmp(client->usage[i].name, fresh.name) == 0 &&
		    strcmp(client->usage[i].device, fresh.device) == 0)
			return &client->usage[i];
	}
	if (client->usage_count == USAGE_LIMIT)
		return NULL;
	client->usage = grow_array(client->usage, &client->usage_capacity, client->usage_count + 1,
				   sizeof(*client->usage));
	client->usage[client->usage_count] = fresh;
	return &client->usage[client->usage_count++];
}

static void client_add_usage(struct client *client, const struct clock *clock,
			     const struct event *event)
{
	int64_t offered_ns;

	if (event->usage.busy_ns < 0 || event->usage.period_ns <= 0 ||
	    __builtin_mul_overflow(event->usage.period_ns, max_i64(event->usage.capacity, 1),
				   &offered_ns))
		return;

	struct engine_usage *usage = usage_of(client, event);

	if (!usage)
		return;

	/* Readings of one time are parts of one row, and share their period. */
	bool is_new_reading = usage->read_at_ns != event->time_ns;

	usage->read_at_ns = event->time_ns;
	usage->last_share =
		min_i64(SHARE_WHOLE, (is_new_reading ? 0 : usage->last_share) +
					     share_of(event->usage.busy_ns, offered_ns));
	for (size_t window = 0; window < clock->windows; window++) {
		usage->busy_ns[window] =
			add_saturating(usage->busy_ns[window], event->usage.busy_ns);
		if (is_new_reading)
			usage->offered_ns[window] =
				add_saturating(usage->offered_ns[window], offered_ns);
	}
}

void clients_put_reading(struct clients *clients, struct client *client, const struct event *event)
{
	client_touch(clients, client, event->kind == EVENT_MEMORY || event->usage.busy_ns == 0);
	if (event->kind == EVENT_USAGE) {
		clients->has_usage = true;
		client_add_usage(client, clients->clock, event);
		return;
	}
	client->memory_read_at_ns = clients->clock->now;
	client->memory_bytes = max_i64(event->memory_bytes, NOT_MEASURED);
	client->memory_peak_bytes = max_i64(client->memory_peak_bytes, event->memory_bytes);
}

static struct blame_tally *lightest_blame(struct tally *tally)
{
	struct blame_tally *lightest = &tally->behind[0];

	for (size_t i = 1; i < tally->behind_count; i++) {
		struct blame_tally *known = &tally->behind[i];

		if (max_i64(known->held_ns, known->queued_ns) <
		    max_i64(lightest->held_ns, lightest->queued_ns))
			lightest = known;
	}
	return lightest;
}

/* When the list is full the lightest makes way, so a heavy culprit is never kept out for long. */
void tally_add_blame(struct tally *tally, const struct blame_tally *blame)
{
	for (size_t i = 0; i < tally->behind_count; i++) {
		struct blame_tally *known = &tally->behind[i];

		if (known->other.id == blame->other.id) {
			known->held_ns = add_saturating(known->held_ns, blame->held_ns);
			known->queued_ns = add_saturating(known->queued_ns, blame->queued_ns);
			return;
		}
	}
	if (tally->behind_count < BLAME_TALLY_LIMIT)
		tally->behind[tally->behind_count++] = *blame;
	else
		*lightest_blame(tally) = *blame;
}
