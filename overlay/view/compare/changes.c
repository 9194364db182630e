#include "changes.h"

#include "common/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void PRINTF_LIKE(2) add_clause(struct changes_text *changes, const char *format, ...)
{
	char clause[128];
	size_t used = strlen(changes->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(clause, sizeof(clause), format, arguments);
	va_end(arguments);
	snprintf(changes->text + used, sizeof(changes->text) - used, "%s%s", used ? "; " : "",
		 clause);
}

static double percent_of(const struct change *change)
{
	return fabs(change->ratio - 1) * 100;
}

static void add_frame_rate(struct changes_text *changes, const struct change *change)
{
	if (change->differs)
		add_clause(changes, "%.0f%% %s", percent_of(change),
			   change->ratio > 1 ? "faster" : "slower");
	else
		add_clause(changes,
			   "the frame rate (%+.1f%%) is within the runs' own variation of %.0f%%",
			   (change->ratio - 1) * 100, change->margin * 100);
}

/* Counts compare only between runs of about one length. */
static void add_hitches(struct changes_text *changes, const char *sort,
			const struct compared_run *runs[2], const int64_t counts[2])
{
	double rates[2], lengths = (double)runs[0]->played_ns / (double)runs[1]->played_ns;

	for (size_t i = 0; i < 2; i++)
		rates[i] = (double)counts[i] * 60 * NS_PER_S / (double)runs[i]->played_ns;

	const char *verb = rates[1] < rates[0] ? "fell" : "rose", *gap = sort[0] ? " " : "";

	if (lengths > 0.8 && lengths < 1.25)
		add_clause(changes, "%s%shitches %s from %s to %s", sort, gap, verb,
			   format_count(counts[0]).text, format_count(counts[1]).text);
	else
		add_clause(changes, "%s%shitches %s from %.1f to %.1f a minute", sort, gap, verb,
			   rates[0], rates[1]);
}

struct changes_text describe_changes(const struct compared_run *first,
				     const struct compared_run *other)
{
	static const char *const names[MEASURE_COUNT] = {
		[MEASURE_LOW] = "1% low",
		[MEASURE_TENTH_LOW] = "0.1% low",
		[MEASURE_GPU_POWER] = "GPU power",
		[MEASURE_PACKAGE_POWER] = "CPU power",
	};
	const struct compared_run *runs[2] = { first, other };
	const struct client_figures *before = first->run.game, *after = other->run.game;
	struct changes_text changes = { "" };
	bool names_cause = false, differs = other->hitches_differ;

	if (!other->changes[MEASURE_FRAME_RATE].is_judged)
		return (struct changes_text){ "too short to tell: each run needs 100 frames" };
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		differs |= other->changes[measure].differs;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		names_cause |= other->cause_differs[cause];
	if (!differs && !names_cause)
		add_clause(&changes, "no difference");
	add_frame_rate(&changes, &other->changes[MEASURE_FRAME_RATE]);
	for (enum measure measure = MEASURE_LOW; measure < MEASURE_COUNT; measure++) {
		const struct change *change = &other->changes[measure];

		if (change->differs)
			add_clause(&changes, "%s %.0f%% %s", names[measure], percent_of(change),
				   change->ratio > 1 ? "higher" : "lower");
	}
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		if (other->cause_differs[cause])
			add_hitches(&changes, cause == CAUSE_SHADER ? "shader" : cause_label(cause),
				    runs,
				    (int64_t[]){ before->hitch_causes[cause].count,
						 after->hitch_causes[cause].count });
	}
	if (other->hitches_differ && !names_cause)
		add_hitches(&changes, "", runs, (int64_t[]){ before->hitches, after->hitches });
	return changes;
}
