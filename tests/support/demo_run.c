#include "demo_run.h"

static void put_event(void *context, const struct event *event)
{
	account_put(context, event);
}

struct demo_run demo_run_start(struct account_observer observer)
{
	struct account *account = account_create(&(struct account_options){
		.stall_ns = 8 * NS_PER_MS, .keeps_intervals = true, .observer = observer });

	return (struct demo_run){ source_open_demo(),
				  decoder_create((struct event_sink){ put_event, account }),
				  account, 0 };
}

void demo_run_finish(struct demo_run *run)
{
	account_destroy(run->account);
	decoder_destroy(run->decoder);
	source_destroy(run->source);
}

struct snapshot *demo_run_interval(struct demo_run *run, int64_t duration_ns)
{
	struct record record;
	struct error error;

	while (source_next(run->source, &record, &error) == SOURCE_RECORD) {
		if (run->now_ns == 0)
			run->now_ns = record.time_ns;
		if (record.kind != RECORD_HORIZON)
			decoder_put(run->decoder, &record);
		else if (record.time_ns >= run->now_ns + duration_ns)
			break;
	}
	run->now_ns += duration_ns;
	return account_take_interval(run->account, run->now_ns);
}

struct snapshot *demo_snapshot_at(int64_t ms)
{
	struct demo_run run = demo_run_start((struct account_observer){ 0 });

	snapshot_destroy(demo_run_interval(&run, (ms - 500) * NS_PER_MS));

	struct snapshot *snapshot = demo_run_interval(&run, 500 * NS_PER_MS);

	demo_run_finish(&run);
	return snapshot;
}
