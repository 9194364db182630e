/* Words the breakdown: a row for each client, the headline's threads, and the sum of the rest. */
#include "content.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ENGINES_PER_ROW = 4 };

const char *const column_titles[COLUMN_COUNT] = {
	[COLUMN_REQUESTS] = "REQ/S",  [COLUMN_WAITS] = "WAITS/S", [COLUMN_BLOCKED] = "BLOCKED/S",
	[COLUMN_LONGEST] = "LONGEST", [COLUMN_BUSY] = "GPU",      [COLUMN_MEMORY] = "MEMORY",
};

const enum column columns_by_worth[COLUMN_COUNT] = {
	COLUMN_BLOCKED, COLUMN_REQUESTS, COLUMN_LONGEST, COLUMN_WAITS, COLUMN_BUSY, COLUMN_MEMORY,
};

struct cells {
	int64_t of[COLUMN_COUNT];
};

static struct cells cells_of_client(const struct client_figures *client)
{
	return (struct cells){ {
		[COLUMN_REQUESTS] = client->for_rates.requests,
		[COLUMN_WAITS] = client->for_rates.waits,
		[COLUMN_BLOCKED] = client->for_rates.blocked_ns,
		[COLUMN_LONGEST] = client->wait_max_ns,
		[COLUMN_BUSY] = client->busy_share,
		[COLUMN_MEMORY] = client->memory_bytes,
	} };
}

static int64_t per_second(int64_t ns, int64_t duration_ns)
{
	if (ns < 0 || duration_ns <= 0)
		return NOT_MEASURED;
	return (int64_t)fmin((double)ns * NS_PER_S / (double)duration_ns, 1e18);
}

static void set_cells(struct row *row, const struct cells *figures, int64_t duration_ns)
{
	const int64_t *of = figures->of;

	row->cells[COLUMN_REQUESTS] = format_rate(of[COLUMN_REQUESTS], duration_ns);
	row->cells[COLUMN_WAITS] = format_rate(of[COLUMN_WAITS], duration_ns);
	row->cells[COLUMN_BLOCKED] = format_duration(per_second(of[COLUMN_BLOCKED], duration_ns));
	row->cells[COLUMN_LONGEST] = format_duration(of[COLUMN_LONGEST]);
	if (row->kind == ROW_THREAD)
		return;
	row->meter = series_point((double)of[COLUMN_BUSY], SHARE_WHOLE);
	row->cells[COLUMN_BUSY] = format_share(of[COLUMN_BUSY], SHARE_WHOLE);
	row->cells[COLUMN_MEMORY] = format_bytes(of[COLUMN_MEMORY]);
}

static struct row *add_row(struct table *table, enum row_kind kind, enum ink ink)
{
	struct row *row = &table->rows[table->row_count++];

	row->kind = kind;
	row->ink = ink;
	row->meter = SERIES_GAP;
	return row;
}

static bool shares_its_name(const struct client_figures *client,
			    const struct client_engine_figures *engine)
{
	for (size_t i = 0; i < client->engine_count; i++)
		if (strcmp(client->engines[i].name, engine->name) == 0 &&
		    strcmp(client->engines[i].device, engine->device) != 0)
			return true;
	return false;
}

static int compare_engines(const void *a, const void *b)
{
	const struct client_engine_figures *first = a, *second = b;
	int by_device = strcmp(first->device, second->device);

	return by_device ? by_device : strcmp(first->name, second->name);
}

/*
 * Requests a second where they are traced, and otherwise the busy share. The busiest engines, in
 * the order of their names so that they keep their places.
 */
static void describe_engines(struct phrase *phrase, const struct snapshot *snapshot,
			     const struct client_figures *client)
{
	struct client_engine_figures engines[ENGINES_PER_ROW];
	size_t count = 0, active = 0;

	for (size_t i = 0; i < client->engine_count; i++) {
		const struct client_engine_figures *engine = &client->engines[i];

		if ((client->requests > 0 ? engine->requests : engine->busy_share) <= 0)
			continue;
		active++;
		if (count < ENGINES_PER_ROW)
			engines[count++] = *engine;
	}
	qsort(engines, count, sizeof(engines[0]), compare_engines);
	for (size_t i = 0; i < count; i++) {
		const struct client_engine_figures *engine = &engines[i];
		struct short_text figure =
			client->requests > 0 ? format_rate(engine->requests, snapshot->duration_ns)
					     : format_share(engine->busy_share, SHARE_WHOLE);

		if (shares_its_name(client, engine))
			phrase_add_item(phrase, INK_DIM, "%s %s %s", engine->device, engine->name,
					figure.text);
		else
			phrase_add_item(phrase, INK_DIM, "%s %s", engine->name, figure.text);
	}
	if (active > count)
		phrase_add_item(phrase, INK_DIM, "%zu more", active - count);
	if (client->has_exited)
		phrase_add_item(phrase, INK_DIM, "exited");
}

static void describe_contention(struct phrase *phrase, const struct blame *blame,
				int64_t duration_ns)
{
	if (blame->ns >= 0)
		phrase_add(phrase, INK_DIM, "behind ");
	phrase_add_client(phrase, &blame->client, 0);
	if (blame->ns >= 0)
		phrase_add(phrase, INK_DIM, " (est. %s/s)",
			   format_duration(per_second(blame->ns, duration_ns)).text);
	else
		phrase_add(phrase, INK_DIM, " also had work queued");
}

static bool has_namesake(const struct snapshot *snapshot, const struct client_label *label)
{
	for (size_t i = 0; i < snapshot->client_count; i++)
		if (snapshot->clients[i].label.pid != label->pid &&
		    strcmp(snapshot->clients[i].label.name, label->name) == 0)
			return true;
	return false;
}

static void add_client(struct table *table, const struct snapshot *snapshot,
		       const struct client_figures *client)
{
	struct row *row = add_row(table, ROW_CLIENT, ink_of_colour(client->label.colour));
	struct cells figures = cells_of_client(client);
	char name[NAME_SIZE];

	client_name(name, &client->label);
	phrase_add_styled(&row->name, INK_TEXT, SPAN_ELASTIC, name);
	if (client->label.name[0] && has_namesake(snapshot, &client->label))
		phrase_add(&row->name, INK_DIM, " %d", client->label.pid);
	set_cells(row, &figures, snapshot->rate_duration_ns);
	describe_engines(&row->engines, snapshot, client);
	if (client->behind.count > 0)
		describe_contention(&row->behind, &client->behind.items[0], snapshot->duration_ns);
	row->client = client;
}

static void add_thread(struct table *table, const struct snapshot *snapshot,
		       const struct thread_figures *thread)
{
	struct row *row =
		add_row(table, ROW_THREAD, ink_of_colour(snapshot->headline->label.colour));
	struct cells figures = { {
		[COLUMN_REQUESTS] = thread->requests,
		[COLUMN_WAITS] = thread->waits,
		[COLUMN_BLOCKED] = thread->blocked_ns,
		[COLUMN_LONGEST] = thread->waits > 0 ? thread->wait_max_ns : NOT_MEASURED,
	} };

	phrase_add_styled(&row->name, INK_DIM, SPAN_ELASTIC, thread->name);
	if (!thread->name[0])
		phrase_add(&row->name, INK_DIM, "tid %d", thread->tid);
	if (thread->is_helper)
		phrase_add(&row->name, row->ink, " helper");
	set_cells(row, &figures, snapshot->duration_ns);
}

static int compare_tids(const void *a, const void *b)
{
	const struct thread_figures *first = a, *second = b;

	return (first->tid > second->tid) - (first->tid < second->tid);
}

/* The most blocked, in the order of their ids so that they keep their places. */
static void add_threads(struct table *table, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;
	struct thread_figures threads[THREAD_ROW_LIMIT];
	size_t count = 0;

	for (; count < client->thread_count && count < THREAD_ROW_LIMIT; count++)
		threads[count] = client->threads[count];
	/* One ordinary thread would only repeat its client's row. */
	if (count == 0 || (count == 1 && !threads[0].is_helper))
		return;
	qsort(threads, count, sizeof(threads[0]), compare_tids);
	for (size_t i = 0; i < count; i++)
		add_thread(table, snapshot, &threads[i]);
}

static bool is_among(const struct client_figures *client, const struct client_figures **chosen,
		     size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (chosen[i] == client)
			return true;
	return false;
}

static void add_others(struct table *table, const struct snapshot *snapshot,
		       const struct client_figures **chosen, size_t count)
{
	struct row *row = add_row(table, ROW_OTHERS, INK_DIM);
	struct cells sum;

	for (size_t column = 0; column < COLUMN_COUNT; column++)
		sum.of[column] = NOT_MEASURED;
	for (size_t i = 0; i < snapshot->client_count; i++) {
		if (is_among(&snapshot->clients[i], chosen, count))
			continue;

		struct cells figures = cells_of_client(&snapshot->clients[i]);

		for (size_t column = 0; column < COLUMN_COUNT; column++) {
			int64_t *total = &sum.of[column], value = figures.of[column];
			bool adds_up = column != COLUMN_LONGEST && *total >= 0 && value >= 0;

			*total = adds_up ? add_saturating(*total, value) : max_i64(*total, value);
		}
	}
	/* Their busiest engines may differ, and those shares could add up to more than a GPU. */
	sum.of[COLUMN_BUSY] = min_i64(sum.of[COLUMN_BUSY], SHARE_WHOLE);
	phrase_add(&row->name, INK_DIM, "%s others",
		   format_count((int64_t)(snapshot->client_count - count)).text);
	set_cells(row, &sum, snapshot->rate_duration_ns);
}

/* The first `limit` by rank. The headline is always among them. */
static size_t choose_clients(const struct client_figures **chosen, size_t limit,
			     const struct snapshot *snapshot)
{
	size_t count = 0;

	for (size_t i = 0; i < snapshot->client_count; i++) {
		const struct client_figures *client = &snapshot->clients[i];
		size_t place = count < limit ? count++ : limit;

		for (; place > 0 && chosen[place - 1]->steady_rank > client->steady_rank; place--)
			if (place < limit)
				chosen[place] = chosen[place - 1];
		if (place < limit)
			chosen[place] = client;
	}
	if (snapshot->headline && count > 0 && !is_among(snapshot->headline, chosen, count))
		chosen[count - 1] = snapshot->headline;
	return count;
}

/* A column that nothing measures is left out: the headline and the warnings say why. */
static void choose_columns(struct table *table, const struct snapshot *snapshot)
{
	table->has_column[COLUMN_REQUESTS] = snapshot->requests_measured;
	table->has_column[COLUMN_WAITS] = snapshot->waits_measured;
	table->has_column[COLUMN_BLOCKED] = snapshot->waits_measured;
	table->has_column[COLUMN_LONGEST] = snapshot->waits_measured;
	for (size_t i = 0; i < snapshot->client_count; i++) {
		table->has_column[COLUMN_BUSY] |= snapshot->clients[i].busy_share >= 0;
		table->has_column[COLUMN_MEMORY] |= snapshot->clients[i].memory_bytes >= 0;
	}
}

void table_fill(struct table *table, const struct snapshot *snapshot,
		const struct allowance *allowance)
{
	const struct client_figures *chosen[CLIENT_ROW_LIMIT];
	/* Hitches lead, and take the room of a row. */
	size_t rows = (size_t)min_i64((int64_t)allowance->client_rows,
				      CLIENT_ROW_LIMIT - snapshot->paths_measured);
	/* The sum of the others takes a client's place, so there are never "1 others". */
	bool has_others = snapshot->client_count > rows;
	size_t count = choose_clients(chosen, rows - has_others, snapshot);

	choose_columns(table, snapshot);
	if (!memchr(table->has_column, true, sizeof(table->has_column)))
		return;
	for (size_t i = 0; i < count; i++) {
		add_client(table, snapshot, chosen[i]);
		if (chosen[i] == snapshot->headline && allowance->view.sections & SECTION_THREADS)
			add_threads(table, snapshot);
	}
	if (has_others)
		add_others(table, snapshot, chosen, count);
	sparks_fill(table, snapshot);
}
