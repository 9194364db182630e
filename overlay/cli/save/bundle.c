#include "bundle.h"

#include "../live/analyser.h"
#include "common/own_events.h"
#include "folder.h"
#include "stream/recording_writer.h"
#include "stream/redactor.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum part { PART_PICTURE, PART_EVENTS, PART_REPORT, PART_COUNT };

static const char *const endings[PART_COUNT] = { ".png", ".perf.data", ".md" };

/* Bundles that can be saved within one second. */
enum { NUMBER_LIMIT = 100 };

struct paths {
	char of[PART_COUNT][PATH_MAX + 64];
};

static void make_paths(struct paths *paths, const char *folder, time_t now, int number)
{
	char stamp[32] = "", suffix[16] = "";
	struct tm local;

	if (localtime_r(&now, &local))
		strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", &local);
	if (number > 1)
		snprintf(suffix, sizeof(suffix), "-%d", number);
	for (int part = 0; part < PART_COUNT; part++)
		snprintf(paths->of[part], sizeof(paths->of[part]), "%s/gpu-overlay-%s%s%s", folder,
			 stamp, suffix, endings[part]);
}

static bool is_taken(const struct paths *paths)
{
	struct stat status;

	for (int part = 0; part < PART_COUNT; part++) {
		if (lstat(paths->of[part], &status) == 0)
			return true;
	}
	return false;
}

/* The picture's rename is atomic, so of two overlays that save at once only one gets a name. */
static bool save_picture(const struct bundle *bundle, struct paths *paths, struct error *error)
{
	char folder[PATH_MAX];
	time_t now = time(NULL);

	if (!folder_prepare(folder, bundle->options->output_dir, error))
		return false;
	for (int number = 1; number <= NUMBER_LIMIT; number++) {
		struct whole_file file;

		make_paths(paths, folder, now, number);
		if (is_taken(paths))
			continue;
		if (whole_file_open(&file, paths->of[PART_PICTURE], false, error) &&
		    picture_commit(bundle->picture, &file, error))
			return true;
		if (!is_taken(paths))
			return false;
	}
	return error_set(error, "every name for this second is taken in %s: try again", folder);
}

/* A GPU hang often ends with the power button, and then only what reached the disk is left. */
static bool commit_to_disk(struct whole_file *file, struct error *error)
{
	if (fflush(file->stream) == 0)
		fsync(fileno(file->stream));
	return whole_file_commit(file, error);
}

static void write_bytes(void *stream, const void *bytes, size_t size)
{
	if (!ferror(stream))
		fwrite(bytes, 1, size, stream);
}

static bool save_events(const struct bundle *bundle, const char *path, struct error *error)
{
	struct whole_file file;

	if (!whole_file_open(&file, path, false, error))
		return false;

	struct recording_writer *writer =
		recording_writer_create((struct byte_sink){ write_bytes, file.stream });
	struct record_sink sink = recording_writer_sink(writer);

	flight_recorder_play(bundle->recorder, &sink);
	recording_writer_close(writer);
	return commit_to_disk(&file, error);
}

static void put_in_decoder(void *context, const struct record *record)
{
	decoder_put(context, record);
}

static bool save_report(const struct bundle *bundle, const struct paths *paths, bool has_events,
			struct error *error)
{
	const char *attachments[] = { basename(paths->of[PART_PICTURE]),
				      basename(paths->of[PART_EVENTS]) };
	struct whole_file file;
	struct analyser analyser;

	if (!whole_file_open(&file, paths->of[PART_REPORT], false, error))
		return false;
	analyser_init(&analyser, bundle->options, false);

	struct redactor *redactor =
		redactor_create_for_user((struct record_sink){ put_in_decoder, analyser.decoder });
	struct record_sink sink = redactor_sink(redactor);

	flight_recorder_play(bundle->recorder, &sink);
	redactor_destroy(redactor);

	struct snapshot *total = analyser_take_total(&analyser);

	output_markdown(file.stream, total, attachments, has_events ? 2 : 1);
	snapshot_destroy(total);
	analyser_finish(&analyser);
	return commit_to_disk(&file, error);
}

static void put_in_recorder(void *context, const struct record *record)
{
	flight_recorder_put(context, record);
}

static void record_reason(const struct bundle *bundle)
{
	own_event_put(&(struct record_sink){ put_in_recorder, bundle->recorder },
		      &(struct event){ .kind = EVENT_SETUP,
				       .time_ns = bundle->time_ns,
				       .setup = { "saved", bundle->reason.text } });
}

static void add_game_window(struct bundle *bundle)
{
	cairo_surface_t *both = display_picture_of_game(bundle->game_pid, bundle->picture,
							&bundle->options->display);

	if (both) {
		bundle->picture = both;
		bundle->is_panel_only = false;
	}
}

bool bundle_save(struct bundle *bundle, struct error *outcome)
{
	struct paths paths;
	struct error error, report_error;

	if (bundle->game_pid)
		add_game_window(bundle);
	if (bundle->recorder && bundle->reason.text[0])
		record_reason(bundle);
	if (!save_picture(bundle, &paths, &error))
		return error_set(outcome, "Not saved: %s", error.text);

	const char *companions = "";

	if (bundle->recorder) {
		bool wants_events =
			bundle->includes_events && flight_recorder_is_writable(bundle->recorder);
		bool has_events =
			wants_events && save_events(bundle, paths.of[PART_EVENTS], &error);
		bool has_report = save_report(bundle, &paths, has_events, &report_error);

		if (has_events != wants_events)
			return error_set(outcome, "Events not saved: %s", error.text);
		if (!has_report)
			return error_set(outcome, "Report not saved: %s", report_error.text);
		companions = has_events ? " with .perf.data and .md" : " with .md";
	}
	error_set(outcome, "Saved %s%s%s", bundle->is_panel_only ? "the panel alone as " : "",
		  paths.of[PART_PICTURE], companions);
	return true;
}
