/* Words the top of the panel: is my game blocked on the GPU, for how long, and behind whom? */
#include "content.h"

#include "view/gauge_text.h"

#include <string.h>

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
	static const char *const words[] = {
		[VERDICT_NONE] = "",
		[VERDICT_GPU_BOUND] = "GPU-bound",
		[VERDICT_NOT_GPU_BOUND] = "Not GPU-bound",
		[VERDICT_AT_REFRESH_RATE] = "At the refresh rate",
		[VERDICT_HELD_UP] = "Held up by ",
	};

	phrase_add_styled(phrase, INK_TEXT, SPAN_BOLD, words[verdict->kind]);
	if (verdict->kind == VERDICT_HELD_UP)
		phrase_add_client(phrase, &verdict->held_up_by, SPAN_BOLD);
}

void headline_fill(struct headline *headline, const struct snapshot *snapshot)
{
	const struct client_figures *client = snapshot->headline;

	if (snapshot->gpu_count > 0)
		name_gpu(&headline->title.right, &snapshot->gpus[0]);
	if (!client) {
		phrase_add_styled(&headline->title.left, INK_TEXT, SPAN_BOLD, "gpu-overlay");
		return;
	}
	phrase_add_client(&headline->title.left, &client->label, SPAN_BOLD);
	if (client->has_exited)
		phrase_add(&headline->title.left, INK_DIM, " exited");
	if (snapshot->waits_measured && has_visible_waits(client))
		set_blocked_share(&headline->share, snapshot);
	else
		set_substitute(&headline->share, snapshot);
	describe_verdict(&headline->verdict, &snapshot->verdict);
}

static void describe_blame(struct phrase *phrase, const struct blame_list *behind)
{
	const struct blame *first = &behind->items[0];
	bool is_estimated = first->ns >= 0;

	phrase_add(phrase, INK_TEXT, is_estimated ? ", behind " : "; ");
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
	if (stall->behind.count > 0)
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

void stall_line_fill(struct line *line, const struct snapshot *snapshot)
{
	const struct stall *stall = &snapshot->latest_stall;

	if (!snapshot->waits_measured)
		return;
	if (stall->duration_ns <= 0) {
		phrase_add(&line->left, INK_DIM, "No stalls seen");
		return;
	}
	describe_stall(&line->left, stall);

	int64_t now_ns = add_saturating(snapshot->start_ns, snapshot->duration_ns);
	int64_t end_ns = add_saturating(stall->start_ns, stall->duration_ns);

	describe_age(&line->right, ((double)now_ns - (double)end_ns) / NS_PER_S);
}

void news_fill(struct news *news, const struct snapshot *snapshot)
{
	const struct stall *stall = &snapshot->latest_stall;

	if (stall->duration_ns > 0 &&
	    add_saturating(stall->start_ns, stall->duration_ns) > snapshot->start_ns - 4 * NS_PER_S)
		describe_stall(&news->title, stall);
}
