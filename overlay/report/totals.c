#include "totals.h"

#include "decode.h"
#include "order.h"
#include "source.h"
#include "text.h"

#include <stdio.h>
#include <unistd.h>

enum { RECORDS_BETWEEN_CLOCK_READS = 4096 };

#define PROGRESS_PERIOD_NS (200 * NS_PER_MS)

struct progress {
	bool is_wanted, is_shown;
	int64_t records, next_ns;
};

static void progress_step(struct progress *progress, const struct source *source)
{
	if (!progress->is_wanted || ++progress->records % RECORDS_BETWEEN_CLOCK_READS != 0 ||
	    monotonic_ns() < progress->next_ns)
		return;
	progress->next_ns = monotonic_ns() + PROGRESS_PERIOD_NS;
	progress->is_shown = true;
	fprintf(stderr, "\r\033[KReading: %s records", format_count(progress->records).text);
	if (source->bytes_total > 0)
		fprintf(stderr, ", %s of %s",
			format_share(source->bytes_read, source->bytes_total).text,
			format_bytes(source->bytes_total).text);
}

static void decode_released(struct order *order, struct decoder *decoder)
{
	struct record record;

	while (order_pop(order, &record))
		decoder_put(decoder, &record);
}

static bool decode_all(struct source *source, struct decoder *decoder, struct error *error)
{
	struct progress progress = { .is_wanted = isatty(STDERR_FILENO),
				     .next_ns = monotonic_ns() + PROGRESS_PERIOD_NS };
	struct order *order = order_create();
	struct record record;
	enum source_step step;

	while ((step = source_next(source, &record, error)) == SOURCE_RECORD) {
		order_push(order, &record);
		decode_released(order, decoder);
		progress_step(&progress, source);
	}
	if (step == SOURCE_END) {
		order_flush(order);
		decode_released(order, decoder);
	}
	order_destroy(order);
	if (progress.is_shown)
		fputs("\r\033[K", stderr);
	return step == SOURCE_END;
}

static void put_event(void *account, const struct event *event)
{
	account_put(account, event);
}

struct snapshot *totals_of_recording(const char *path, const struct account_options *options,
				     struct error *error)
{
	struct source *source = source_open_recording(path, true, error);

	if (!source)
		return NULL;

	struct account *account = account_create(options);
	struct decoder *decoder = decoder_create((struct event_sink){ put_event, account });
	struct snapshot *total = NULL;

	if (decode_all(source, decoder, error)) {
		account_flush(account);
		total = account_take_total(account);
	}
	account_destroy(account);
	decoder_destroy(decoder);
	source_destroy(source);
	return total;
}
