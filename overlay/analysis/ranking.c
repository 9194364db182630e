#include "ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS_WITH_HISTORY = 32 };

#define SMOOTHING_NS (3 * NS_PER_S)

struct row {
	struct client *client;
	struct client_figures *figures;
};

static int heaviest_first(const void *left, const void *right)
{
	const struct client_figures *a = ((const struct row *)left)->figures;
	const struct client_figures *b = ((const struct row *)right)->figures;
	const int64_t keys[][2] = {
		{ a->blocked_ns, b->blocked_ns },
		{ a->wait_total_ns, b->wait_total_ns },
		{ a->busy_share, b->busy_share },
		{ a->requests, b->requests },
		{ a->frames, b->frames },
		{ a->memory_bytes, b->memory_bytes },
		{ (int64_t)b->label.id, (int64_t)a->label.id },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
		if (keys[i][0] != keys[i][1])
			return keys[i][0] > keys[i][1] ? -1 : 1;
	}
	return 0;
}

static int steadiest_first(const void *left, const void *right)
{
	const struct client *a = ((const struct row *)left)->client;
	const struct client *b = ((const struct row *)right)->client;

	if (a->steady_weight != b->steady_weight)
		return a->steady_weight > b->steady_weight ? -1 : 1;
	return (a->label.id > b->label.id) - (a->label.id < b->label.id);
}

/* Blocked time leads; load, and then sheer activity, order the clients that hardly wait. */
static double weight_of(const struct client_figures *figures, int64_t duration_ns)
{
	double seconds = (double)max_i64(duration_ns, 1) / (double)NS_PER_S;
	double activity = (double)(max_i64(figures->requests, 0) + max_i64(figures->frames, 0));

	return (double)max_i64(figures->blocked_ns, 0) / (double)NS_PER_S / seconds +
	       0.1 * (double)max_i64(figures->busy_share, 0) / SHARE_WHOLE +
	       0.001 * log1p(activity / seconds);
}

/* The weight that orders the panel moves only once the smoothed one is a third away from it. */
static void settle_weight(struct client *client, double weight, int64_t duration_ns)
{
	double pull = client->smooth_weight > 0
			      ? (double)duration_ns / (double)(duration_ns + SMOOTHING_NS)
			      : 1;

	client->smooth_weight += pull * (weight - client->smooth_weight);
	if (client->smooth_weight > client->steady_weight * 4 / 3 ||
	    client->smooth_weight < client->steady_weight * 3 / 4)
		client->steady_weight = client->smooth_weight;
}

/* 0 where it cannot be the headline. */
static int claim_of(const struct clients *clients, bool has_chosen, const struct row *row)
{
	const struct client *client = row->client;
	bool is_chosen = row->figures->is_chosen;

	if (client->is_folded || (client->flags & CLIENT_KERNEL_THREAD) ||
	    (has_chosen && !is_chosen))
		return 0;
	return 1 + (is_chosen ? 4 : 0) +
	       (client->label.pid == clients->focus_pid && !client->has_exited ? 2 : 0) +
	       (is_chosen && row->figures->frames > 0);
}

static void order_steadily(struct clients *clients, struct row *rows, size_t count,
			   int64_t duration_ns)
{
	double *colour_load = clients->colour_load;

	memset(colour_load, 0, sizeof(clients->colour_load));
	for (size_t i = 0; i < count; i++) {
		struct client *client = rows[i].client;

		settle_weight(client, weight_of(rows[i].figures, duration_ns), duration_ns);
		if (client->has_colour)
			colour_load[client->label.colour] += client->smooth_weight;
	}
	qsort(rows, count, sizeof(*rows), steadiest_first);
}

void ranking_order(struct clients *clients, int32_t wanted_pid, size_t window,
		   struct client **listed, struct client_figures *figures,
		   struct snapshot *snapshot)
{
	size_t count = snapshot->client_count;
	struct row *rows = allocate(count, sizeof(*rows));
	const struct row *headline = NULL;
	int best_claim = 0;

	snapshot->has_chosen |= wanted_pid != 0;
	for (size_t i = 0; i < count; i++) {
		rows[i] = (struct row){ listed[i], &figures[i] };
		figures[i].is_chosen = (listed[i]->flags & CLIENT_CHOSEN) ||
				       (wanted_pid && listed[i]->label.pid == wanted_pid);
	}
	qsort(rows, count, sizeof(*rows), heaviest_first);
	snapshot->clients = allocate(count, sizeof(*snapshot->clients));
	for (size_t i = 0; i < count; i++) {
		snapshot->clients[i] = *rows[i].figures;
		rows[i].figures = &snapshot->clients[i];
	}
	if (window == WINDOW_INTERVAL)
		order_steadily(clients, rows, count, snapshot->duration_ns);
	for (size_t i = 0; i < count; i++) {
		int claim = claim_of(clients, snapshot->has_chosen, &rows[i]);

		rows[i].figures->steady_rank = i;
		if (claim > best_claim) {
			best_claim = claim;
			headline = &rows[i];
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (rows[i].client->history && (i < RANKS_WITH_HISTORY || &rows[i] == headline)) {
			rows[i].figures->history =
				allocate(HISTORY_BINS, sizeof(struct history_bin));
			history_copy(rows[i].client->history, rows[i].figures->history);
		}
	}
	if (headline) {
		snapshot->headline = headline->figures;
		if (headline->client->latest_stall)
			snapshot->latest_stall = *headline->client->latest_stall;
	}
	free(rows);
}
