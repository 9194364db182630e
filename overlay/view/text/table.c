/* A report's sections in their order, for a terminal and as Markdown. */
#include "view/output.h"

#include "common/wrap.h"
#include "sections.h"
#include "sort.h"

#include <stdlib.h>
#include <string.h>

enum { NOTE_WIDTH = 92 };

static void write_note(FILE *out, const char *text)
{
	fputs("  - ", out);
	write_wrapped(out, text, 4, "    ", NOTE_WIDTH);
}

static void write_warnings(FILE *out, const struct report *report)
{
	for (size_t i = 0; i < report->snapshot->note_count; i++) {
		if (report->snapshot->notes[i].is_warning)
			write_note(out, report->snapshot->notes[i].text);
	}
}

static void write_notes(FILE *out, const struct report *report)
{
	for (size_t i = 0; i < report->snapshot->note_count; i++) {
		if (!report->snapshot->notes[i].is_warning)
			write_note(out, report->snapshot->notes[i].text);
	}
}

static const struct section {
	const char *heading;
	void (*write)(FILE *out, const struct report *report);
	bool is_detail; /* a bug report leaves it to the recording */
} sections[] = {
	{ "Hitches", write_hitch_causes, false },
	{ "Worst hitches", write_worst_hitches, false },
	{ "Still waiting at the end", write_ongoing_waits, false },
	{ "Recording", write_overview, false },
	{ "System", write_system, false },
	{ "Warnings", write_warnings, false },
	{ "Clients", write_clients, false },
	{ "Stalls and other waits", write_contention, false },
	{ "Worst stalls", write_stalls, false },
	{ "Threads", write_threads, false },
	{ "Waits by length", write_histogram, true },
	{ "Frames and memory", write_frames, false },
	{ "Clients by engine", write_requests, true },
	{ "Requests that ran longest", write_longest_running, true },
	{ "Requests that were queued longest", write_longest_queued, true },
	{ "Engines (mean times of a request)", write_engines, false },
	{ "Gauges", write_gauges, false },
	{ "Displays", write_displays, true },
	{ "OA counters", write_oa, false },
	{ "Notes", write_notes, false },
};

/* The caller frees it. */
static char *section_text(const struct section *section, const struct report *report)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (out) {
		section->write(out, report);
		fclose(out);
	}
	return text ? text : duplicate_text("  Out of memory.\n");
}

static const char *demo_mark(const struct snapshot *snapshot)
{
	return snapshot->is_demo ? " (DEMO)" : "";
}

void output_table(FILE *out, const struct snapshot *snapshot, enum sort_key sort)
{
	size_t *order = sort_clients(snapshot, sort);
	struct report report = { .snapshot = snapshot,
				 .order = order,
				 .client_count = snapshot->client_count,
				 .thread_limit = 16,
				 .stall_limit = 10 };
	bool is_first = true;

	for (size_t i = 0; i < ARRAY_LENGTH(sections); i++) {
		char *text = section_text(&sections[i], &report);

		if (*text) {
			fprintf(out, "%s%s%s\n%s", is_first ? "" : "\n", sections[i].heading,
				is_first ? demo_mark(snapshot) : "", text);
			is_first = false;
		}
		free(text);
	}
	free(order);
}

/*
 * Only within code is a name safe from becoming markup, a link or a mention. The fence is longer
 * than any run of backticks in the text, so that none can end it.
 */
static void write_fenced(FILE *out, const char *text)
{
	char fence[sizeof(((struct note *)NULL)->text) + 1] = "```";

	for (const char *run = strchr(text, '`'); run; run = strchr(run, '`')) {
		size_t length = strspn(run, "`");

		memset(fence, '`', length + 1 < sizeof(fence) ? length + 1 : sizeof(fence) - 1);
		run += length;
	}
	fprintf(out, "%stext\n%s%s\n", fence, text, fence);
}

void output_markdown(FILE *out, const struct snapshot *snapshot, const char *const *attachments,
		     size_t attachment_count)
{
	size_t *order = sort_clients(snapshot, SORT_HEAVIEST);
	struct report report = {
		.snapshot = snapshot,
		.order = order,
		.client_count = (size_t)min_i64((int64_t)snapshot->client_count, 12),
		.thread_limit = 4,
		.stall_limit = 5,
		.attachments = attachments,
		.attachment_count = attachment_count,
	};

	fprintf(out, "## gpu-overlay " GPU_OVERLAY_VERSION " report%s\n", demo_mark(snapshot));
	for (size_t i = 0; i < ARRAY_LENGTH(sections); i++) {
		if (sections[i].is_detail)
			continue;

		char *text = section_text(&sections[i], &report);

		if (*text) {
			fprintf(out, "\n### %s\n\n", sections[i].heading);
			write_fenced(out, text);
		}
		free(text);
	}
	free(order);
}
