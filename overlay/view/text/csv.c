/* The table of clients as RFC 4180 CSV. Scripts depend on the columns: only add to the end. */
#include "view/output.h"

#include "common/frame_source.h"
#include "csv.h"
#include "sort.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FIGURE(member) #member, offsetof(struct client_figures, member)

static const struct {
	const char *heading;
	size_t offset;
} figures[] = {
	{ FIGURE(requests) },
	{ FIGURE(waits) },
	{ FIGURE(wait_total_ns) },
	{ FIGURE(blocked_ns) },
	{ FIGURE(direct_blocked_ns) },
	{ FIGURE(wait_min_ns) },
	{ FIGURE(wait_mean_ns) },
	{ FIGURE(wait_p50_ns) },
	{ FIGURE(wait_p99_ns) },
	{ FIGURE(wait_max_ns) },
	{ FIGURE(waits_discarded) },
	{ FIGURE(waits_open) },
	{ FIGURE(polls) },
	{ FIGURE(stalls) },
	{ FIGURE(queued_mean_ns) },
	{ FIGURE(running_mean_ns) },
	{ FIGURE(frames) },
	{ FIGURE(frame_mean_ns) },
	{ FIGURE(frame_p99_ns) },
	{ FIGURE(frame_low_ns) },
	{ FIGURE(memory_bytes) },
};

static bool starts_formula(const char *text)
{
	/* Japanese spreadsheets take the full-width signs too. */
	static const char *const signs[] = { "=", "+", "-", "@", "＝", "＋", "－", "＠" };

	text += strspn(text, " \"");
	for (size_t i = 0; i < ARRAY_LENGTH(signs); i++) {
		if (strncmp(text, signs[i], strlen(signs[i])) == 0)
			return true;
	}
	return false;
}

/*
 * A spreadsheet runs what starts like a formula, quoted or not, and turns "007" or "1-2" into a
 * number or a date; an apostrophe keeps them text. One that is set to split at semicolons starts a
 * cell after each, whatever the quotes say.
 */
void csv_write_name(FILE *out, const char *name)
{
	bool is_number = *name && !name[strspn(name, "0123456789.,:/eE%$()+- ")] &&
			 strpbrk(name, "0123456789");

	fputs(starts_formula(name) || is_number || *name == '\'' ? ",\"'" : ",\"", out);
	for (; *name; name++) {
		fputc(*name, out);
		if (*name == '"')
			fputc('"', out);
		if (*name == ';' && starts_formula(name + 1))
			fputc('\'', out);
	}
	fputc('"', out);
}

/* What was not measured is an empty cell. */
static void write_figure(FILE *out, int64_t figure)
{
	fputc(',', out);
	if (figure >= 0)
		fprintf(out, "%" PRId64, figure);
}

static void write_row(FILE *out, const struct snapshot *snapshot,
		      const struct client_figures *client)
{
	if (client->label.pid > 0)
		fprintf(out, "%d", client->label.pid);
	write_figure(out, client->tid ? client->tid : NOT_MEASURED);
	csv_write_name(out, client->label.name);
	for (size_t i = 0; i < ARRAY_LENGTH(figures); i++) {
		int64_t figure;

		memcpy(&figure, (const char *)client + figures[i].offset, sizeof(figure));
		write_figure(out, figure);
	}
	write_figure(out, snapshot->duration_ns);
	write_figure(out, snapshot->lost_events);
	fputs(snapshot->is_demo ? ",DEMO" : ",", out);
	write_figure(out, client->frame_p50_ns);
	write_figure(out, client->frame_tenth_low_ns);
	write_figure(out, client->frame_max_ns);
	fprintf(out, ",%s\n", client->frames > 0 ? frame_source_of(client->frame_source)->key : "");
}

void output_csv(FILE *out, const struct snapshot *snapshot, enum sort_key sort)
{
	size_t *order = sort_clients(snapshot, sort);

	fputs("pid,tid,name", out);
	for (size_t i = 0; i < ARRAY_LENGTH(figures); i++)
		fprintf(out, ",%s", figures[i].heading);
	fputs(",duration_ns,lost_events,demo,frame_p50_ns,frame_tenth_low_ns,frame_max_ns,"
	      "frame_source\n",
	      out);
	for (size_t i = 0; i < snapshot->client_count; i++)
		write_row(out, snapshot, &snapshot->clients[order[i]]);
	free(order);
}
