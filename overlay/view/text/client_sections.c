/* The parts of a report that have a row for a client, or for something of a client's. */
#include "sections.h"

#include "common/frame_source.h"
#include "grid.h"
#include "wording.h"

#include <string.h>

static const struct short_text blank = { "" };

static const struct client_figures *client_at(const struct report *report, size_t row)
{
	return &report->snapshot->clients[report->order[row]];
}

static void name_client(struct grid *grid, const struct client_figures *client)
{
	grid_figure(grid, "PID", format_id(client->label.pid));
	grid_figure(grid, "TID", client->tid ? format_id(client->tid) : blank);
	grid_text(grid, "Client", client->label.name);
}

/* A game can block where we cannot see, so no visible wait is never worded as 0% blocked. */
static const struct short_text none_seen = { "-" };

static struct short_text blocked_share(const struct snapshot *snapshot,
				       const struct client_figures *client)
{
	struct short_text share;

	if (client->blocked_ns == 0 || client->for_rates.blocked_ns == 0)
		return none_seen;
	snprintf(share.text, sizeof(share.text), "%s%.30s", client->only_helpers_wait ? "*" : "",
		 format_share(client->for_rates.blocked_ns, snapshot->rate_duration_ns).text);
	return share;
}

/* Where CPUs are missing from part of the run, a share of all of it would be too low. */
static struct short_text share_of_run(const struct snapshot *snapshot, int64_t ns)
{
	return snapshot->rate_duration_ns < snapshot->duration_ns
		       ? format_duration(ns)
		       : format_share(ns, snapshot->duration_ns);
}

static void add_client(struct grid *grid, const struct snapshot *snapshot,
		       const struct client_figures *client)
{
	name_client(grid, client);
	grid_figure(grid, "Requests", format_count(client->requests));
	grid_figure(grid, "Req/s",
		    format_rate(client->for_rates.requests, snapshot->rate_duration_ns));
	grid_figure(grid, "Waits", format_count(client->waits));
	grid_figure(grid, "Total", format_duration(client->wait_total_ns));
	grid_figure(grid, "Blocked", blocked_share(snapshot, client));
	grid_figure(grid, "Without helpers",
		    client->direct_blocked_ns != client->blocked_ns && !client->only_helpers_wait
			    ? share_of_run(snapshot, client->direct_blocked_ns)
			    : blank);
	grid_figure(grid, "Min", format_duration(client->wait_min_ns));
	grid_figure(grid, "Mean", format_duration(client->wait_mean_ns));
	grid_figure(grid, "p50", format_duration(client->wait_p50_ns));
	grid_figure(grid, "p99", format_duration(client->wait_p99_ns));
	grid_figure(grid, "Max", format_duration(client->wait_max_ns));
	grid_end_row(grid);
}

void write_clients(FILE *out, const struct report *report)
{
	const struct snapshot *snapshot = report->snapshot;
	struct grid grid = { 0 };
	bool has_helpers = false;

	for (size_t i = 0; i < report->client_count; i++) {
		add_client(&grid, snapshot, client_at(report, i));
		has_helpers |= client_at(report, i)->only_helpers_wait;
	}
	grid_write(&grid, out);
	if (snapshot->client_count > report->client_count)
		fprintf(out, "  and %zu more\n", snapshot->client_count - report->client_count);
	if (has_helpers)
		fputs("  * GPU work outstanding: its helper threads wait, and its own may block "
		      "unseen.\n",
		      out);
	if (snapshot->client_count == 0 && !snapshot->oa.is_measured)
		fputs("  None was seen.\n", out);
}

static struct short_text count_if_any(int64_t count)
{
	return count > 0 ? format_count(count) : blank;
}

void write_contention(FILE *out, const struct report *report)
{
	struct grid grid = { 0 };

	for (size_t i = 0; i < report->client_count; i++) {
		const struct client_figures *client = client_at(report, i);

		if (client->stalls <= 0 && client->polls <= 0 && client->waits_discarded <= 0 &&
		    client->waits_open <= 0 && client->behind.count == 0)
			continue;
		name_client(&grid, client);
		grid_figure(&grid, "Stalls", count_if_any(client->stalls));
		grid_figure(&grid, "Polls", count_if_any(client->polls));
		grid_figure(&grid, "Discarded", count_if_any(client->waits_discarded));
		grid_figure(&grid, "Still open", count_if_any(client->waits_open));
		grid_text(&grid, "Contention", describe_blame(&client->behind).text);
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
}

static void add_thread(struct grid *grid, const struct snapshot *snapshot,
		       const struct client_figures *client, const struct thread_figures *thread)
{
	name_client(grid, client);
	grid_figure(grid, "TID", format_id(thread->tid));
	grid_text(grid, "Thread", thread->name);
	grid_text(grid, "Role", thread->is_helper ? "helper" : "");
	grid_figure(grid, "Requests", format_count(thread->requests));
	grid_figure(grid, "Waits", format_count(thread->waits));
	grid_figure(grid, "Total", format_duration(thread->wait_total_ns));
	grid_figure(grid, "Blocked",
		    thread->blocked_ns ? share_of_run(snapshot, thread->blocked_ns) : none_seen);
	grid_figure(grid, "Max", format_duration(thread->wait_max_ns));
	grid_end_row(grid);
}

/* Whether its threads say anything that its own row does not. */
static bool has_telling_threads(const struct client_figures *client)
{
	return !client->tid &&
	       (client->thread_count > 1 ||
		(client->thread_count == 1 && client->threads[0].tid != client->label.pid));
}

void write_threads(FILE *out, const struct report *report)
{
	struct grid grid = { 0 };
	size_t unlisted = 0;

	for (size_t i = 0; i < report->client_count; i++) {
		const struct client_figures *client = client_at(report, i);

		for (size_t j = 0; has_telling_threads(client) && j < client->thread_count; j++) {
			if (j < report->thread_limit)
				add_thread(&grid, report->snapshot, client, &client->threads[j]);
			else
				unlisted++;
		}
	}
	grid_write(&grid, out);
	if (unlisted)
		fprintf(out, "  and %zu more; report --by thread lists all\n", unlisted);
}

/* The limits are round, so "<4 ms" says all that "<4.00 ms" does. */
static struct short_text bucket_heading(size_t bucket)
{
	bool is_last = bucket + 1 == WAIT_BUCKET_COUNT;
	struct short_text limit = format_duration(wait_bucket_limits_ns[bucket - is_last]), heading;

	snprintf(heading.text, sizeof(heading.text), "%s%.*s%s", is_last ? "≥" : "<",
		 (int)strcspn(limit.text, ". "), limit.text, strchr(limit.text, ' '));
	return heading;
}

void write_histogram(FILE *out, const struct report *report)
{
	struct grid grid = { 0 };
	size_t first = WAIT_BUCKET_COUNT, last = 0;

	for (size_t i = 0; i < report->client_count; i++) {
		for (size_t bucket = 0; bucket < WAIT_BUCKET_COUNT; bucket++) {
			if (client_at(report, i)->wait_buckets[bucket] <= 0)
				continue;
			first = bucket < first ? bucket : first;
			last = bucket > last ? bucket : last;
		}
	}
	for (size_t i = 0; i < report->client_count; i++) {
		const struct client_figures *client = client_at(report, i);

		if (client->waits <= 0)
			continue;
		name_client(&grid, client);
		for (size_t bucket = first; bucket <= last; bucket++)
			grid_figure(&grid, bucket_heading(bucket).text,
				    client->wait_buckets[bucket]
					    ? format_count(client->wait_buckets[bucket])
					    : (struct short_text){ "·" });
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
}

static void add_wait(struct grid *grid, const struct snapshot *snapshot, const struct stall *wait)
{
	grid_figure(grid, "At",
		    wait->start_ns < snapshot->run_start_ns
			    ? (struct short_text){ "earlier" }
			    : format_moment(snapshot, wait->start_ns));
	grid_figure(grid, "Length", format_duration(wait->duration_ns));
	grid_figure(grid, "PID", format_id(wait->client.pid));
	grid_text(grid, "Client", wait->client.name);
	grid_figure(grid, "TID", format_id(wait->tid));
	grid_text(grid, "Thread", wait->thread_name);
}

void write_ongoing_waits(FILE *out, const struct report *report)
{
	const struct snapshot *snapshot = report->snapshot;
	struct grid grid = { 0 };

	for (size_t i = 0; i < snapshot->ongoing_wait_count && i < report->stall_limit; i++) {
		add_wait(&grid, snapshot, &snapshot->ongoing_waits[i].so_far);
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
	if (snapshot->ongoing_wait_count > report->stall_limit)
		fprintf(out, "  and %zu more\n",
			snapshot->ongoing_wait_count - report->stall_limit);
}

void write_stalls(FILE *out, const struct report *report)
{
	const struct snapshot *snapshot = report->snapshot;
	struct grid grid = { 0 };

	for (size_t i = 0; i < snapshot->stall_count && i < report->stall_limit; i++) {
		const struct stall *stall = &snapshot->stalls[i];

		if (is_shown_with_hitch(report, stall))
			continue;
		add_wait(&grid, snapshot, stall);
		grid_text(&grid, "Device", device_if_several(snapshot, stall->device));
		grid_text(&grid, "Engine", stall->engine);
		grid_text(&grid, "Contention", describe_blame(&stall->behind).text);
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
}

static void add_client_engine(struct grid *grid, const struct snapshot *snapshot,
			      const struct client_figures *client,
			      const struct client_engine_figures *engine, bool has_means)
{
	int64_t queued_ns = has_means ? client->queued_mean_ns : NOT_MEASURED;
	int64_t running_ns = has_means ? client->running_mean_ns : NOT_MEASURED;

	name_client(grid, client);
	grid_text(grid, "Device", device_if_several(snapshot, engine->device));
	grid_text(grid, "Engine", engine->name);
	grid_figure(grid, "Requests", format_count(engine->requests));
	grid_figure(grid, "Busy",
		    unless_unmeasured(engine->busy_share,
				      format_share(engine->busy_share, SHARE_WHOLE)));
	grid_figure(grid, "Mean queued", unless_unmeasured(queued_ns, format_duration(queued_ns)));
	grid_figure(grid, "Mean running",
		    unless_unmeasured(running_ns, format_duration(running_ns)));
	grid_end_row(grid);
}

/* Its means are over all its engines, so with several they have a row of their own. */
static void add_client_engines(struct grid *grid, const struct snapshot *snapshot,
			       const struct client_figures *client)
{
	const struct client_engine_figures all = { .name = "all engines",
						   .requests = client->requests,
						   .busy_share = NOT_MEASURED };
	bool has_own_row = client->queued_mean_ns >= 0 || client->running_mean_ns >= 0;

	for (size_t i = 0; i < client->engine_count; i++) {
		const struct client_engine_figures *engine = &client->engines[i];
		bool has_every_request = engine->requests == client->requests;

		if (engine->requests > 0 || engine->busy_share > 0)
			add_client_engine(grid, snapshot, client, engine, has_every_request);
		has_own_row &= !has_every_request;
	}
	if (has_own_row)
		add_client_engine(grid, snapshot, client, &all, true);
}

void write_requests(FILE *out, const struct report *report)
{
	struct grid grid = { 0 };

	for (size_t i = 0; i < report->client_count; i++)
		add_client_engines(&grid, report->snapshot, client_at(report, i));
	grid_write(&grid, out);
}

void write_frames(FILE *out, const struct report *report)
{
	struct grid grid = { 0 };

	for (size_t i = 0; i < report->client_count; i++) {
		const struct client_figures *client = client_at(report, i);
		int64_t frames = client->frames;

		if (frames < 0 && client->memory_bytes < 0)
			continue;
		name_client(&grid, client);
		grid_figure(&grid, "Frames", format_count(frames));
		grid_figure(&grid, "fps",
			    unless_unmeasured(frames, format_rate(1, client->frame_mean_ns)));
		grid_figure(&grid, "1% low",
			    unless_unmeasured(frames, format_rate(1, client->frame_low_ns)));
		grid_figure(&grid, "0.1% low",
			    unless_unmeasured(frames, format_rate(1, client->frame_tenth_low_ns)));
		grid_figure(&grid, "Mean",
			    unless_unmeasured(frames, format_duration(client->frame_mean_ns)));
		grid_figure(&grid, "Median",
			    unless_unmeasured(frames, format_duration(client->frame_p50_ns)));
		grid_figure(&grid, "p99",
			    unless_unmeasured(frames, format_duration(client->frame_p99_ns)));
		grid_figure(&grid, "Longest",
			    unless_unmeasured(frames, format_duration(client->frame_max_ns)));
		grid_figure(&grid, "Peak memory", format_bytes(client->memory_bytes));
		grid_text(&grid, "Frames from",
			  frames > 0 ? frame_source_of(client->frame_source)->name : "");
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
}
