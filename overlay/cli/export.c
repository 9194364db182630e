/* `export`: streams a recording through the accounting into another program's format. */
#include "commands.h"

#include "common/whole_file.h"
#include "totals/totals.h"
#include "view/exporter.h"
#include "view/frame_output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct relay {
	struct exporter *exporter;
	int32_t only_pid;
};

static const char *volatile unfinished_draft;

static void remove_draft_and_end(int signal_number)
{
	if (unfinished_draft)
		unlink(unfinished_draft);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static void remove_if_interrupted(const char *draft)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGXFSZ };

	unfinished_draft = draft;
	for (size_t i = 0; i < ARRAY_LENGTH(signals); i++) {
		if (signal(signals[i], remove_draft_and_end) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
}

static void relay_wait(void *context, const struct wait_span *wait)
{
	struct exporter *exporter = ((struct relay *)context)->exporter;

	exporter->ops->wait(exporter, wait);
}

static void relay_request(void *context, const struct request_span *request)
{
	struct exporter *exporter = ((struct relay *)context)->exporter;

	exporter->ops->request(exporter, request);
}

static void relay_frame(void *context, const struct frame_span *frame)
{
	struct exporter *exporter = ((struct relay *)context)->exporter;

	exporter->ops->frame(exporter, frame);
}

static void relay_marker(void *context, const struct marker *marker)
{
	struct exporter *exporter = ((struct relay *)context)->exporter;

	exporter->ops->marker(exporter, marker);
}

static void relay_event(void *context, const struct event *event)
{
	const struct relay *relay = context;
	struct exporter *exporter = relay->exporter;
	struct counter counter;

	if (event->kind == EVENT_VBLANK)
		exporter->ops->vblank(exporter, event);
	else if (event->kind == EVENT_LOSS)
		exporter->ops->loss(exporter, event);
	else if (counter_of_event(&counter, event) &&
		 (!relay->only_pid || !counter.pid || counter.pid == relay->only_pid))
		exporter->ops->counter(exporter, &counter);
}

static bool export_into(struct exporter *exporter, const struct options *options,
			struct error *error)
{
	struct relay relay = { exporter, options->pid };
	struct snapshot *total = totals_of_selection(
		options->input, options,
		(struct account_observer){ &relay, relay_wait, relay_request, relay_event,
					   relay_frame, relay_marker },
		error);

	if (!total)
		return false;

	bool is_written =
		exporter->ops->finish(exporter, total) ||
		error_set(error, "cannot write %s: %s", options->output_path, strerror(errno));

	if (is_written)
		totals_warn(total);
	snapshot_destroy(total);
	return is_written;
}

static bool export_frames(FILE *out, const struct options *options, struct error *error)
{
	struct frame_log *log = frame_log_create();
	struct snapshot *total =
		totals_of_selection(options->input, options, frame_log_observer(log), error);
	struct game_run run;
	bool has_frames = total && frame_log_find_game(log, total, options->input, &run, error);

	if (has_frames && options->export_format == EXPORT_CSV)
		output_frames_csv(out, log, total);
	else if (has_frames)
		output_mangohud_log(out, &run);
	if (has_frames)
		totals_warn(total);
	snapshot_destroy(total);
	frame_log_destroy(log);
	return has_frames;
}

static bool export_to(FILE *out, const struct options *options, struct error *error)
{
	if (options->export_format == EXPORT_CSV || options->export_format == EXPORT_MANGOHUD)
		return export_frames(out, options, error);

	struct exporter *exporter = options->export_format == EXPORT_SYSPROF
					    ? exporter_open_sysprof(out, error)
					    : exporter_open_chrome(out);

	if (!exporter)
		return false;

	bool is_written = export_into(exporter, options, error);

	exporter->ops->destroy(exporter);
	return is_written;
}

int command_export(const struct options *options)
{
	struct whole_file out;
	struct error error;
	bool is_done = whole_file_open(&out, options->output_path, options->may_overwrite, &error);

	if (is_done) {
		remove_if_interrupted(out.draft_path);
		is_done = export_to(out.stream, options, &error);
		unfinished_draft = NULL;
		is_done = is_done && whole_file_commit(&out, &error);
	}
	if (!is_done)
		complain("%s", error.text);
	whole_file_abandon(&out);
	return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
