#include "analyser.h"

static void put_event(void *context, const struct event *event)
{
	account_put(context, event);
}

void analyser_init(struct analyser *analyser, const struct options *options, bool keeps_intervals)
{
	analyser->account = account_create(&(struct account_options){
		.grouping = options->grouping,
		.stall_ns = options->stall_ns,
		.keeps_intervals = keeps_intervals,
		.headline_pid = options->pid,
	});
	analyser->decoder = decoder_create((struct event_sink){ put_event, analyser->account });
}

struct snapshot *analyser_take_total(struct analyser *analyser)
{
	account_flush(analyser->account);
	return account_take_total(analyser->account);
}

void analyser_finish(struct analyser *analyser)
{
	account_destroy(analyser->account);
	decoder_destroy(analyser->decoder);
}
