#include "totals.h"

#include "common/text.h"
#include "read_ahead.h"

#include <stdio.h>
#include <string.h>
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

struct snapshot *totals_of_selection(const char *path, const struct options *options,
				     struct account_observer observer, struct error *error)
{
	struct snapshot *total = totals_of_recording(path,
						     &(struct account_options){
							     .grouping = options->grouping,
							     .stall_ns = options->stall_ns,
							     .only_pid = options->pid,
							     .from_ns = options->from_ns,
							     .to_ns = options->to_ns,
							     .observer = observer,
						     },
						     error);

	if (total && options->from_ns > 0 && total->duration_ns == 0) {
		error_set(error, "--from is past the end of the recording: it counts seconds from "
				 "the first event");
		snapshot_destroy(total);
		return NULL;
	}
	if (total && options->pid && total->client_count == 0)
		complain("no GPU client has the pid %d here", options->pid);
	return total;
}

void totals_warn(const struct snapshot *total)
{
	for (size_t i = 0; i < total->note_count; i++) {
		if (total->notes[i].is_warning)
			complain("%s", total->notes[i].text);
	}
}

const char *title_of(const char *path)
{
	return strcmp(path, "-") == 0 ? "standard input" : basename(path);
}
