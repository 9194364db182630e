#include "totals.h"

#include "common/text.h"
#include "read_ahead.h"

#include <stdio.h>
#include <unistd.h>

#define PROGRESS_PERIOD_NS (200 * NS_PER_MS)

struct progress {
	bool is_wanted, is_shown;
	int64_t next_ns;
};

static void progress_step(struct progress *progress, const struct event_batch *batch)
{
	if (!progress->is_wanted || monotonic_ns() < progress->next_ns)
		return;
	progress->next_ns = monotonic_ns() + PROGRESS_PERIOD_NS;
	progress->is_shown = true;
	fprintf(stderr, "\r\033[KReading: %s records", format_count(batch->records_read).text);
	if (batch->bytes_total > 0)
		fprintf(stderr, ", %s of %s",
			format_share(batch->bytes_read, batch->bytes_total).text,
			format_bytes(batch->bytes_total).text);
}

static bool account_for_all(struct read_ahead *ahead, struct account *account, struct error *error)
{
	struct progress progress = { .is_wanted = isatty(STDERR_FILENO),
				     .next_ns = monotonic_ns() + PROGRESS_PERIOD_NS };
	const struct event_batch *batch;

	do {
		batch = read_ahead_next(ahead, error);
		for (size_t i = 0; i < batch->count; i++)
			account_put(account, &batch->events[i]);
		progress_step(&progress, batch);
	} while (batch->step == SOURCE_RECORD);
	if (progress.is_shown)
		fputs("\r\033[K", stderr);
	return batch->step == SOURCE_END;
}

struct snapshot *totals_of_recording(const char *path, const struct account_options *options,
				     struct error *error)
{
	struct source *source = source_open_recording(path, true, error);

	if (!source)
		return NULL;

	struct account *account = account_create(options);
	struct read_ahead *ahead = read_ahead_create(source);
	struct snapshot *total = NULL;

	if (account_for_all(ahead, account, error)) {
		account_flush(account);
		total = account_take_total(account);
	}
	account_destroy(account);
	read_ahead_destroy(ahead);
	return total;
}

bool totals_check_selection(const struct account_options *options, const struct snapshot *total,
			    struct error *error)
{
	if (options->from_ns > 0 && total->duration_ns == 0)
		return error_set(error, "--from is past the end of the recording: it counts "
					"seconds from the first event");
	if (options->only_pid && total->client_count == 0)
		complain("no GPU client has the pid %d here", options->only_pid);
	return true;
}
