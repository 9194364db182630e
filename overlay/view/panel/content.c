/* Chooses the parts of the panel, and words the lines at its foot. */
#include "content.h"

#include <string.h>

enum { DISPLAY_LIMIT = 4, OA_CONTEXT_LIMIT = 4, OTHER_GPU_LIMIT = 3, FEW_CLIENT_ROWS = 4 };

/* How long the panel says what privilege would add, and what else only needs saying once. */
#define ADVICE_NS (15 * NS_PER_S)

struct allowance allowance_in_full(const struct panel_view *view)
{
	return (struct allowance){ *view,
				   CLIENT_ROW_LIMIT,
				   FIELD_LIMIT,
				   .has_facts = true,
				   .has_tally = true,
				   .has_news = true };
}

static bool drop_section(struct allowance *allowance, uint32_t section)
{
	bool was_shown = allowance->view.sections & section;

	allowance->view.sections &= ~section;
	return was_shown;
}

static bool drop_client_row(struct allowance *allowance, size_t kept)
{
	if (!allowance->view.shows_breakdown || allowance->client_rows <= kept)
		return false;
	allowance->client_rows--;
	return true;
}

static bool drop(bool *is_shown)
{
	bool was_shown = *is_shown;

	*is_shown = false;
	return was_shown;
}

static bool drop_figures(struct allowance *allowance)
{
	bool had_more = allowance->figure_limit > LEADING_FIGURES;

	allowance->figure_limit = LEADING_FIGURES;
	return had_more;
}

static bool reduce_full(struct allowance *allowance)
{
	return drop_client_row(allowance, FEW_CLIENT_ROWS) ||
	       drop_section(allowance, SECTION_THREADS) ||
	       drop_section(allowance, SECTION_SENSORS) ||
	       drop_section(allowance, SECTION_ENGINES) || drop_client_row(allowance, 2) ||
	       drop(&allowance->has_facts) || drop(&allowance->view.shows_breakdown) ||
	       drop(&allowance->has_tally) || drop_section(allowance, SECTION_GRAPH) ||
	       drop_figures(allowance) || drop_section(allowance, SECTION_STALL);
}

bool allowance_reduce(struct allowance *allowance, const struct panel_view *view)
{
	enum panel_layout layout = allowance->view.settings.layout;

	if (layout == LAYOUT_BAR)
		return false;
	if (layout == LAYOUT_FULL ? reduce_full(allowance)
				  : drop_figures(allowance) || drop(&allowance->has_news))
		return true;
	*allowance = allowance_in_full(view);
	allowance->view.settings.layout = layout == LAYOUT_FULL ? LAYOUT_MINIMAL : LAYOUT_BAR;
	return true;
}

static void add_other_gpus(struct content *content, const struct snapshot *snapshot)
{
	for (size_t i = 1; i < snapshot->gpu_count && i <= OTHER_GPU_LIMIT; i++) {
		struct phrase *fact = &content->facts[content->fact_count++];

		describe_gpu(fact, &snapshot->gpus[i], snapshot->rate_duration_ns);
		if (i == OTHER_GPU_LIMIT && snapshot->gpu_count > i + 1)
			phrase_add_item(fact, INK_DIM, "and %zu more", snapshot->gpu_count - i - 1);
	}
}

static void add_oa(struct content *content, const struct oa_figures *oa)
{
	struct phrase *fact = &content->facts[content->fact_count++];

	phrase_add(fact, INK_DIM, "OA: busy %s", format_share(oa->busy_ns, oa->duration_ns).text);
	if (oa->clocks >= 0 && oa->duration_ns > 0)
		phrase_add_item(fact, INK_DIM, "%.0f MHz",
				(double)oa->clocks * 1e3 / (double)oa->duration_ns);
	phrase_add_item(fact, INK_DIM, "EU active %s, stalled %s",
			format_share(oa->eu_active_ns, oa->duration_ns).text,
			format_share(oa->eu_stalled_ns, oa->duration_ns).text);
	if (oa->gaps > 0)
		phrase_add_item(fact, INK_WARNING, "%s gap%s", format_count(oa->gaps).text,
				oa->gaps == 1 ? "" : "s");

	fact = &content->facts[content->fact_count++];
	phrase_add(fact, INK_DIM, "OA contexts:%s", oa->context_count ? "" : " none ran");
	for (size_t i = 0; i < oa->context_count && i < OA_CONTEXT_LIMIT; i++)
		phrase_add(fact, INK_DIM, "%s 0x%x %s", i ? " ·" : "", oa->contexts[i].id,
			   format_share(oa->contexts[i].busy_ns, oa->duration_ns).text);
}

/* Tracing that never began makes no figure wrong, and may be the user's choice. */
static bool is_advice(const struct note *note)
{
	return strcmp(note->topic, "capture") == 0 || strcmp(note->topic, "gpu-events") == 0;
}

static void add_advice(struct content *content, const struct snapshot *snapshot)
{
	if ((double)snapshot->start_ns - (double)snapshot->run_start_ns >= ADVICE_NS)
		return;
	for (size_t i = 0; i < snapshot->note_count; i++)
		if (snapshot->notes[i].is_warning && is_advice(&snapshot->notes[i]))
			text_clean(content->advice, sizeof(content->advice),
				   snapshot->notes[i].brief);
}

static void add_warnings(struct content *content, const struct snapshot *snapshot)
{
	size_t count = 0;

	for (size_t i = 0; i < snapshot->note_count; i++) {
		const struct note *note = &snapshot->notes[i];

		if (!note->is_warning || is_advice(note))
			continue;
		if (count < WARNING_LIMIT)
			text_clean(content->warnings[count], sizeof(content->warnings[0]),
				   note->brief[0] ? note->brief : note->text);
		count++;
	}
	content->warning_count = count < WARNING_LIMIT ? count : WARNING_LIMIT;
	if (count > WARNING_LIMIT)
		snprintf(content->warnings[WARNING_LIMIT - 1], sizeof(content->warnings[0]),
			 "%zu more warnings: --json lists them", count - WARNING_LIMIT + 1);
}

static void add_refresh_rates(struct phrase *phrase, const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->display_count && i < DISPLAY_LIMIT; i++) {
		int64_t period_ns = snapshot->displays[i].period_ns;

		if (i == 0)
			phrase_add(phrase, INK_DIM, "display%s",
				   snapshot->display_count > 1 ? "s" : "");
		phrase_add(phrase, INK_DIM, "%s %s%s", i ? "," : "", format_rate(1, period_ns).text,
			   period_ns > 0 ? " Hz" : "");
	}
}

static void add_footer(struct content *content, const struct snapshot *snapshot,
		       const struct panel_view *view)
{
	add_refresh_rates(&content->footer.left, snapshot);
	/* Missing waits have a warning, or the advice. */
	if (snapshot->waits_measured && !snapshot->requests_measured)
		phrase_add_item(&content->footer.left, INK_DIM, "requests not measured");
	if (view->hints)
		phrase_add_styled(&content->footer.right, INK_DIM, 0, view->hints);
}

static void add_mark(struct phrase *marks, enum ink ink, const char *text)
{
	phrase_add(marks, ink, "%s%s", marks->count > 0 ? "  " : "", text);
}

static void fill_full(struct content *content, const struct snapshot *snapshot,
		      const struct allowance *allowance)
{
	const struct panel_view *view = &allowance->view;

	add_advice(content, snapshot);
	if (view->sections & SECTION_STALL)
		latest_fill(&content->latest, snapshot);
	if (view->sections & SECTION_STALL && allowance->has_tally)
		tally_fill(&content->tally, snapshot);
	/* The reason says more than an empty graph would. */
	if (content->graph.placeholder && content->headline.why_no_frames[0])
		content->graph.is_shown = false;
	if (view->shows_breakdown)
		table_fill(&content->table, snapshot, allowance);
	if (view->sections & SECTION_ENGINES)
		engine_tiles_fill(content, snapshot);
	if (view->sections & SECTION_SENSORS)
		sensor_tiles_fill(content, snapshot);
	if (allowance->has_facts && view->shows_breakdown)
		add_other_gpus(content, snapshot);
	if (allowance->has_facts && view->sections & SECTION_OA && snapshot->oa.is_measured)
		add_oa(content, &snapshot->oa);
	if (view->shows_breakdown && !view->message)
		add_footer(content, snapshot, view);
}

static void add_status(struct content *content)
{
	struct phrase *status = &content->status;

	if (content->message[0]) {
		phrase_add_styled(status, content->message_ink, 0, content->message);
	} else if (content->news.title.count > 0) {
		*status = content->news.title;
		if (content->news.detail[0])
			phrase_add(status, INK_TEXT, ": %s", content->news.detail);
	} else if (content->warning_count > 0) {
		phrase_add_styled(status, INK_WARNING, 0, content->warnings[0]);
	} else if (content->headline.why_no_frames[0]) {
		phrase_add_styled(status, INK_DIM, 0, content->headline.why_no_frames);
	} else {
		*status = content->headline.verdict;
	}
}

static void fill_small(struct content *content, const struct snapshot *snapshot,
		       const struct allowance *allowance)
{
	if (content->warning_count > 0)
		add_mark(&content->marks, INK_WARNING, "⚠");
	if (allowance->has_news && allowance->view.sections & SECTION_STALL)
		news_fill(&content->news, snapshot);
	if (content->layout == LAYOUT_BAR)
		add_status(content);
	if (!allowance->has_news)
		content->headline.why_no_frames[0] = content->message[0] = '\0';
}

void content_fill(struct content *content, const struct snapshot *snapshot,
		  const struct allowance *allowance)
{
	const struct panel_view *view = &allowance->view;

	memset(content, 0, sizeof(*content));
	content->layout = view->settings.layout;
	headline_fill(&content->headline, snapshot);
	figures_fill(&content->figures, snapshot, &view->settings);
	if (content->figures.count > allowance->figure_limit)
		content->figures.count = allowance->figure_limit;
	if (snapshot->is_demo)
		add_mark(&content->marks, INK_TEXT, "DEMO");
	if (view->is_recording)
		add_mark(&content->marks, INK_WARNING, "● REC");
	if (view->sections & SECTION_GRAPH)
		graph_fill(&content->graph, snapshot);
	if (view->message) {
		text_clean(content->message, sizeof(content->message), view->message);
		content->message_ink = view->message_is_error ? INK_WARNING : INK_GOOD;
	}
	add_warnings(content, snapshot);
	if (content->layout == LAYOUT_FULL)
		fill_full(content, snapshot, allowance);
	else
		fill_small(content, snapshot, allowance);
}
