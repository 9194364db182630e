#include "caveats.h"

#include "common/frame_source.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct writer {
	struct snapshot *snapshot;
	size_t capacity;
};

static void keep(struct writer *writer, const struct note *note)
{
	struct snapshot *snapshot = writer->snapshot;
	size_t place = snapshot->note_count++;

	snapshot->notes =
		grow_array(snapshot->notes, &writer->capacity, snapshot->note_count, sizeof(*note));
	for (; place && note->is_warning && !snapshot->notes[place - 1].is_warning; place--)
		snapshot->notes[place] = snapshot->notes[place - 1];
	snapshot->notes[place] = *note;
}

/* The text is `brief`, a colon and `detail`. */
PRINTF_LIKE(5)
static void say(struct writer *writer, bool is_warning, const char *topic, const char *detail,
		const char *brief, ...)
{
	struct note note = { .is_warning = is_warning };
	va_list arguments;

	va_start(arguments, brief);
	vsnprintf(note.brief, sizeof(note.brief), brief, arguments);
	va_end(arguments);
	snprintf(note.topic, sizeof(note.topic), "%s", topic);
	snprintf(note.text, sizeof(note.text), "%s: %s", note.brief, detail);
	keep(writer, &note);
}

static void warn_of_count(struct writer *writer, const char *topic, int64_t count,
			  const char *thing, const char *fate, const char *detail)
{
	if (count)
		say(writer, true, topic, detail, "%s %s%s %s", format_count(count).text, thing,
		    count == 1 ? "" : "s", fate);
}

/* A live warning stays for the rest of the run, so that a later screenshot still carries it. */
static void warn_of_inexact_figures(struct writer *writer, const struct session *session,
				    const struct waits *waits, const struct requests *requests)
{
	static const char loss[] = "counts and totals of this run are too low, and waits that "
				   "span a loss may be left out.";
	const struct event_counts *now = &session->counts;
	const struct event_counts *then = &session->counts_at[WINDOW_TOTAL];

	warn_of_count(writer, "lost", now->lost - then->lost, "event", "lost", loss);
	if (now->lost == then->lost && now->losses > then->losses)
		say(writer, true, "lost", loss, "an unknown number of events lost");
	warn_of_count(writer, "late", now->late - then->late, "event", "out of order",
		      "they came too late to be sorted in, so some waits may be discarded and some "
		      "times may be off.");
	warn_of_count(writer, "open-waits", waits->dropped, "open wait", "dropped",
		      "at most 65,536 are followed at once. They count as discarded.");
	warn_of_count(writer, "in-flight", requests->dropped, "request", "not followed",
		      "at most 65,536 are followed at once. They are counted, but are missing from "
		      "engine times and blame.");
}

static void tell_what_is_missing(struct writer *writer, const struct waits *waits)
{
	const struct snapshot *snapshot = writer->snapshot;

	/* With neither, the source's own note names the cause, and one line is enough. */
	if (!snapshot->waits_measured)
		say(writer, snapshot->requests_measured, "no-waits",
		    "no wait events were recorded, so the wait figures are unknown, not zero.",
		    "waits not measured");
	else if (!(waits->enabled & ENABLED_CALL_WAITS))
		say(writer, false, "no-syncobj",
		    "Vulkan, Proton and current Mesa GL drivers wait that way, so a program can be "
		    "GPU-bound and show no waits.",
		    "no sync object waits recorded");
	if (!snapshot->requests_measured)
		say(writer, false, "no-requests",
		    "no submission events were recorded, so the request figures are unknown, not "
		    "zero.",
		    "requests not measured");
	for (size_t i = 0; i < snapshot->engine_count; i++) {
		if (snapshot->engines[i].busy_ns == NOT_MEASURED &&
		    snapshot->engines[i].run_mean_ns == NOT_MEASURED) {
			say(writer, false, "no-engine-times",
			    "the events do not show when requests start and end on the engine.",
			    "some engine times not measured");
			break;
		}
	}
}

static void explain_rows(struct writer *writer, const struct clients *clients)
{
	const struct snapshot *snapshot = writer->snapshot;
	int64_t discarded = 0;

	for (size_t i = 0; i < snapshot->client_count; i++)
		discarded += max_i64(snapshot->clients[i].waits_discarded, 0);
	if (discarded)
		say(writer, false, "discarded",
		    "only one end was seen, or events were lost in between. They are in no "
		    "statistic.",
		    "%s wait%s discarded", format_count(discarded).text, discarded == 1 ? "" : "s");
	for (size_t i = 0; i < snapshot->engine_count; i++) {
		if (snapshot->engines[i].requests == 0 && snapshot->engines[i].busy_ns > 0) {
			say(writer, false, "unsubmitted",
			    "its jobs are the kernel's own, or were submitted before this span.",
			    "%s is busy with no requests", snapshot->engines[i].name);
			break;
		}
	}
	if (clients->has_guessed)
		say(writer, false, "no-tgid",
		    "the trace has thread ids only, so each thread is a client of its own.",
		    "no process ids");
	if (clients->folded_count)
		say(writer, false, "folded",
		    "at most 4,096 have a row of their own. Counts and totals are complete, and "
		    "that "
		    "row's blocked time is a sum.",
		    "%s clients folded into one row", format_count(clients->folded_count).text);
}

void caveats_add(const struct session *session, const struct waits *waits,
		 const struct requests *requests, struct snapshot *snapshot)
{
	struct writer writer = { .snapshot = snapshot };
	bool has_frames = snapshot->headline && snapshot->headline->frames > 0;

	if (session->is_demo)
		say(&writer, false, "demo", "a simulated scene, not a measurement.", "DEMO");
	warn_of_inexact_figures(&writer, session, waits, requests);
	for (size_t i = 0; i < session->notes.count; i++) {
		/* That the game draws nothing now says nothing of a run in which it did. */
		if (!has_frames || strcmp(session->notes.items[i].topic, NOTE_NO_FRAMES) != 0)
			keep(&writer, &session->notes.items[i]);
	}
	tell_what_is_missing(&writer, waits);
	explain_rows(&writer, waits->clients);
}
