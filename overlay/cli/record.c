/* `record` without a command: the live feed, written as it comes. */
#include "commands.h"

#include "live/analyser.h"
#include "live/feed.h"
#include "live/results.h"
#include "live/waiting.h"
#include "save/recording_file.h"
#include "startup.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How long a reader may take nothing, once the user has asked for the end. */
#define QUIT_TIMEOUT_NS (5 * NS_PER_S)

struct record_job {
	struct feed *feed;
	struct recording_file file;
	struct results results;
	struct analyser analyser; /* only for --summary */
	int signal_fd;
	int64_t give_up_ns; /* NEVER until the user asks for the end */
	bool shows_progress;
};

static void put_record(void *context, const struct record *record)
{
	struct record_job *job = context;

	if (job->analyser.decoder)
		decoder_put(job->analyser.decoder, record);
	recording_file_put(&job->file, record);
}

/* While the output is full the capture process queues, and counts what it has to drop. */
static void wait_for_work(struct record_job *job, bool is_full)
{
	struct feed *feed = job->feed;
	struct pollfd fds[] = { readable(job->signal_fd),
				readable(async_writer_fd(job->file.output)),
				readable(is_full ? -1 : feed->fd),
				readable(is_full ? -1 : feed->windows_fd) };

	wait_until(fds, ARRAY_LENGTH(fds), is_full ? job->give_up_ns : feed->wake_ns);
	if (fds[0].revents && signals_take(job->signal_fd) & SIGNAL_QUIT) {
		job->give_up_ns = min_i64(job->give_up_ns, deadline_after(QUIT_TIMEOUT_NS));
		feed->ops->stop(feed);
	}
}

/* False, with the error set, if the feed failed. A failed output only ends it. */
static bool pump(struct record_job *job, struct error *error)
{
	for (;;) {
		struct async_writer_state state = async_writer_state(job->file.output);

		if (state.failure)
			return true;
		wait_for_work(job, state.is_full);
		if (state.is_full && monotonic_ns() < job->give_up_ns)
			continue;

		enum feed_step step = job->feed->ops->advance(job->feed, error);

		recording_file_flush(&job->file);
		if (step == FEED_END || step == FEED_FAILED)
			return step == FEED_END;
		if (step == FEED_INTERVAL && job->shows_progress)
			fprintf(stderr, "\r\033[KRecording %s (Ctrl+C stops)",
				recording_file_describe(&job->file).text);
	}
}

static int record_to_end(struct record_job *job)
{
	struct error error, outcome;

	job->feed->sink = (struct record_sink){ put_record, job };
	job->feed->is_recorded = true;
	if (job->feed->ops->set_unwatched)
		job->feed->ops->set_unwatched(job->feed, false);
	/* So that the header is out at once. */
	if (job->feed->ops->catch_up)
		job->feed->ops->catch_up(job->feed);

	bool is_whole = pump(job, &error);
	int failure =
		recording_file_close(&job->file, job->signal_fd,
				     job->give_up_ns == NEVER ? 0 : QUIT_TIMEOUT_NS, &outcome);

	if (job->shows_progress)
		fputs("\r\033[K", stderr);
	/* The reader was `replay`, and its user has seen enough. */
	if (failure == EPIPE)
		return EXIT_SUCCESS;
	complain("%s", outcome.text);
	if (!is_whole)
		return fail_with(&error);
	return failure ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* The file is opened only once measuring runs, so that a failure costs no old recording. */
static int record_feed(struct record_job *job, const struct options *options)
{
	struct error error;

	if (!recording_file_open(&job->file, options->output_path,
				 options->may_overwrite ? WHEN_TAKEN_REPLACE : WHEN_TAKEN_FAIL,
				 &error))
		return fail_with(&error);
	/* At the other end of the pipe, `replay` may be drawing on this terminal. */
	job->shows_progress = isatty(STDERR_FILENO) && lseek(job->file.fd, 0, SEEK_CUR) >= 0;
	if (options->summary_path)
		analyser_init(&job->analyser, options, false);

	int status = record_to_end(job);

	if (options->summary_path) {
		struct snapshot *total = analyser_take_total(&job->analyser);

		if (!results_write_summary(&job->results, total))
			status = EXIT_FAILURE;
		snapshot_destroy(total);
		analyser_finish(&job->analyser);
	}
	return status;
}

int command_record(const struct options *options, struct capture *capture)
{
	struct error error;

	if (strcmp(options->output_path, "-") == 0 && isatty(STDOUT_FILENO)) {
		complain("a recording is not text: send standard output to a file or a pipe");
		return EXIT_USAGE;
	}

	struct record_job job = { .signal_fd = signals_open(&error), .give_up_ns = NEVER };

	if (job.signal_fd < 0)
		return fail_with(&error);
	if (results_open(&job.results, options, &error))
		job.feed = live_feed_open(options, capture, 0, &error);

	int status = job.feed ? record_feed(&job, options) : fail_with(&error);

	if (job.feed)
		job.feed->ops->destroy(job.feed);
	results_close(&job.results, job.signal_fd, 0);
	close(job.signal_fd);
	return status;
}
