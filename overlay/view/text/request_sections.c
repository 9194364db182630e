/* The parts of a report that have a row for a single request. */
#include "sections.h"

#include "grid.h"
#include "wording.h"

#include <string.h>

static const char *name_of(const struct client_label *client)
{
	return client->id ? client->name : "unknown";
}

/* "obs 9.00 ms, game 2.10 ms (longest 1.20 ms), idle 4.00 ms" */
static void describe_meanwhile(char *end, const struct long_request *request)
{
	const char *separator = "";

	for (size_t i = 0; i < request->holder_count; i++, separator = ", ") {
		const struct holder *holder = &request->holders[i];
		struct short_text all = format_duration(holder->ns);
		struct short_text longest = format_duration(holder->longest_ns);

		end += sprintf(end, "%s%s %s", separator, name_of(&holder->client), all.text);
		if (strcmp(all.text, longest.text) != 0)
			end += sprintf(end, " (longest job %s)", longest.text);
	}
	if (request->idle_ns > request->queued_ns / 20)
		sprintf(end, "%sidle %s", separator, format_duration(request->idle_ns).text);
}

static void write_list(FILE *out, const struct snapshot *snapshot, enum request_measure measure)
{
	struct grid grid = { 0 };

	if (!snapshot->long_requests)
		return;
	for (size_t i = 0; i < snapshot->long_requests[measure].count; i++) {
		const struct long_request *request = &snapshot->long_requests[measure].items[i];
		bool starts_queued = measure == LONGEST_QUEUED;
		char meanwhile[(HOLDER_LIMIT + 1) * (NAME_SIZE + 96)] = "";

		if (starts_queued)
			describe_meanwhile(meanwhile, request);
		grid_figure(&grid, "At",
			    format_moment(snapshot,
					  starts_queued ? request->submit_ns : request->start_ns));
		grid_figure(&grid, "Queued", format_duration(request->queued_ns));
		grid_figure(&grid, "Running", format_duration(request->running_ns));
		grid_text(&grid, "Client", name_of(&request->client));
		grid_text(&grid, "Thread",
			  strcmp(request->thread_name, request->client.name) ? request->thread_name
									     : "");
		grid_text(&grid, "Device", device_if_several(snapshot, request->device));
		grid_text(&grid, "Engine", request->engine);
		grid_text(&grid, "On the engine meanwhile", meanwhile);
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
}

void write_longest_running(FILE *out, const struct report *report)
{
	write_list(out, report->snapshot, LONGEST_RUNNING);
}

void write_longest_queued(FILE *out, const struct report *report)
{
	write_list(out, report->snapshot, LONGEST_QUEUED);
}
