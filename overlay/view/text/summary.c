/* The lines that follow a game's own output. */
#include "view/output.h"

#include "common/frame_source.h"
#include "sections.h"
#include "wording.h"

enum { OTHER_PROCESS_LIMIT = 4, WORST_HITCH_LIMIT = 3 };

static void write_waits(FILE *out, const struct snapshot *snapshot,
			const struct client_figures *client)
{
	if (client->waits < 0) {
		fputs("  waits not measured\n", out);
		return;
	}
	if (client->blocked_ns <= 0) {
		fputs("  no GPU waits seen\n", out);
		return;
	}
	fprintf(out, "  %s %s of the time; waits: %s, mean %s, p99 %s, longest %s\n",
		client->only_helpers_wait ? "GPU work outstanding" : "blocked on GPU",
		format_share(client->only_helpers_wait ? client->blocked_ns
						       : client->direct_blocked_ns,
			     snapshot->duration_ns)
			.text,
		format_count(client->waits).text, format_duration(client->wait_mean_ns).text,
		format_duration(client->wait_p99_ns).text,
		format_duration(client->wait_max_ns).text);
	if (client->behind.count)
		fprintf(out, "  %s\n", describe_blame(&client->behind).text);
}

static void write_worst_stall(FILE *out, const struct snapshot *snapshot,
			      const struct client_figures *client)
{
	if (client->stalls <= 0)
		return;
	fprintf(out, "  stalls: %s", format_count(client->stalls).text);
	for (size_t i = 0; i < snapshot->stall_count; i++) {
		const struct stall *stall = &snapshot->stalls[i];

		if (stall->client.id != client->label.id)
			continue;
		fprintf(out, ", the worst %s at %s%s%s", format_duration(stall->duration_ns).text,
			format_moment(snapshot, stall->start_ns).text,
			stall->behind.count ? ", " : "", describe_blame(&stall->behind).text);
		break;
	}
	fputc('\n', out);
}

static void write_frame_figures(FILE *out, const struct client_figures *client)
{
	if (client->frames <= 0)
		return;
	fprintf(out, "  frames: %s, %s fps, 1%% low %s fps, 0.1%% low %s fps\n",
		format_count(client->frames).text, format_rate(1, client->frame_mean_ns).text,
		format_rate(1, client->frame_low_ns).text,
		format_rate(1, client->frame_tenth_low_ns).text);
	fprintf(out, "  frame time: median %s, from %s\n",
		format_duration(client->frame_p50_ns).text,
		frame_source_of(client->frame_source)->name);
}

static void write_client(FILE *out, const struct snapshot *snapshot,
			 const struct client_figures *client)
{
	if (client->frames > 0)
		write_hitch_totals(out, snapshot, client, "hitches");
	write_worst_hitch_lines(out, snapshot, client, WORST_HITCH_LIMIT);
	write_frame_figures(out, client);
	write_waits(out, snapshot, client);
	write_worst_stall(out, snapshot, client);
	if (client->requests >= 0)
		fprintf(out, "  requests: %s, %s a second\n", format_count(client->requests).text,
			format_rate(client->for_rates.requests, snapshot->rate_duration_ns).text);
	if (client->busy_share >= 0)
		fprintf(out, "  GPU busy %s\n", format_share(client->busy_share, SHARE_WHOLE).text);
	if (client->memory_bytes >= 0)
		fprintf(out, "  peak GPU memory %s\n", format_bytes(client->memory_bytes).text);
}

/* A game can be several processes. Those that stalled come first. */
static void write_other_processes(FILE *out, const struct snapshot *snapshot)
{
	int64_t count = 0;

	for (int has_stalled = 1; has_stalled >= 0; has_stalled--) {
		for (size_t i = 0; i < snapshot->client_count; i++) {
			const struct client_figures *client = &snapshot->clients[i];

			if (!client->is_chosen || client == snapshot->headline ||
			    (client->stalls > 0 || client->hitches > 0) != has_stalled ||
			    (client->frames <= 0 && client->blocked_ns <= 0) ||
			    count++ >= OTHER_PROCESS_LIMIT)
				continue;
			fprintf(out, "and %s (pid %s)\n", client->label.name,
				format_id(client->label.pid).text);
			write_client(out, snapshot, client);
		}
	}
	if (count > OTHER_PROCESS_LIMIT)
		fprintf(out, "and %s more, which --summary lists\n",
			format_count(count - OTHER_PROCESS_LIMIT).text);
}

void output_summary(FILE *out, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;
	const struct note *no_frames = snapshot_why_no_frames(snapshot);

	fprintf(out, "gpu-overlay: %s", snapshot->is_demo ? "DEMO, " : "");
	if (client)
		fprintf(out, "%s (pid %s)", client->label.name, format_id(client->label.pid).text);
	else
		fputs("no frames or GPU work of the game were seen", out);
	fprintf(out, " in %s\n", format_duration(snapshot->duration_ns).text);
	if (client)
		write_client(out, snapshot, client);
	write_other_processes(out, snapshot);
	if (no_frames)
		fprintf(out, "  %s\n", no_frames->text);
	for (size_t i = 0; i < snapshot->note_count; i++) {
		if (snapshot->notes[i].is_warning)
			fprintf(out, "  warning: %s\n", snapshot->notes[i].text);
	}
}
