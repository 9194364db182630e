/* Words what went wrong: hitches, or where there are no frames to judge, GPU stalls. */
#include "content.h"

#include <stdlib.h>
#include <string.h>

/* How long the small layouts speak of a hitch. */
#define NEWS_NS (4 * NS_PER_S)

static void describe_blame(struct phrase *phrase, const struct blame_list *behind)
{
	const struct blame *first = &behind->items[0];
	bool is_estimated = first->ns >= 0;

	if (is_estimated)
		phrase_add(phrase, INK_TEXT, "behind ");
	phrase_add_client(phrase, &first->client, SPAN_BOLD);
	if (is_estimated)
		phrase_add(phrase, INK_DIM, " (est. %s)", format_duration(first->ns).text);
	else if (first->busy_share > 0)
		phrase_add(phrase, INK_DIM, " (%s busy)",
			   format_share(first->busy_share, SHARE_WHOLE).text);
	if (behind->count == 2) {
		phrase_add(phrase, INK_DIM, " and ");
		phrase_add_client(phrase, &behind->items[1].client, 0);
	} else if (behind->count > 2) {
		phrase_add(phrase, INK_DIM, " and %zu more", behind->count - 1);
	}
	if (!is_estimated)
		phrase_add(phrase, INK_DIM, " also had work queued");
}

void describe_stall(struct phrase *phrase, const struct stall *stall)
{
	phrase_add(phrase, INK_TEXT, "%s stall", format_duration(stall->duration_ns).text);
	if (stall->behind.count == 0)
		return;
	phrase_add(phrase, INK_TEXT, stall->behind.items[0].ns >= 0 ? ", " : "; ");
	describe_blame(phrase, &stall->behind);
}

static void describe_age(struct phrase *phrase, double seconds)
{
	if (seconds < 1)
		phrase_add(phrase, INK_DIM, "just now");
	else if (seconds < 120)
		phrase_add(phrase, INK_DIM, "%lld s ago", (long long)seconds);
	else if (seconds < 7200)
		phrase_add(phrase, INK_DIM, "%lld min ago", (long long)(seconds / 60));
	else
		phrase_add(phrase, INK_DIM, "%lld h ago", (long long)(seconds / 3600));
}

struct short_text format_hitch_length(int64_t ns)
{
	struct short_text out;

	if (ns < 100 * NS_PER_US || ns >= 100 * NS_PER_MS)
		return format_duration(ns);
	snprintf(out.text, sizeof(out.text), "%.*f ms", ns < 9950 * NS_PER_US,
		 (double)ns / NS_PER_MS);
	return out;
}

void describe_hitch(struct phrase *phrase, const struct hitch *hitch)
{
	struct short_text length = format_hitch_length(hitch->duration_ns);
	char text[sizeof(length.text) + 16];

	snprintf(text, sizeof(text), hitch->is_open ? "Frozen for %s" : "%s hitch", length.text);
	phrase_add_styled(phrase, ink_of_cause(hitch->cause), SPAN_BOLD, text);
}

static double end_of(int64_t start_ns, int64_t duration_ns)
{
	return (double)start_ns + (double)duration_ns;
}

static double ns_since(const struct snapshot *snapshot, int64_t start_ns, int64_t duration_ns)
{
	return end_of(snapshot->start_ns, snapshot->duration_ns) - end_of(start_ns, duration_ns);
}

/* Without its path a hitch has no cause, but a stall that lay within it is still worth telling. */
static void explain_hitch(struct phrase *phrase, const struct snapshot *snapshot)
{
	const struct hitch *hitch = &snapshot->latest_hitch;
	const struct stall *stall = &snapshot->latest_stall;
	double middle_ns = end_of(stall->start_ns, stall->duration_ns / 2);

	if (snapshot->paths_measured)
		phrase_add(phrase, INK_TEXT, "%s", hitch->summary);
	else if (stall->duration_ns > 0 && middle_ns >= (double)hitch->start_ns &&
		 middle_ns <= end_of(hitch->start_ns, hitch->duration_ns))
		describe_stall(phrase, stall);
	else
		phrase_add(phrase, INK_DIM, "cause not traced");
}

static bool has_frames(const struct snapshot *snapshot)
{
	return snapshot->latest_hitch.duration_ns > 0 ||
	       (snapshot->headline && snapshot->headline->frames >= 0);
}

void latest_fill(struct line *line, const struct snapshot *snapshot)
{
	const struct hitch *hitch = &snapshot->latest_hitch;
	const struct stall *stall = &snapshot->latest_stall;

	if (hitch->duration_ns > 0) {
		describe_hitch(&line->left, hitch);
		phrase_add(&line->left, INK_TEXT, ": ");
		explain_hitch(&line->left, snapshot);
		if (!hitch->is_open)
			describe_age(&line->right,
				     ns_since(snapshot, hitch->start_ns, hitch->duration_ns) /
					     NS_PER_S);
	} else if (has_frames(snapshot)) {
		phrase_add(&line->left, INK_DIM, "No hitches");
	} else if (stall->duration_ns > 0) {
		describe_stall(&line->left, stall);
		describe_age(&line->right,
			     ns_since(snapshot, stall->start_ns, stall->duration_ns) / NS_PER_S);
	} else if (snapshot->waits_measured) {
		phrase_add(&line->left, INK_DIM, "No stalls seen");
	}
}

/* Even a long interval shows once what happened in it. */
static bool is_news(const struct snapshot *snapshot, int64_t start_ns, int64_t duration_ns)
{
	return duration_ns > 0 && ns_since(snapshot, start_ns, duration_ns) <=
					  (double)max_i64(NEWS_NS, snapshot->duration_ns);
}

void news_fill(struct news *news, const struct snapshot *snapshot)
{
	const struct hitch *hitch = &snapshot->latest_hitch;
	const struct stall *stall = &snapshot->latest_stall;
	struct phrase detail = { 0 };

	if (is_news(snapshot, hitch->start_ns, hitch->duration_ns)) {
		describe_hitch(&news->title, hitch);
		explain_hitch(&detail, snapshot);
	} else if (!has_frames(snapshot) &&
		   is_news(snapshot, stall->start_ns, stall->duration_ns)) {
		phrase_add(&news->title, INK_WARNING, "%s stall",
			   format_duration(stall->duration_ns).text);
		if (stall->behind.count > 0)
			describe_blame(&detail, &stall->behind);
	}
	for (size_t i = 0, used = 0; i < detail.count; i++)
		used += (size_t)snprintf(news->detail + used, sizeof(news->detail) - used, "%s",
					 phrase_text(&detail, i));
}

void tally_fill(struct tally *tally, const struct snapshot *snapshot)
{
	struct phrase words = { 0 };
	struct cause_total totals[CAUSE_COUNT] = { 0 }, all = { 0 };

	if (snapshot->headline)
		memcpy(totals, snapshot->headline->run_hitch_causes, sizeof(totals));
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		all.count = add_saturating(all.count, totals[cause].count);
		all.ns = add_saturating(all.ns, totals[cause].ns);
	}
	if (all.count <= 0)
		return;
	phrase_add(&words, INK_DIM, "%s hitch%s so far", format_count(all.count).text,
		   all.count == 1 ? "" : "es");
	if (!snapshot->paths_measured) {
		phrase_add(&words, INK_DIM, ", %s in all", format_hitch_length(all.ns).text);
		tally->wordings[tally->count++] = words;
		return;
	}
	for (int i = 0; i < TALLIED_CAUSES; i++) {
		enum cause worst = 0;

		for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
			worst = totals[cause].ns > totals[worst].ns ? cause : worst;
		if (totals[worst].ns <= 0)
			return;
		phrase_add(&words, INK_DIM, i ? " · " : ": ");
		phrase_add(&words, ink_of_cause(worst), "%s", cause_label(worst));
		phrase_add(&words, INK_DIM, " %s", format_hitch_length(totals[worst].ns).text);
		totals[worst].ns = 0;
		tally->wordings[tally->count++] = words;
	}
}

const struct phrase *tally_within(const struct tally *tally, const struct ruler *ruler, int width)
{
	size_t last = 0;

	while (last + 1 < tally->count && phrase_width(&tally->wordings[last + 1], ruler) <= width)
		last++;
	return &tally->wordings[last];
}

static int leftmost_first(const void *first, const void *second)
{
	const struct hitch_label *a = first, *b = second;

	return a->left - b->left;
}

size_t label_hitches(struct hitch_label labels[HITCH_LABEL_LIMIT], const struct graph *graph,
		     const struct ruler *ruler, int width)
{
	bool is_done[HISTORY_BINS] = { false };
	int gap = ruler->measure(ruler, "0", false);
	size_t count = 0;

	while (count < HITCH_LABEL_LIMIT) {
		int bin = -1;

		for (int i = 0; i < HISTORY_BINS; i++)
			if (!is_done[i] &&
			    graph->hitches[i].us > (bin < 0 ? 0 : graph->hitches[bin].us))
				bin = i;
		if (bin < 0)
			break;
		is_done[bin] = true;

		const struct hitch_mark *mark = &graph->hitches[bin];
		struct short_text text = format_hitch_length(mark->us * NS_PER_US);
		int length = ruler->measure(ruler, text.text, false);
		int middle = width * (mark->first_bin + bin) / (2 * (HISTORY_BINS - 1));
		int left = (int)min_i64(max_i64(middle - length / 2, 0), width - length);
		bool fits = left >= 0;

		for (size_t i = 0; i < count; i++)
			fits &= left >= labels[i].right + gap ||
				left + length + gap <= labels[i].left;
		if (fits)
			labels[count++] =
				(struct hitch_label){ left, left + length, mark->ink, text };
	}
	qsort(labels, count, sizeof(labels[0]), leftmost_first);
	return count;
}
