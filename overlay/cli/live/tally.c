#include "tally.h"

static void put_event(void *context, const struct event *event)
{
	account_put(context, event);
}

void tally_init(struct tally *tally, const struct options *options, bool keeps_intervals)
{
	tally->account = account_create(&(struct account_options){
		.grouping = options->grouping,
		.stall_ns = options->stall_ns,
		.keeps_intervals = keeps_intervals,
		.headline_pid = options->pid,
	});
	tally->decoder = decoder_create((struct event_sink){ put_event, tally->account });
}

struct snapshot *tally_take_total(struct tally *tally)
{
	account_flush(tally->account);
	return account_take_total(tally->account);
}

void tally_finish(struct tally *tally)
{
	account_destroy(tally->account);
	decoder_destroy(tally->decoder);
}
