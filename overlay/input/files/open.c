/* Opens a recording: tells its format from its first bytes, and hands it to that reader. */
#include "readers.h"

#include "common/perf_data.h"
#include "cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { HEAD_SIZE = 16 };

struct reader {
	struct source *(*open)(struct input input, struct error *error);
	bool needs_file;
	const char *encoding; /* of text that is not UTF-8 */
};

/* A source whose format is not known yet, or that is still being copied to a file. */
struct recording {
	struct source base;
	struct input input;
	struct reader reader;
	int copy_fd;
	struct source *opened;
};

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static const struct {
	const char *signature;
	size_t size;
	const char *advice;
} refusals[] = {
	{ SIGNATURE("2ELIFREP"), "it is perf.data from a machine of the other byte order. Try "
				 "`perf script --ns -F +pid -i FILE | gpu-overlay report -`" },
	{ SIGNATURE("PK\3\4"), "it is a zip archive. Unpack it first with `unzip`" },
	{ SIGNATURE("\x1f\x8b"), "it is compressed. Unpack it first with `gunzip`" },
	{ SIGNATURE("\3757zXZ"), "it is compressed. Unpack it first with `unxz`" },
	{ SIGNATURE("\x28\xb5\x2f\xfd"), "it is compressed. Unpack it first with `unzstd`" },
	{ SIGNATURE("BZh9"), "it is compressed. Unpack it first with `bunzip2`" },
};

static bool starts_with(const struct buffer *head, const char *signature, size_t size)
{
	return buffer_size(head) >= size && memcmp(buffer_data(head), signature, size) == 0;
}

static struct source *open_text(struct input input, struct error *error)
{
	return mangohud_is_log(&input.buffer) ? mangohud_source_open(input)
					      : text_source_open(input, error);
}

/* Why the file cannot be read, or NULL. */
static const char *choose_reader(const struct buffer *head, struct reader *reader)
{
	if (!buffer_size(head))
		return "it is empty";
	for (size_t i = 0; i < ARRAY_LENGTH(refusals); i++) {
		if (starts_with(head, refusals[i].signature, refusals[i].size))
			return refusals[i].advice;
	}
	if (starts_with(head, SIGNATURE(PERF_DATA_MAGIC))) {
		bool is_pipe_form = buffer_size(head) < HEAD_SIZE ||
				    load_u64(buffer_data(head) + strlen(PERF_DATA_MAGIC)) ==
					    PERF_DATA_PIPE_HEADER_SIZE;

		*reader = is_pipe_form ? (struct reader){ .open = perf_source_open_pipe_form }
				       : (struct reader){ perf_source_open_file_form,
							  .needs_file = true };
	} else if (starts_with(head, SIGNATURE(TRACING_DATA_MAGIC))) {
		*reader = (struct reader){ trace_dat_source_open, .needs_file = true };
	} else if (starts_with(head, SIGNATURE(OA_RECORDING_MAGIC))) {
		*reader = (struct reader){ .open = oa_source_open };
	} else if (starts_with(head, SIGNATURE("\xff\xfe")) ||
		   starts_with(head, SIGNATURE("\xfe\xff"))) {
		*reader = (struct reader){ open_text, .encoding = "UTF-16" };
	} else if (memchr(buffer_data(head), '\0',
			  (size_t)min_i64((int64_t)buffer_size(head), HEAD_SIZE))) {
		return "it is not perf.data, trace.dat, trace text, an OA recording or a MangoHud "
		       "log";
	} else {
		*reader = (struct reader){ .open = open_text };
	}
	return NULL;
}

static enum source_step identify(struct recording *recording, struct error *error)
{
	struct input *input = &recording->input;
	enum source_step step = SOURCE_RECORD;

	while (step == SOURCE_RECORD && buffer_size(&input->buffer) < HEAD_SIZE)
		step = input_read(input, error);
	if (step == SOURCE_AGAIN || step == SOURCE_FAILED)
		return step;

	const char *refusal = choose_reader(&input->buffer, &recording->reader);

	if (recording->reader.open)
		return SOURCE_RECORD;
	input_fail(input, error, "%s", refusal);
	return SOURCE_FAILED;
}

static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

static int open_nameless_file(void)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/gpu-overlay-XXXXXX", temporary_folder());

	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

static bool drain_buffer(struct buffer *buffer, int fd)
{
	while (buffer_size(buffer)) {
		ssize_t size = write(fd, buffer_data(buffer), buffer_size(buffer));

		if (size < 0)
			return false;
		buffer->start += (size_t)size;
	}
	return true;
}

/* For formats that cannot be read in one pass, when they come through a pipe. */
static enum source_step copy_to_file(struct recording *recording, struct error *error)
{
	struct input *input = &recording->input;
	enum source_step step = SOURCE_RECORD;

	if (recording->copy_fd < 0)
		recording->copy_fd = open_nameless_file();
	for (; step == SOURCE_RECORD; step = input_read(input, error)) {
		if (recording->copy_fd < 0 || !drain_buffer(&input->buffer, recording->copy_fd))
			return input_fail(
				input, error,
				"this format must be copied to a file first, which failed "
				"in %s: %s. Give a file's name, or set TMPDIR",
				temporary_folder(), strerror(errno));
	}
	if (step != SOURCE_END)
		return step;

	struct input pipe = input_move(input);

	lseek(recording->copy_fd, 0, SEEK_SET);
	input_init(input, recording->copy_fd, pipe.name, pipe.may_block);
	recording->copy_fd = -1;
	input_finish(&pipe);
	return SOURCE_RECORD;
}

/* Gives SOURCE_RECORD once `opened` is set. */
static enum source_step try_to_open(struct recording *recording, struct error *error)
{
	enum source_step step = recording->reader.open ? SOURCE_RECORD : identify(recording, error);

	if (step == SOURCE_RECORD && recording->reader.needs_file && !recording->input.file_size)
		step = copy_to_file(recording, error);
	if (step != SOURCE_RECORD)
		return step;
	if (recording->reader.encoding &&
	    !input_convert(&recording->input, recording->reader.encoding, error))
		return SOURCE_FAILED;
	recording->opened = recording->reader.open(input_move(&recording->input), error);
	return recording->opened ? SOURCE_RECORD : SOURCE_FAILED;
}

static enum source_step next_record(struct source *source, struct record *record,
				    struct error *error)
{
	struct recording *recording = CONTAINER_OF(source, struct recording, base);
	enum source_step step = recording->opened ? SOURCE_RECORD : try_to_open(recording, error);

	if (step != SOURCE_RECORD)
		return step;
	step = source_next(recording->opened, record, error);
	source->fd = recording->opened->fd;
	source->bytes_read = recording->opened->bytes_read;
	source->bytes_total = recording->opened->bytes_total;
	return step;
}

static void destroy(struct source *source)
{
	struct recording *recording = CONTAINER_OF(source, struct recording, base);

	source_destroy(recording->opened);
	input_finish(&recording->input);
	if (recording->copy_fd >= 0)
		close(recording->copy_fd);
	free(recording);
}

struct source *source_open_recording(const char *path, bool may_block, struct error *error)
{
	static const struct source_ops ops = { next_record, destroy };
	bool is_standard_input = strcmp(path, "-") == 0;
	const char *name = is_standard_input ? "standard input" : path;
	int fd = is_standard_input
			 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			 : open(path, O_RDONLY | O_CLOEXEC | (may_block ? 0 : O_NONBLOCK));

	if (fd < 0) {
		error_set(error, "cannot open %.300s: %s%s", *name ? name : "\"\"", strerror(errno),
			  errno == EACCES ? ". Recordings are read as you, even under sudo: if "
					    "root made it, use `sudo chown $USER FILE`"
					  : "");
		return NULL;
	}

	struct recording *recording = allocate(1, sizeof(*recording));

	recording->base = (struct source){ .ops = &ops, .fd = fd };
	recording->copy_fd = -1;
	input_init(&recording->input, fd, name, may_block);
	if (try_to_open(recording, error) == SOURCE_AGAIN)
		return &recording->base;

	struct source *opened = recording->opened;

	recording->opened = NULL;
	destroy(&recording->base);
	return opened;
}
