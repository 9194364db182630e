#include "live_recording.h"

#include "../live/control.h"
#include "folder.h"

#include <string.h>
#include <time.h>

/* How long a file may take nothing before we go on without the rest. */
#define CLOSE_TIMEOUT_NS (5 * NS_PER_S)

static void tell(struct live_recording *recording, int answer_fd,
		 const struct control_outcome *outcome)
{
	recording->feed->is_recorded = recording->file.name != NULL;
	recording->screen->view.is_recording = recording->file.name != NULL;
	screen_tell(recording->screen, !outcome->is_done, outcome->message.text);
	if (answer_fd >= 0)
		control_answer(answer_fd, outcome);
}

static struct control_outcome refusal(const char *cause)
{
	struct control_outcome outcome = { 0 };

	error_set(&outcome.message, "not recording: %s", cause);
	return outcome;
}

static struct control_outcome open_file(struct live_recording *recording, const char *path,
					enum when_taken when_taken)
{
	struct control_outcome outcome = { .is_done = true };
	struct error error;

	if (!recording_file_open(&recording->file, path, when_taken, &error))
		return refusal(error.text);
	if (strcmp(recording->file.name, path) == 0)
		error_set(&outcome.message, "recording to %s", path);
	else
		error_set(&outcome.message, "recording to %s, since %s exists",
			  recording->file.name, basename(path));
	return outcome;
}

static struct control_outcome start(struct live_recording *recording)
{
	char folder[PATH_MAX], path[PATH_MAX + 80], stamp[32] = "";
	time_t now = time(NULL);
	struct error error;
	struct tm local;

	if (!recording->feed->is_saveable)
		return refusal("this is a replay of a recording");
	if (!folder_prepare(folder, recording->options->output_dir, &error))
		return refusal(error.text);
	if (localtime_r(&now, &local))
		strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", &local);
	snprintf(path, sizeof(path), "%s/gpu-overlay-recording-%s.perf.data", folder, stamp);

	struct control_outcome outcome = open_file(recording, path, WHEN_TAKEN_NUMBER);
	struct record_sink sink = { recording_file_put, &recording->file };

	if (outcome.is_done) {
		flight_recorder_play_formats(recording->recorder, &sink);
		flight_recorder_play_facts(recording->recorder, &sink);
	}
	return outcome;
}

/* The facts come again, since names may have been among what was dropped. */
static void end_dropping(struct live_recording *recording)
{
	struct record_sink sink = { recording_file_put, &recording->file };

	if (recording->loss.time_ns) {
		recording_file_put(&recording->file, &recording->loss);
		flight_recorder_play_facts(recording->recorder, &sink);
	}
	recording->is_dropping = false;
	recording->loss = (struct record){ .kind = RECORD_LOST };
}

static struct control_outcome stop(struct live_recording *recording)
{
	struct control_outcome outcome = { 0 };

	end_dropping(recording);
	outcome.is_done =
		recording_file_close(&recording->file, -1, CLOSE_TIMEOUT_NS, &outcome.message) == 0;
	recording->has_failed |= recording->is_for_flag && !outcome.is_done;
	recording->is_for_flag = false;
	return outcome;
}

static void stop_and_tell(struct live_recording *recording)
{
	struct control_outcome outcome = stop(recording);

	tell(recording, -1, &outcome);
}

bool live_recording_init(struct live_recording *recording, const struct options *options,
			 struct feed *feed, struct screen *screen, struct flight_recorder *recorder)
{
	/* Steam starts a game with the same launch options each time, and shows no messages. */
	enum when_taken unforced =
		options->command == COMMAND_RUN ? WHEN_TAKEN_NUMBER : WHEN_TAKEN_FAIL;

	*recording = (struct live_recording){ .options = options,
					      .feed = feed,
					      .screen = screen,
					      .recorder = recorder,
					      .loss = { .kind = RECORD_LOST } };
	if (!options->output_path)
		return true;

	struct control_outcome outcome =
		open_file(recording, options->output_path,
			  options->may_overwrite ? WHEN_TAKEN_REPLACE : unforced);

	tell(recording, -1, &outcome);
	recording->is_for_flag = outcome.is_done;
	recording->has_failed = !outcome.is_done;
	return outcome.is_done;
}

static void obey_requests(struct live_recording *recording)
{
	for (size_t i = 0; i < recording->request_count; i++) {
		struct control_outcome outcome =
			recording->file.name ? stop(recording) : start(recording);

		tell(recording, recording->answer_fds[i], &outcome);
	}
	recording->request_count = 0;
}

void live_recording_finish(struct live_recording *recording)
{
	obey_requests(recording);
	if (recording->file.name)
		stop_and_tell(recording);
}

void live_recording_toggle(struct live_recording *recording, int answer_fd)
{
	if (recording->request_count == RECORDING_REQUEST_LIMIT)
		obey_requests(recording);
	recording->answer_fds[recording->request_count++] = answer_fd;
	/* The feed is up to an interval behind the key. */
	if (recording->feed->ops->catch_up)
		recording->feed->ops->catch_up(recording->feed);
}

void live_recording_put(struct live_recording *recording, const struct record *record)
{
	if (!recording->file.name)
		return;
	if (!recording->is_dropping) {
		recording_file_put(&recording->file, record);
		return;
	}
	recording->loss.time_ns = max_i64(recording->loss.time_ns, record->time_ns);
	if (record->kind == RECORD_LOST)
		recording->loss.lost += record->lost;
	else if (record->kind != RECORD_HORIZON)
		recording->loss.lost++;
}

bool live_recording_update(struct live_recording *recording)
{
	struct recording_file *file = &recording->file;
	bool was_recording = file->name;

	if (!recording->feed->is_catching_up)
		obey_requests(recording);
	if (!file->name)
		return was_recording;

	struct async_writer_state state = async_writer_state(file->output);

	if (state.failure) {
		stop_and_tell(recording);
		return true;
	}
	/* Waiting for the file would stop the panel too. */
	if (state.is_full)
		recording->is_dropping = true;
	else if (recording->is_dropping)
		end_dropping(recording);
	recording_file_flush(file);
	return !was_recording;
}
