/* Words the top of the panel: which game, where its frames go, and what limits it. */
#include "content.h"

#include "view/gauge_text.h"
#include "view/verdict_text.h"

#include <string.h>

#define SMALLEST_BUDGET_PART 0.01

bool has_visible_waits(const struct client_figures *client)
{
	for (size_t i = 0; client->history && i < HISTORY_BINS; i++)
		if (client->history[i].blocked_ns > 0)
			return true;
	return client->blocked_ns > 0;
}

static const struct gauge_figures *whole_gpu_gauge(const struct gpu_figures *gpu,
						   enum gauge_kind kind)
{
	return snapshot_gauge(gpu->gauges, gpu->gauge_count, kind, "");
}

static void name_gpu(struct phrase *phrase, const struct gpu_figures *gpu)
{
	phrase_add_styled(phrase, INK_DIM, SPAN_ELASTIC, gpu->name[0] ? gpu->name : gpu->device);
	if (phrase->count == 0)
		phrase_add(phrase, INK_DIM, "GPU");
	if (gpu->driver[0])
		phrase_add_item(phrase, INK_DIM, "%s", gpu->driver);
	if (gpu->is_asleep)
		phrase_add_item(phrase, INK_DIM, "asleep");
}

void describe_gpu(struct phrase *phrase, const struct gpu_figures *gpu, int64_t duration_ns)
{
	const struct gauge_figures *busy = whole_gpu_gauge(gpu, GAUGE_BUSY);
	const struct gauge_figures *clock = whole_gpu_gauge(gpu, GAUGE_FREQUENCY);

	name_gpu(phrase, gpu);
	if (gpu->is_asleep)
		return;
	if (busy)
		phrase_add_item(phrase, INK_DIM, "%s", format_share(busy->value, SHARE_WHOLE).text);
	else if (gpu->busy_ns >= 0)
		phrase_add_item(phrase, INK_DIM, "%s",
				format_share(gpu->busy_ns, duration_ns).text);
	if (clock)
		phrase_add_item(phrase, INK_DIM, "%s",
				format_gauge(GAUGE_FREQUENCY, clock->value).text);
}

static void set_share(struct share *share, struct short_text value, const char *caption)
{
	share->value = value;
	share->caption = caption;
}

/* A game can block where we cannot see, so no visible wait is never worded as "0% blocked". */
static void set_blocked_share(struct share *share, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;
	struct short_text any = format_share(client->blocked_ns, snapshot->duration_ns);
	struct short_text direct = format_share(client->direct_blocked_ns, snapshot->duration_ns);

	if (client->blocked_ns <= 0) {
		set_share(share, (struct short_text){ "–" }, "no GPU waits just now");
	} else if (client->only_helpers_wait || client->direct_blocked_ns <= 0) {
		set_share(share, any, "GPU work outstanding");
	} else {
		set_share(share, direct, "blocked on GPU");
		if (strcmp(any.text, direct.text) != 0)
			phrase_add(&share->aside, INK_DIM, "work outstanding %s", any.text);
	}
}

/* Without waits, the next best figure stands in, if there is one. */
static void set_substitute(struct share *share, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;

	if (client->busy_share >= 0)
		set_share(share, format_share(client->busy_share, SHARE_WHOLE), "GPU busy");
	else if (snapshot->requests_measured && client->for_rates.requests > 0)
		set_share(share,
			  format_rate(client->for_rates.requests, snapshot->rate_duration_ns),
			  "requests/s");
	if (snapshot->waits_measured)
		phrase_add(&share->aside, INK_DIM, "no GPU waits seen");
}

static void describe_verdict(struct phrase *phrase, const struct verdict *verdict)
{
	phrase_add_styled(phrase, INK_TEXT, SPAN_BOLD, verdict_words(verdict));
	if (verdict->kind == VERDICT_HELD_UP)
		phrase_add_client(phrase, &verdict->held_up_by, SPAN_BOLD);
	if (verdict->thread[0]) {
		phrase_add(phrase, INK_TEXT, ", in ");
		phrase_add_styled(phrase, INK_TEXT, SPAN_ELASTIC, verdict->thread);
	}
	/* Missing frames have a line of their own. */
	if (verdict->gap != GAP_NONE && verdict->gap != GAP_NO_FRAMES)
		phrase_add(phrase, INK_DIM, "No verdict: %s", verdict_gap_text(verdict->gap));
}

static void budget_bar_fill(struct budget_bar *bar, const struct frame_budget *budget)
{
	double whole = 0, sum = 0;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		whole += (double)budget->ns[cause];
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		sum += (double)budget->ns[cause];
		if ((double)budget->ns[cause] > whole * SMALLEST_BUDGET_PART)
			bar->parts[bar->count++] = (struct budget_part){ cause, budget->ns[cause],
									 series_point(sum, whole) };
	}
}

void headline_fill(struct headline *headline, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;
	const struct note *no_frames = snapshot_why_no_frames(snapshot);

	if (no_frames)
		snprintf(headline->why_no_frames, sizeof(headline->why_no_frames), "No frames. %s",
			 no_frames->brief);
	if (snapshot->gpu_count > 0)
		name_gpu(&headline->title.right, &snapshot->gpus[0]);
	if (!client) {
		phrase_add_styled(&headline->title.left, INK_TEXT, SPAN_BOLD, "gpu-overlay");
		return;
	}
	phrase_add_client(&headline->title.left, &client->label, SPAN_BOLD);
	if (client->has_exited)
		phrase_add(&headline->title.left, INK_DIM, " exited");
	if (client->frame_budget.frames > 0)
		budget_bar_fill(&headline->budget, &client->frame_budget);
	else if (snapshot->waits_measured && has_visible_waits(client))
		set_blocked_share(&headline->share, snapshot);
	else
		set_substitute(&headline->share, snapshot);
	describe_verdict(&headline->verdict, &snapshot->verdict);
}
