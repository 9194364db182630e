/*
 * `record`: the live feed, written as it comes. The file has no trailer and needs no rename, so a
 * recording that is killed, or that fills the disk, is good as far as it got.
 */
#include "commands.h"

#include "common/own_events.h"
#include "common/text.h"
#include "live/analyser.h"
#include "live/feed.h"
#include "live/outlet.h"
#include "live/results.h"
#include "live/waiting.h"
#include "startup.h"
#include "stream/recording_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How long a reader may take nothing, once the user has asked for the end. */
#define QUIT_TIMEOUT_NS (5 * NS_PER_S)

struct record_job {
	const char *name; /* of the output, for messages */
	struct feed *feed;
	struct outlet *outlet;
	struct record_sink to_recording;
	struct results results;
	struct analyser analyser; /* only for --summary */
	int signal_fd;
	int64_t give_up_ns; /* NEVER until the user asks for the end */

	char *batch; /* what one advance of the feed wrote */
	size_t batch_size, batch_capacity;

	bool shows_progress, has_uncounted_loss;
	int64_t start_ns, events, lost_events, bytes;
};

static void add_to_batch(void *context, const void *bytes, size_t size)
{
	struct record_job *job = context;

	job->batch = grow_array(job->batch, &job->batch_capacity, job->batch_size + size, 1);
	memcpy(job->batch + job->batch_size, bytes, size);
	job->batch_size += size;
}

static void send_batch(struct record_job *job)
{
	if (!job->batch_size)
		return;
	job->bytes += (int64_t)job->batch_size;
	outlet_send(job->outlet, job->batch, job->batch_size);
	job->batch = NULL;
	job->batch_size = job->batch_capacity = 0;
}

/* Waits that BPF caught travel as events of our own. */
static bool is_of_kernel(const struct record_format *format)
{
	return strcmp(format->system, OWN_EVENT_SYSTEM) != 0 ||
	       strncmp(format->name, "wait_", strlen("wait_")) == 0;
}

static void put_record(void *context, const struct record *record)
{
	struct record_job *job = context;

	if (!job->start_ns)
		job->start_ns = record->time_ns;
	if (record->kind == RECORD_SAMPLE && is_of_kernel(record->format))
		job->events++;
	if (job->analyser.decoder)
		decoder_put(job->analyser.decoder, record);
	if (record->kind == RECORD_LOST) {
		job->lost_events += record->lost;
		job->has_uncounted_loss |= record->lost == 0;
	}
	job->to_recording.put(job->to_recording.context, record);
}

static void describe(const struct record_job *job, char *line, size_t size)
{
	snprintf(line, size, "%s, %s GPU events, %s%s lost, %s",
		 format_duration(job->feed->time_ns - job->start_ns).text,
		 format_count(job->events).text, job->has_uncounted_loss ? "more than " : "",
		 format_count(job->lost_events).text, format_bytes(job->bytes).text);
}

static void show_progress(const struct record_job *job)
{
	char line[200];

	describe(job, line, sizeof(line));
	fprintf(stderr, "\r\033[KRecording %s (Ctrl+C stops)", line);
}

/* While the output is full the capture process queues, and counts what it has to drop. */
static void wait_for_work(struct record_job *job, bool is_full)
{
	struct feed *feed = job->feed;
	struct pollfd fds[] = { readable(job->signal_fd), readable(outlet_fd(job->outlet)),
				readable(is_full ? -1 : feed->fd),
				readable(is_full ? -1 : feed->windows_fd) };

	wait_until(fds, ARRAY_LENGTH(fds), is_full ? job->give_up_ns : feed->wake_ns);
	if (fds[0].revents && signals_take(job->signal_fd) & SIGNAL_QUIT) {
		job->give_up_ns = min_i64(job->give_up_ns, deadline_after(QUIT_TIMEOUT_NS));
		feed->ops->stop(feed);
	}
}

/* False, with the error set, if tracing failed. A failed output only ends it. */
static bool pump(struct record_job *job, struct error *error)
{
	for (;;) {
		struct outlet_state state = outlet_state(job->outlet);

		if (state.failure)
			return true;
		wait_for_work(job, state.is_full);
		if (state.is_full && monotonic_ns() < job->give_up_ns)
			continue;

		enum feed_step step = job->feed->ops->advance(job->feed, error);

		send_batch(job);
		if (step == FEED_END || step == FEED_FAILED)
			return step == FEED_END;
		if (step == FEED_INTERVAL && job->shows_progress)
			show_progress(job);
	}
}

static int record_to(struct record_job *job, int fd)
{
	struct error error;
	char line[200];

	job->outlet = outlet_open(fd, false, &error);
	if (!job->outlet)
		return fail_with(&error);

	struct recording_writer *writer =
		recording_writer_create((struct byte_sink){ add_to_batch, job });

	job->to_recording = recording_writer_sink(writer);
	job->feed->sink = (struct record_sink){ put_record, job };
	/* So that the header is out at once. */
	if (job->feed->ops->catch_up)
		job->feed->ops->catch_up(job->feed);

	bool has_traced = pump(job, &error);

	recording_writer_close(writer);
	send_batch(job);

	int failure = outlet_close(job->outlet, job->signal_fd,
				   job->give_up_ns == NEVER ? 0 : QUIT_TIMEOUT_NS);

	if (job->shows_progress)
		fputs("\r\033[K", stderr);
	/* The reader was `replay`, and its user has seen enough. */
	if (failure == EPIPE)
		return EXIT_SUCCESS;
	if (failure)
		error_set(&error, "cannot write %s: %s; what was written can still be read",
			  job->name, failure == ETIMEDOUT ? "nothing reads it" : strerror(failure));
	if (failure || !has_traced)
		return fail_with(&error);
	describe(job, line, sizeof(line));
	complain("recorded %s to %s", line, job->name);
	return EXIT_SUCCESS;
}

static int open_output(const struct options *options, struct error *error)
{
	const char *path = options->output_path;
	struct stat status;
	/* A pipe or a device holds no recording to lose. */
	bool may_exist =
		options->may_overwrite || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (may_exist ? O_TRUNC : O_EXCL),
		      DEFFILEMODE);

	if (fd < 0 && errno == EEXIST)
		error_set(error, "%s exists already: choose another name, or add --force", path);
	else if (fd < 0)
		error_set(error, "cannot write %s: %s", path, strerror(errno));
	return fd;
}

/* The file is opened only once tracing runs, so that a failure to trace costs no old recording. */
static int record_feed(struct record_job *job, const struct options *options)
{
	bool is_piped = strcmp(options->output_path, "-") == 0;
	struct error error;
	int fd = is_piped ? STDOUT_FILENO : open_output(options, &error);

	if (fd < 0)
		return fail_with(&error);
	job->name = is_piped ? "standard output" : options->output_path;
	/* At the other end of the pipe, `replay` may be drawing on this terminal. */
	job->shows_progress = isatty(STDERR_FILENO) && lseek(fd, 0, SEEK_CUR) >= 0;
	if (options->summary_path)
		analyser_init(&job->analyser, options, false);

	int status = record_to(job, fd);

	if (!is_piped && close(fd) != 0 && status == EXIT_SUCCESS) {
		complain("cannot write %s: %s", job->name, strerror(errno));
		status = EXIT_FAILURE;
	}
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
		job.feed =
			live_feed_open(options, capture,
				       (struct live_feed_options){ .needs_tracing = true }, &error);

	int status = job.feed ? record_feed(&job, options) : fail_with(&error);

	if (job.feed)
		job.feed->ops->destroy(job.feed);
	results_close(&job.results, job.signal_fd, 0);
	close(job.signal_fd);
	return status;
}
