/* What a tracker's template asks for: what was recorded, by which rules, and on what. */
#include "sections.h"

#include "grid.h"
#include "wording.h"

#include <stdarg.h>
#include <string.h>

enum { GAME_LIMIT = 4 };

PRINTF_LIKE(3) static void add_fact(struct grid *grid, const char *name, const char *format, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	grid_text(grid, "", name);
	grid_text(grid, "", text);
	grid_end_row(grid);
}

static const char *setup_text(const struct snapshot *snapshot, int32_t pid, const char *topic)
{
	for (size_t i = 0; i < snapshot->setup_count; i++) {
		if (snapshot->setup[i].pid == pid && strcmp(snapshot->setup[i].topic, topic) == 0)
			return snapshot->setup[i].text;
	}
	return "";
}

static void add_if_known(struct grid *grid, const char *name, const char *text)
{
	if (text[0])
		add_fact(grid, name, "%s", text);
}

static int64_t count_frames(const struct snapshot *snapshot)
{
	int64_t frames = 0;

	for (size_t i = 0; i < snapshot->client_count; i++)
		frames = add_saturating(frames, max_i64(snapshot->clients[i].frames, 0));
	return frames;
}

static void add_counts(struct grid *grid, const struct snapshot *snapshot)
{
	bool is_traced = snapshot->requests_measured || snapshot->waits_measured;
	int64_t frames = count_frames(snapshot);

	if (frames)
		add_fact(grid, "Frames", "%s", format_count(frames).text);
	/* Losses that nobody counted are among the warnings, so none is not said here. */
	if (snapshot->lost_events > 0)
		add_fact(grid, "GPU events", "%s, and %s lost", format_count(snapshot->events).text,
			 format_count(snapshot->lost_events).text);
	else if (snapshot->events > 0)
		add_fact(grid, "GPU events", "%s", format_count(snapshot->events).text);
	else
		add_fact(grid, "GPU events", is_traced ? "none seen" : "not traced");
}

static void add_thresholds(struct grid *grid, const struct snapshot *snapshot)
{
	struct short_text threshold = format_duration(snapshot->stall_threshold_ns);

	if (count_frames(snapshot) || snapshot->hitch_count)
		add_fact(grid, "A hitch is",
			 "a frame 1.75 times as long as the recent median, and %s longer "
			 "(--stall-ms)",
			 threshold.text);
	if (snapshot->waits_measured)
		add_fact(grid, "A stall is",
			 "a GPU wait of at least %s (--stall-ms), and twice its thread's usual one",
			 threshold.text);
}

void write_overview(FILE *out, const struct report *report)
{
	const struct snapshot *snapshot = report->snapshot;
	bool starts_late = snapshot->start_ns > snapshot->run_start_ns;
	struct grid grid = { 0 };
	char name[128];

	add_fact(&grid, "Length", "%s%s%s", format_duration(snapshot->duration_ns).text,
		 starts_late ? ", from " : "",
		 starts_late ? format_moment(snapshot, snapshot->start_ns).text : "");
	if (snapshot->rate_duration_ns > 0 && snapshot->rate_duration_ns < snapshot->duration_ns)
		add_fact(&grid, "Rates", "over the last %s, when every CPU was recorded",
			 format_duration(snapshot->rate_duration_ns).text);
	add_if_known(&grid, "Saved", setup_text(snapshot, 0, "saved"));
	add_counts(&grid, snapshot);
	add_thresholds(&grid, snapshot);
	for (size_t i = 0; i < report->attachment_count; i++) {
		text_clean(name, sizeof(name), report->attachments[i]);
		add_fact(&grid, "File", "%s", name);
	}
	grid_write(&grid, out);
}

static void add_gpu(struct grid *grid, const struct gpu_figures *gpu)
{
	const char *parts[] = { gpu->name, gpu->driver, gpu->device,
				gpu->is_asleep ? "asleep" : "" };
	char text[2 * NAME_SIZE + 2 * LABEL_SIZE] = "", *end = text;

	for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
		if (parts[i][0])
			end = stpcpy(stpcpy(end, end > text ? ", " : ""), parts[i]);
	}
	add_if_known(grid, "GPU", text);
}

static void add_monitor(struct grid *grid, const struct output_figures *output,
			bool is_among_others)
{
	uint32_t hundredths = output->refresh_mhz / 10 + (output->refresh_mhz % 10 >= 5);
	struct short_text rate = { "" };

	if (hundredths)
		snprintf(rate.text, sizeof(rate.text), " at %u.%02u Hz", hundredths / 100,
			 hundredths % 100);
	add_fact(grid, "Monitor", "%ux%u%s%s%s%s", output->width, output->height, rate.text,
		 output->name[0] ? ", " : "", output->name,
		 output->has_focus && is_among_others ? ", with the focused window" : "");
}

static void add_libraries(struct grid *grid, const struct snapshot *snapshot,
			  const struct client_label *client)
{
	static const char *const topics[][2] = { { "graphics", "Graphics" }, { "wine", "Wine" } };

	for (size_t i = 0; client->pid > 0 && i < ARRAY_LENGTH(topics); i++) {
		const char *text = setup_text(snapshot, client->pid, topics[i][0]);

		if (text[0])
			add_fact(grid, topics[i][1], "%s, in %s", text, client->name);
	}
}

static void add_games(struct grid *grid, const struct snapshot *snapshot)
{
	const struct client_figures *headline = snapshot->headline;
	size_t games = 1;

	if (headline)
		add_libraries(grid, snapshot, &headline->label);
	for (size_t i = 0; i < snapshot->client_count && games < GAME_LIMIT; i++) {
		const struct client_figures *client = &snapshot->clients[i];

		if ((client->frames > 0 || client->is_chosen) && !client->tid &&
		    client != headline) {
			add_libraries(grid, snapshot, &client->label);
			games++;
		}
	}
}

void write_system(FILE *out, const struct report *report)
{
	const struct snapshot *snapshot = report->snapshot;
	struct grid grid = { 0 };

	add_if_known(&grid, "CPU", setup_text(snapshot, 0, "cpu"));
	add_if_known(&grid, "Memory", setup_text(snapshot, 0, "memory"));
	for (size_t i = 0; i < snapshot->gpu_count; i++)
		add_gpu(&grid, &snapshot->gpus[i]);
	for (size_t i = 0; i < snapshot->output_count; i++)
		add_monitor(&grid, &snapshot->outputs[i], snapshot->output_count > 1);
	add_if_known(&grid, "Distribution", setup_text(snapshot, 0, "distribution"));
	add_if_known(&grid, "Kernel", snapshot->kernel);
	add_if_known(&grid, "Desktop", setup_text(snapshot, 0, "desktop"));
	add_games(&grid, snapshot);
	grid_write(&grid, out);
}
