#include "recording_file.h"

#include "common/own_events.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NUMBER_LIMIT = 9999 };

static int create(const char *path, bool may_exist)
{
	return open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (may_exist ? O_TRUNC : O_EXCL),
		    DEFFILEMODE);
}

/* Where the ending begins: ".perf.data" counts as one. */
static int length_of_stem(const char *path)
{
	const char *name = basename(path), *ending = strstr(name, ".perf.data");

	if (!ending)
		ending = strrchr(name, '.');
	return (int)(ending && ending > name ? (size_t)(ending - path) : strlen(path));
}

static bool open_path(struct recording_file *file, const char *path, enum when_taken when_taken,
		      struct error *error)
{
	char numbered[PATH_MAX + 16];
	const char *tried = path;
	int stem = length_of_stem(path);
	struct stat status;
	/* A pipe or a device holds no recording to lose. */
	bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);

	file->fd = create(path, when_taken == WHEN_TAKEN_REPLACE || is_special);
	for (int number = 2; file->fd < 0 && errno == EEXIST && when_taken == WHEN_TAKEN_NUMBER &&
			     number <= NUMBER_LIMIT;
	     number++) {
		snprintf(numbered, sizeof(numbered), "%.*s-%d%s", stem, path, number, path + stem);
		tried = numbered;
		file->fd = create(tried, false);
	}
	if (file->fd < 0 && errno == EEXIST)
		return error_set(error, "%s exists already: choose another name, or add --force",
				 path);
	if (file->fd < 0)
		return error_set(error, "cannot write %s: %s", tried, strerror(errno));
	file->name = duplicate_text(tried);
	return true;
}

static void add_to_batch(void *context, const void *bytes, size_t size)
{
	struct recording_file *file = context;

	file->batch = grow_array(file->batch, &file->batch_capacity, file->batch_size + size, 1);
	memcpy(file->batch + file->batch_size, bytes, size);
	file->batch_size += size;
}

/* Returns 0 or an errno. */
static int release(struct recording_file *file)
{
	return file->fd == STDOUT_FILENO || close(file->fd) == 0 ? 0 : errno;
}

bool recording_file_open(struct recording_file *file, const char *path, enum when_taken when_taken,
			 struct error *error)
{
	*file = (struct recording_file){ .fd = STDOUT_FILENO };
	if (strcmp(path, "-") == 0)
		file->name = duplicate_text("standard output");
	else if (!open_path(file, path, when_taken, error))
		return false;
	file->output = async_writer_open(file->fd, false, error);
	if (!file->output) {
		release(file);
		free(file->name);
		file->name = NULL;
		return false;
	}
	file->writer = recording_writer_create((struct byte_sink){ add_to_batch, file });
	file->to_writer = recording_writer_sink(file->writer);
	return true;
}

static void count_sample(struct recording_file *file, const struct record_format *format)
{
	/* Waits that BPF caught travel as events of our own. */
	if (strcmp(format->system, OWN_EVENT_SYSTEM) != 0 ||
	    strncmp(format->name, "wait_", strlen("wait_")) == 0)
		file->events++;
	else if (strcmp(format->name, "frame") == 0)
		file->frames++;
}

void recording_file_put(void *context, const struct record *record)
{
	struct recording_file *file = context;

	if (!file->start_ns)
		file->start_ns = record->time_ns;
	file->end_ns = max_i64(file->end_ns, record->time_ns);
	if (record->kind == RECORD_SAMPLE)
		count_sample(file, record->format);
	if (record->kind == RECORD_LOST) {
		file->lost_events += record->lost;
		file->has_uncounted_loss |= record->lost == 0;
	}
	file->to_writer.put(file->to_writer.context, record);
}

void recording_file_flush(struct recording_file *file)
{
	if (!file->batch_size)
		return;
	file->bytes += (int64_t)file->batch_size;
	async_writer_send(file->output, file->batch, file->batch_size);
	file->batch = NULL;
	file->batch_size = file->batch_capacity = 0;
}

struct error recording_file_describe(const struct recording_file *file)
{
	struct error line;

	error_set(&line, "%s, %s frames, %s GPU events, %s%s lost, %s",
		  format_duration(file->end_ns - file->start_ns).text,
		  format_count(file->frames).text, format_count(file->events).text,
		  file->has_uncounted_loss ? "more than " : "",
		  format_count(file->lost_events).text, format_bytes(file->bytes).text);
	return line;
}

int recording_file_close(struct recording_file *file, int signal_fd, int64_t timeout_ns,
			 struct error *outcome)
{
	recording_writer_close(file->writer);
	recording_file_flush(file);

	int failure = async_writer_close(file->output, signal_fd, timeout_ns);
	/* After a timeout, the writing thread still has the descriptor. */
	int close_failure = failure == ETIMEDOUT ? 0 : release(file);

	if (!failure)
		failure = close_failure;
	if (failure)
		error_set(outcome, "cannot write %s: %s; what was written can still be read",
			  file->name,
			  failure == ETIMEDOUT ? "it takes no more" : strerror(failure));
	else
		error_set(outcome, "recorded %s to %s", recording_file_describe(file).text,
			  file->name);
	free(file->name);
	*file = (struct recording_file){ 0 };
	return failure;
}
