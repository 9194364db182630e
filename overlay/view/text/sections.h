/* The parts of a report. Each writes indented lines, or nothing if it has nothing to say. */
#ifndef OUTPUT_SECTIONS_H
#define OUTPUT_SECTIONS_H

#include "analysis/snapshot.h"

#include <stdio.h>

struct report {
	const struct snapshot *snapshot;
	const size_t *order; /* of the clients that are listed */
	size_t client_count, thread_limit, stall_limit;
	const char *const *attachments;
	size_t attachment_count;
};

/* hitch_sections.c */
void write_hitch_causes(FILE *out, const struct report *report);
void write_worst_hitches(FILE *out, const struct report *report);
bool is_shown_with_hitch(const struct report *report, const struct stall *stall);
/* For one client that has frames. */
void write_hitch_totals(FILE *out, const struct snapshot *snapshot,
			const struct client_figures *client, const char *title);
void write_worst_hitch_lines(FILE *out, const struct snapshot *snapshot,
			     const struct client_figures *client, size_t limit);

/* client_sections.c */
void write_clients(FILE *out, const struct report *report);
void write_contention(FILE *out, const struct report *report);
void write_threads(FILE *out, const struct report *report);
void write_histogram(FILE *out, const struct report *report);
void write_ongoing_waits(FILE *out, const struct report *report);
void write_stalls(FILE *out, const struct report *report);
void write_requests(FILE *out, const struct report *report);
void write_frames(FILE *out, const struct report *report);

/* request_sections.c */
void write_longest_running(FILE *out, const struct report *report);
void write_longest_queued(FILE *out, const struct report *report);

/* overview_sections.c */
void write_overview(FILE *out, const struct report *report);
void write_system(FILE *out, const struct report *report);

/* machine_sections.c */
void write_engines(FILE *out, const struct report *report);
void write_gauges(FILE *out, const struct report *report);
void write_displays(FILE *out, const struct report *report);
void write_oa(FILE *out, const struct report *report);

#endif
