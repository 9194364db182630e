/*
 * capture, sensors and frames -> order -> paths -> names -> the sink.
 *
 * The capture process keeps the time: each of its horizons releases the records before it, and
 * the one nearest to an interval's end ends that interval. So a refresh wakes each process once.
 * Without capture, a timer of our own stands in for the horizons.
 */
#include "feed.h"

#include "../commands.h"
#include "common/own_events.h"
#include "input/frames.h"
#include "input/outputs.h"
#include "input/paths.h"
#include "input/sensors.h"
#include "input/setup.h"
#include "stream/names.h"
#include "stream/order.h"
#include "view/render.h"
#include "waiting.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#define UNWATCHED_INTERVAL_NS (2 * NS_PER_S)
#define CATCH_UP_TICK_NS (20 * NS_PER_MS)
/* How far our own horizons trail the clock, so that frames are there before their time is up. */
#define OWN_HORIZON_LAG_NS (2 * NS_PER_MS)
/* A horizon older than this comes from a backlog, and is no time for a reading taken now. */
#define FRESH_HORIZON_NS (50 * NS_PER_MS)
#define STOP_TIMEOUT_NS (10 * NS_PER_S)

struct live_feed {
	struct feed feed;
	const struct options *options;
	struct capture *capture;
	struct source *source; /* NULL while nothing is traced */
	struct sensors *sensors;
	struct frames *frames;
	struct outputs *outputs;
	struct setup *setup;
	struct order *order;
	struct record_sink to_order;
	struct names *names;
	struct paths *paths;

	int64_t start_ns, interval_ns, due_ns, sensors_read_ns, catch_up_ns;
	int64_t stop_ns; /* when to stop; once stopping, when to give up on the capture process */
	bool has_chosen, has_put_session, is_stopping;
	bool traces_scheduler, has_games;
};

static struct live_feed *live_of(struct feed *feed)
{
	return CONTAINER_OF(feed, struct live_feed, feed);
}

static void put_in_order(void *context, const struct record *record)
{
	order_push(context, record);
}

static void put_in_sink(void *context, const struct record *record)
{
	const struct record_sink *sink = &((struct live_feed *)context)->feed.sink;

	sink->put(sink->context, record);
}

static void notice_client(void *context, int32_t pid)
{
	struct live_feed *live = context;

	sensors_notice_client(live->sensors, pid);
	setup_notice_client(live->setup, pid);
}

static void look_up_game(void *context, int32_t pid)
{
	names_look_up(context, pid);
}

static void put_session(struct live_feed *live, int64_t time_ns)
{
	struct utsname system = { 0 };

	uname(&system);
	own_event_put(&live->feed.sink,
		      &(struct event){ .kind = EVENT_SESSION,
				       .time_ns = time_ns,
				       .session = { .has_chosen = live->has_chosen,
						    .version = GPU_OVERLAY_VERSION,
						    .kernel = system.release } });
	live->has_put_session = true;
}

static void put_released(struct live_feed *live)
{
	struct record record;

	while (order_pop(live->order, &record)) {
		/* Events are enabled a moment before we hear of it. */
		if (!live->has_put_session && record.time_ns > 0)
			put_session(live, min_i64(record.time_ns, live->start_ns));
		paths_put(live->paths, &record);
	}
}

/* Rates come from the readings' times, so these must be close to when they were really taken. */
static void read_sensors(struct live_feed *live, int64_t horizon_ns, int64_t shortest_period_ns)
{
	int64_t now_ns = monotonic_ns();
	int64_t time_ns = now_ns - horizon_ns < FRESH_HORIZON_NS ? horizon_ns : now_ns;

	if (time_ns - live->sensors_read_ns < shortest_period_ns)
		return;
	live->sensors_read_ns = time_ns;
	sensors_collect(live->sensors, time_ns, &live->to_order);
	outputs_collect(live->outputs, time_ns, live->has_games, &live->to_order);
}

/* A whole number of ticks make an interval. */
static int64_t tick_of(const struct live_feed *live)
{
	if (!live->traces_scheduler || !live->has_games)
		return live->interval_ns;
	return live->interval_ns /
	       max_i64((live->interval_ns + PATHS_TICK_NS - 1) / PATHS_TICK_NS, 1);
}

static void set_tick(struct live_feed *live)
{
	if (live->source && !live->is_stopping)
		capture_set_tick(live->capture,
				 live->feed.is_catching_up
					 ? min_i64(CATCH_UP_TICK_NS, live->interval_ns)
					 : tick_of(live));
}

static void put_released_with_paths(struct live_feed *live, int64_t horizon_ns)
{
	struct followed_game games[FOLLOWED_GAME_LIMIT];
	int32_t servers[DISPLAY_SERVER_LIMIT];
	size_t count = frames_list_games(live->frames, games);

	paths_set_display_servers(live->paths, servers,
				  frames_list_display_servers(live->frames, servers));
	put_released(live);
	for (size_t i = 0; i < count; i++)
		paths_check_for_freeze(live->paths, &games[i], horizon_ns);
	if (live->has_games != (count > 0)) {
		live->has_games = count > 0;
		set_tick(live);
	}
}

/* Returns whether this horizon ends an interval. */
static bool reach_horizon(struct live_feed *live, int64_t horizon_ns)
{
	/* Horizons trail the clock, and jitter. */
	int64_t slack_ns = tick_of(live) / 4;
	int64_t usual_due_ns = live->due_ns - live->interval_ns + live->options->interval_ns;
	bool has_caught_up = live->feed.is_catching_up && horizon_ns >= live->catch_up_ns;
	bool ends_interval = horizon_ns >= live->due_ns - slack_ns ||
			     (has_caught_up && horizon_ns >= usual_due_ns);

	if (horizon_ns <= live->feed.time_ns)
		return false;
	/* At every horizon, since frames carry their own times and would otherwise come late. */
	frames_collect(live->frames, horizon_ns - 1, &live->to_order);
	if (ends_interval) {
		read_sensors(live, horizon_ns - 1, slack_ns);
		live->due_ns += live->interval_ns;
		if (imaxabs(live->due_ns - horizon_ns - live->interval_ns) > slack_ns)
			live->due_ns = horizon_ns + live->interval_ns;
	}
	order_push(live->order, &(struct record){ .kind = RECORD_HORIZON, .time_ns = horizon_ns });
	put_released_with_paths(live, horizon_ns);
	/* Now, since a client that was just released may be gone by the next horizon. */
	if (live->has_put_session)
		setup_collect(live->setup, horizon_ns, &live->feed.sink);
	live->feed.time_ns = horizon_ns;
	if (has_caught_up) {
		live->feed.is_catching_up = false;
		set_tick(live);
	}
	return ends_interval;
}

static bool reach_own_horizon(struct live_feed *live, int64_t horizon_ns)
{
	own_event_put(&live->to_order,
		      &(struct event){ .kind = EVENT_TICK, .time_ns = horizon_ns });
	return reach_horizon(live, horizon_ns);
}

static void finish(struct live_feed *live)
{
	read_sensors(live, live->feed.time_ns, FRESH_HORIZON_NS);
	order_flush(live->order);
	put_released(live);
	capture_release(live->capture);
	live->feed.is_catching_up = false;
}

static enum feed_step advance_by_timer(struct live_feed *live)
{
	struct feed *feed = &live->feed;
	int64_t now_ns = monotonic_ns(), horizon_ns = now_ns - OWN_HORIZON_LAG_NS;
	bool ends_interval = false;

	if (live->is_stopping) {
		reach_own_horizon(live, now_ns);
		finish(live);
		return FEED_END;
	}
	if (horizon_ns >= live->due_ns || feed->is_catching_up)
		ends_interval = reach_own_horizon(live, horizon_ns);
	feed->wake_ns = min_i64(live->stop_ns,
				OWN_HORIZON_LAG_NS +
					(feed->is_catching_up ? live->catch_up_ns : live->due_ns));
	return ends_interval ? FEED_INTERVAL : FEED_WAIT;
}

static enum feed_step lose_capture(struct live_feed *live, struct error *error)
{
	struct error cause = *error;
	int64_t time_ns = live->feed.time_ns;

	error_set(error, "tracing stopped, so requests and waits since then are missing: %s",
		  cause.text);
	live->source = NULL;
	live->feed.fd = -1;
	frames_set_call_obstacle(live->frames, "Tracing has stopped: restart the overlay.");
	/* The loss keeps waits that were open from reading as a hung GPU. */
	order_push(live->order, &(struct record){ .kind = RECORD_LOST, .time_ns = time_ns });
	own_note_put(&live->to_order, time_ns, "capture-ended",
		     "Tracing stopped: restart to see waits again", error->text);
	complain("%s", error->text);
	return advance_by_timer(live);
}

static enum feed_step advance_by_capture(struct live_feed *live, struct error *error)
{
	struct record record;

	/* The source may hold more than its descriptor shows. */
	live->feed.wake_ns = 0;
	for (int i = 0; i < FEED_BATCH; i++) {
		switch (source_next(live->source, &record, error)) {
		case SOURCE_RECORD:
			break;
		case SOURCE_AGAIN:
			live->feed.wake_ns = live->stop_ns;
			if (!live->is_stopping || monotonic_ns() < live->stop_ns)
				return FEED_WAIT;
			error_set(error, "gpu-overlay-capture does not answer");
			return lose_capture(live, error);
		case SOURCE_END:
			if (live->is_stopping) {
				finish(live);
				return FEED_END;
			}
			error_set(error, "gpu-overlay-capture ended");
			return lose_capture(live, error);
		case SOURCE_FAILED:
			return lose_capture(live, error);
		}
		if (frames_take_record(live->frames, &record))
			continue;
		if (record.kind == RECORD_ENABLED)
			put_in_sink(live, &record);
		else if (record.kind != RECORD_HORIZON)
			order_push(live->order, &record);
		else if (reach_horizon(live, record.time_ns))
			return FEED_INTERVAL;
	}
	return FEED_WAIT;
}

static void stop(struct feed *feed)
{
	struct live_feed *live = live_of(feed);

	if (live->is_stopping)
		return;
	live->is_stopping = true;
	live->stop_ns = deadline_after(STOP_TIMEOUT_NS);
	feed->wake_ns = 0;
	if (live->source)
		capture_stop(live->capture);
}

static enum feed_step advance(struct feed *feed, struct error *error)
{
	struct live_feed *live = live_of(feed);

	if (monotonic_ns() >= live->stop_ns)
		stop(feed);
	frames_follow_windows(live->frames);

	enum feed_step step =
		live->source ? advance_by_capture(live, error) : advance_by_timer(live);

	feed->windows_fd = frames_fd(live->frames);
	return step;
}

static void tell_sensors_what_is_shown(struct live_feed *live, bool is_unwatched)
{
	const struct options *options = live->options;
	bool wants_all = live->feed.is_recorded || (options->sections & SECTION_SENSORS);
	uint32_t kinds = wants_all ? UINT32_MAX : field_list_gauges(&options->panel.fields);

	sensors_set_shown(live->sensors, is_unwatched ? 0 : kinds);
}

static void set_unwatched(struct feed *feed, bool is_unwatched)
{
	struct live_feed *live = live_of(feed);
	int64_t interval_ns =
		max_i64(live->options->interval_ns, is_unwatched ? UNWATCHED_INTERVAL_NS : 0);

	tell_sensors_what_is_shown(live, is_unwatched);
	if (interval_ns == live->interval_ns)
		return;
	live->due_ns += interval_ns - live->interval_ns;
	live->interval_ns = interval_ns;
	feed->wake_ns = 0;
	set_tick(live);
}

static void catch_up(struct feed *feed)
{
	struct live_feed *live = live_of(feed);

	/* Requests that come faster than horizons must not put it off for ever. */
	if (feed->is_catching_up)
		return;
	live->catch_up_ns = monotonic_ns();
	feed->is_catching_up = true;
	feed->wake_ns = 0;
	set_tick(live);
}

static void destroy(struct feed *feed)
{
	struct live_feed *live = live_of(feed);

	paths_destroy(live->paths);
	names_destroy(live->names);
	order_destroy(live->order);
	setup_close(live->setup);
	frames_close(live->frames);
	outputs_close(live->outputs);
	if (live->sensors)
		sensors_close(live->sensors);
	free(live);
}

static const struct feed_ops live_ops = { advance, stop, set_unwatched, catch_up, destroy };

/* Without it, frames and sensors are still measured. */
static void start_tracing(struct live_feed *live)
{
	struct capture_options options = live->options->capture;
	struct capture_obstacle obstacle;

	options.tick_ns = live->interval_ns;
	options.reads_oa = live->options->reads_oa;
	options.present_opcode = frames_present_opcode(live->frames);

	bool is_tracing = capture_start(live->capture, &options, &obstacle);

	live->start_ns = monotonic_ns();
	frames_set_call_obstacle(live->frames, capture_presents_obstacle(live->capture));
	if (is_tracing) {
		live->source = capture_source(live->capture);
		live->feed.fd = live->source->fd;
		return;
	}
	complain("%s", obstacle.text);
	own_note_put(&live->to_order, live->start_ns, "capture", obstacle.brief, obstacle.text);
}

static bool find_path(void *context, const struct path_query *query, struct path_reply *reply)
{
	return capture_find_path(context, query, reply);
}

static void open_paths(struct live_feed *live)
{
	const char *obstacle = capture_scheduler_obstacle(live->capture);
	char text[512];

	live->traces_scheduler = !obstacle;
	live->paths = paths_create(&(struct paths_options){ .procfs = live->options->procfs,
							    .stall_ns = live->options->stall_ns,
							    .find = obstacle ? NULL : find_path,
							    .context = live->capture },
				   live->names);
	if (!obstacle || !live->source)
		return;
	snprintf(text, sizeof(text),
		 "Hitches have no cause, because the scheduler cannot be traced. %s", obstacle);
	own_note_put(&live->to_order, live->start_ns, "scheduler", NULL, text);
}

static bool open_sensors(struct live_feed *live, struct error *error)
{
	const struct options *options = live->options;
	const struct sensors_options wanted = { .procfs = options->procfs,
						.sysfs = options->sysfs,
						.gpu = options->gpu,
						.reads_oa = options->reads_oa,
						.grants = capture_grants(live->capture) };

	live->sensors = sensors_open(&wanted, error);
	if (live->sensors && options->pid)
		sensors_notice_client(live->sensors, options->pid);
	return live->sensors != NULL;
}

struct feed *live_feed_open(const struct options *options, struct capture *capture,
			    int32_t game_pid, struct error *error)
{
	if (options->is_demo)
		return playback_feed_open(options, source_open_demo());

	struct live_feed *live = allocate(1, sizeof(*live));
	int32_t chosen_pid = options->pid ? options->pid : game_pid;

	*live = (struct live_feed){
		.feed = { .ops = &live_ops, .fd = -1, .windows_fd = -1, .is_saveable = true },
		.options = options,
		.capture = capture,
		.setup = setup_open(options->procfs),
		.order = order_create(),
		.interval_ns = options->interval_ns,
		.has_chosen = chosen_pid != 0,
	};
	live->to_order = (struct record_sink){ put_in_order, live->order };
	live->names = names_create(&(struct names_options){ .procfs = options->procfs,
							    .chosen_pid = chosen_pid,
							    .on_new_client = notice_client,
							    .context = live },
				   (struct record_sink){ put_in_sink, live });
	live->frames = frames_open(chosen_pid, options->procfs);
	live->outputs = outputs_open();
	frames_tell_of_games(live->frames, look_up_game, live->names);
	start_tracing(live);
	if (!open_sensors(live, error)) {
		destroy(&live->feed);
		return NULL;
	}
	open_paths(live);
	live->feed.time_ns = live->start_ns;
	live->due_ns = live->start_ns + live->interval_ns;
	live->stop_ns = deadline_after(options->duration_ns);
	live->sensors_read_ns = monotonic_ns();
	sensors_collect(live->sensors, live->sensors_read_ns, &live->to_order);
	outputs_collect(live->outputs, live->sensors_read_ns, false, &live->to_order);
	return &live->feed;
}
