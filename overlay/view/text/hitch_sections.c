/* What a report and the summary of `run` lead with: hitches by cause, and the worst ones. */
#include "sections.h"

#include "grid.h"
#include "wording.h"

#include <string.h>

enum { GAME_LIMIT = 4, PARTS_SHOWN = 4, STALLS_SHOWN = 2 };

/* What to try, and whom to tell. */
static const char *const advice[CAUSE_COUNT] = {
	[CAUSE_CPU] = "Lower view distance, crowds or physics. Tell the game's developers.",
	[CAUSE_SHADER] = "Keep the shader cache on. If it recurs in one spot, tell the driver's "
			 "developers.",
	[CAUSE_GPU] = "Lower the settings, or close what it was behind. If not, tell the driver's "
		      "developers.",
	[CAUSE_DISPLAY] =
		"Try fullscreen, or another vsync mode. Tell the compositor's developers.",
	[CAUSE_DISK] =
		"Use an SSD, and pause downloads. On an idle SSD, tell the game's developers.",
	[CAUSE_MEMORY] = "Close programs, or lower textures. If it only grows, tell the game's "
			 "developers.",
	[CAUSE_PREEMPTED] = "Close or renice what held the CPU. If it was idle, tell the kernel's "
			    "developers.",
	[CAUSE_OTHER_PROCESS] = "For wineserver, try ntsync or fsync. Tell that program's "
				"developers.",
	[CAUSE_SLEEP] = "Turn off frame limiters. If it goes on, tell the game's developers.",
	[CAUSE_STOPPED] =
		"Look for a debugger, a power saver or a suspend. Tell whoever set it up.",
	[CAUSE_UNKNOWN] =
		"Each hitch says why. If that seems wrong, tell gpu-overlay's developers.",
};

static bool is_of_game(const struct snapshot *snapshot, uint64_t id)
{
	if (snapshot->headline && snapshot->headline->label.id == id)
		return true;
	for (size_t i = 0; i < snapshot->client_count; i++) {
		if (snapshot->clients[i].label.id == id)
			return snapshot->clients[i].is_chosen;
	}
	return false;
}

/* The game's come first, so that no other program's push its worst frame out. */
static size_t list_worst(const struct report *report, const struct hitch *worst[HITCH_LIMIT])
{
	const struct snapshot *snapshot = report->snapshot;
	size_t count = 0;

	for (int wants_game = 1; wants_game >= (snapshot->has_chosen ? 1 : 0); wants_game--) {
		for (size_t i = 0; i < snapshot->hitch_count && count < report->stall_limit; i++) {
			if (is_of_game(snapshot, snapshot->hitches[i].client.id) == wants_game)
				worst[count++] = &snapshot->hitches[i];
		}
	}
	return count;
}

static int64_t hitch_time_ns(const struct client_figures *client)
{
	int64_t ns = 0;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		ns = add_saturating(ns, client->hitch_causes[cause].ns);
	return ns;
}

/* The costliest first. Takes it out of `left`, and gives CAUSE_COUNT when none is. */
static enum cause take_costliest(const struct client_figures *client, uint32_t *left)
{
	const struct cause_total *totals = client->hitch_causes;
	enum cause costliest = CAUSE_COUNT;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		if (*left & 1U << cause && totals[cause].count > 0 &&
		    (costliest == CAUSE_COUNT || totals[cause].ns > totals[costliest].ns))
			costliest = cause;
	}
	*left &= ~(1U << costliest);
	return costliest;
}

static void write_causes(FILE *out, const struct client_figures *client)
{
	struct grid grid = { .indent = 2 };
	uint32_t left = UINT32_MAX;

	for (enum cause cause; (cause = take_costliest(client, &left)) != CAUSE_COUNT;) {
		grid_text(&grid, "", cause_label(cause));
		grid_figure(&grid, "", format_count(client->hitch_causes[cause].count));
		grid_figure(&grid, "", format_duration(client->hitch_causes[cause].ns));
		grid_text(&grid, "", advice[cause]);
		grid_end_row(&grid);
	}
	grid_write(&grid, out);
}

/* The longest frame is named even where it was no hitch, as at a start or in a slow game. */
void write_hitch_totals(FILE *out, const struct snapshot *snapshot,
			const struct client_figures *client, const char *title)
{
	if (client->hitches <= 0)
		fprintf(out, "  %s: none", title);
	else
		fprintf(out, "  %s: %s, lasting %s", title, format_count(client->hitches).text,
			format_duration(hitch_time_ns(client)).text);
	fprintf(out, "; the longest frame took %s\n", format_duration(client->frame_max_ns).text);
	if (client->hitches > 0 && snapshot->paths_measured)
		write_causes(out, client);
	else if (client->hitches > 0)
		fputs("    No causes, as the scheduler was not traced. \"gpu-overlay doctor\" says "
		      "what that needs.\n",
		      out);
}

void write_hitch_causes(FILE *out, const struct report *report)
{
	const struct snapshot *snapshot = report->snapshot;
	size_t games = 0;

	for (int wants_game = 1; wants_game >= 0; wants_game--) {
		for (size_t i = 0; i < snapshot->client_count && games < GAME_LIMIT; i++) {
			const struct client_figures *client = &snapshot->clients[i];

			if (client->frames <= 0 ||
			    is_of_game(snapshot, client->label.id) != wants_game)
				continue;
			write_hitch_totals(out, snapshot, client, client->label.name);
			games++;
		}
	}
}

static void write_hitch_line(FILE *out, const struct snapshot *snapshot, const struct hitch *hitch,
			     bool names_client)
{
	fprintf(out, "%s ", format_duration(hitch->duration_ns).text);
	if (hitch->is_open)
		fputs("freeze, with no frame since, ", out);
	if (hitch->start_ns < snapshot->run_start_ns)
		fputs("from before the recording", out);
	else
		fprintf(out, "at %s", format_moment(snapshot, hitch->start_ns).text);
	if (names_client)
		fprintf(out, " in %s", hitch->client.name);
	if (snapshot->paths_measured)
		fprintf(out, ": %s", hitch->summary);
	fputc('\n', out);
}

void write_worst_hitch_lines(FILE *out, const struct snapshot *snapshot,
			     const struct client_figures *client, size_t limit)
{
	size_t count = 0;

	for (size_t i = 0; i < snapshot->hitch_count && count < limit; i++) {
		if (snapshot->hitches[i].client.id != client->label.id)
			continue;
		fputs(count++ ? "         " : "  worst: ", out);
		write_hitch_line(out, snapshot, &snapshot->hitches[i], false);
	}
}

static void add_part(struct grid *grid, const struct hitch *hitch, const struct hitch_part *part)
{
	char who[2 * NAME_SIZE] = "", waiters[THROUGH_LIMIT * (THREAD_NAME_SIZE + 4) + 32] = "";
	char *end = waiters;

	if (part->pid != hitch->client.pid && part->process[0] &&
	    strcmp(part->process, part->thread) != 0)
		snprintf(who, sizeof(who), "%s%s%s", part->thread, part->thread[0] ? " of " : "",
			 part->process);
	for (size_t i = 0; i < part->through_count; i++)
		end = stpcpy(stpcpy(end, i ? " > " : "holding up "), part->through[i]);
	grid_figure(grid, "", format_duration(part->ns));
	grid_text(grid, "", cause_label(part->cause));
	grid_text(grid, "", who[0] ? who : part->thread);
	grid_text(grid, "", part->detail);
	grid_text(grid, "", waiters);
	grid_end_row(grid);
}

static void write_parts(FILE *out, const struct hitch *hitch)
{
	struct grid grid = { .indent = 4 };

	for (size_t i = 0; i < hitch->part_count && i < PARTS_SHOWN; i++) {
		if (i == 0 || hitch->parts[i].ns >= hitch->duration_ns / 20)
			add_part(&grid, hitch, &hitch->parts[i]);
	}
	grid_write(&grid, out);
}

/* Fills `within` with the longest stalls that overlap the hitch. Returns how many. */
static size_t list_stalls(const struct snapshot *snapshot, const struct hitch *hitch,
			  const struct stall *within[STALLS_SHOWN])
{
	size_t count = 0;

	for (size_t i = 0; i < snapshot->stall_count && count < STALLS_SHOWN; i++) {
		const struct stall *stall = &snapshot->stalls[i];

		if (stall->client.id == hitch->client.id &&
		    stall->start_ns < add_saturating(hitch->start_ns, hitch->duration_ns) &&
		    hitch->start_ns < add_saturating(stall->start_ns, stall->duration_ns))
			within[count++] = stall;
	}
	return count;
}

static void write_stall(FILE *out, const struct stall *stall)
{
	fprintf(out, "      GPU stall of %s", format_duration(stall->duration_ns).text);
	if (stall->thread_name[0])
		fprintf(out, " in %s", stall->thread_name);
	if (stall->engine[0])
		fprintf(out, ", on %s", stall->engine);
	fprintf(out, "%s%s\n", stall->behind.count ? ", " : "",
		describe_blame(&stall->behind).text);
}

void write_worst_hitches(FILE *out, const struct report *report)
{
	const struct snapshot *snapshot = report->snapshot;
	const struct hitch *worst[HITCH_LIMIT];
	const struct stall *stalls[STALLS_SHOWN];

	for (size_t i = 0, count = list_worst(report, worst); i < count; i++) {
		fputs("  ", out);
		write_hitch_line(out, snapshot, worst[i], true);
		if (snapshot->paths_measured)
			write_parts(out, worst[i]);
		for (size_t j = 0, within = list_stalls(snapshot, worst[i], stalls); j < within;
		     j++)
			write_stall(out, stalls[j]);
	}
}

bool is_shown_with_hitch(const struct report *report, const struct stall *stall)
{
	const struct hitch *worst[HITCH_LIMIT];
	const struct stall *stalls[STALLS_SHOWN];

	for (size_t i = 0, count = list_worst(report, worst); i < count; i++) {
		for (size_t j = 0, within = list_stalls(report->snapshot, worst[i], stalls);
		     j < within; j++) {
			if (stalls[j] == stall)
				return true;
		}
	}
	return false;
}
