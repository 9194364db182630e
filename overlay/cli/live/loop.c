#include "loop.h"

#include "../commands.h"
#include "../save/live_recording.h"
#include "../save/saver.h"
#include "analyser.h"
#include "config_watch.h"
#include "control.h"
#include "game_end.h"
#include "results.h"
#include "waiting.h"

#include <stdlib.h>
#include <unistd.h>

/* How long a reader of --json may take nothing before we exit without it. */
#define QUIT_TIMEOUT_NS NS_PER_S
#define LIVE_TIMEOUT_NS (5 * NS_PER_S)
/* Many recordings last a second, which is too short to read their last picture. */
#define LINGER_NS (5 * NS_PER_S)

struct loop {
	const struct options *options;
	struct feed *feed;
	struct flight_recorder *recorder; /* when turned off, it keeps only names and notes */
	struct analyser analyser;
	struct screen screen;
	struct results results;
	struct saver saver;
	struct live_recording recording;
	struct control control;
	struct config_watch config;
	struct server_watch *server_watch; /* NULL if there is nothing to save when it fires */
	struct game_end game_end;
	int signal_fd, supervisor_fd;

	int64_t linger_until_ns; /* how long the last picture stays */
	bool has_feed_ended, is_quitting, is_output_full, has_failed;
};

static void put_record(void *context, const struct record *record)
{
	struct loop *loop = context;

	flight_recorder_put(loop->recorder, record);
	live_recording_put(&loop->recording, record);
	decoder_put(loop->analyser.decoder, record);
}

static void quit(struct loop *loop)
{
	loop->is_quitting = true;
	game_end_finish(&loop->game_end);
	if (!loop->has_feed_ended)
		loop->feed->ops->stop(loop->feed);
}

static void check_output(struct loop *loop)
{
	if (!loop->results.lines)
		return;

	struct async_writer_state state = async_writer_state(loop->results.lines);

	loop->is_output_full = state.is_full;
	if (state.failure && !loop->options->run_command)
		quit(loop);
}

static bool shows_work(const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->client_count; i++) {
		if (snapshot->clients[i].requests > 0 || snapshot->clients[i].blocked_ns > 0)
			return true;
	}
	return false;
}

/* The sliver at the end of a run gives wild rates, so it is shown only for want of better. */
static bool is_worth_showing(const struct loop *loop, const struct snapshot *last)
{
	const struct snapshot *shown = loop->screen.snapshot;

	return !shown || last->duration_ns >= loop->options->interval_ns * 3 / 4 ||
	       (shows_work(last) && !shows_work(shown));
}

static void take_interval(struct loop *loop)
{
	struct feed *feed = loop->feed;
	struct snapshot *interval = account_take_interval(loop->analyser.account, feed->time_ns);
	bool is_last = loop->has_feed_ended;

	if (!is_last || !loop->screen.snapshot || interval->duration_ns > 0 || interval->events > 0)
		results_put_interval(&loop->results, interval, is_last || feed->can_pause);
	check_output(loop);
	saver_put_interval(&loop->saver, interval);
	if (!is_last || is_worth_showing(loop, interval))
		screen_set_snapshot(&loop->screen, interval);
	else
		snapshot_destroy(interval);
}

static bool is_feed_resting(const struct loop *loop)
{
	return loop->has_feed_ended ||
	       (loop->is_output_full && loop->feed->can_pause && !loop->is_quitting);
}

static bool may_linger(const struct loop *loop)
{
	return !loop->is_quitting && loop->options->command == COMMAND_REPLAY &&
	       screen_is_watched(&loop->screen);
}

static bool is_scripted(const struct options *options)
{
	return options->writes_json || options->summary_path || options->screenshot_path;
}

/* A recording's last interval is often idle, and would be all that one has time to read. */
static void linger_on_totals(struct loop *loop)
{
	loop->linger_until_ns = deadline_after(LINGER_NS);
	screen_set_snapshot(&loop->screen, analyser_take_total(&loop->analyser));
	screen_tell(&loop->screen, false, "The recording is over. These figures cover all of it.");
}

static void advance_feed(struct loop *loop, struct error *failure)
{
	struct error error;
	enum feed_step step = loop->feed->ops->advance(loop->feed, &error);

	if (step == FEED_WAIT)
		return;
	if (step == FEED_FAILED) {
		*failure = error;
		loop->has_failed = true;
		loop->is_quitting = true;
	}
	loop->has_feed_ended = step != FEED_INTERVAL;
	if (step != FEED_FAILED || loop->feed->time_ns > 0)
		take_interval(loop);
	if (!loop->has_feed_ended || loop->options->duration_ns)
		return;
	loop->linger_until_ns = 0;
	if (may_linger(loop) && !is_scripted(loop->options))
		linger_on_totals(loop);
}

static void update_unwatched(struct loop *loop)
{
	struct feed *feed = loop->feed;

	if (feed->ops->set_unwatched)
		feed->ops->set_unwatched(feed, loop->screen.is_hidden && !loop->results.lines &&
						       !feed->is_recorded);
}

static void act(struct loop *loop, uint32_t actions)
{
	if (actions & 1U << ACTION_TOGGLE) {
		screen_toggle(&loop->screen);
		update_unwatched(loop);
	}
	if (actions & 1U << ACTION_LAYOUT)
		screen_next_layout(&loop->screen);
	if (actions & 1U << ACTION_BREAKDOWN)
		screen_toggle_breakdown(&loop->screen);
	if (actions & 1U << ACTION_SCREENSHOT)
		saver_request(&loop->saver, -1);
	if (actions & 1U << ACTION_RECORD)
		live_recording_toggle(&loop->recording, -1);
	if (actions & 1U << ACTION_QUIT)
		quit(loop);
}

static void obey_control(struct loop *loop)
{
	int answer_fd;
	uint32_t actions = control_take(loop->control.fd, &answer_fd);

	if (actions == 1U << ACTION_SCREENSHOT) {
		saver_request(&loop->saver, answer_fd);
		return;
	}
	if (actions == 1U << ACTION_RECORD) {
		live_recording_toggle(&loop->recording, answer_fd);
		return;
	}
	act(loop, actions);
	if (answer_fd >= 0)
		close(answer_fd);
}

static void lose_display_server(struct loop *loop)
{
	saver_save_crash(&loop->saver);
	server_watch_close(loop->server_watch);
	loop->server_watch = NULL;
}

static void obey_signals(struct loop *loop)
{
	uint32_t requests = signals_take(loop->signal_fd);

	if (requests & SIGNAL_REDRAW)
		loop->screen.needs_drawing = true;
	if (requests & SIGNAL_SCREENSHOT)
		saver_request(&loop->saver, -1);
	if (requests & SIGNAL_QUIT)
		quit(loop);
}

/* Returns whether the user did something. */
static bool update_screen(struct loop *loop)
{
	struct error error;
	uint32_t actions;
	bool has_window = screen_has_window(&loop->screen);

	if (screen_update(&loop->screen, &actions, &error)) {
		act(loop, actions);
		return actions != 0;
	}
	complain("%s", error.text);
	if (has_window)
		lose_display_server(loop);
	/* A game can outlive its panel, and its summary should cover all of it. */
	if (!loop->options->run_command)
		quit(loop);
	return true;
}

static bool is_over(const struct loop *loop)
{
	return loop->has_feed_ended &&
	       (!may_linger(loop) || monotonic_ns() >= loop->linger_until_ns);
}

static void wait_and_answer(struct loop *loop, bool may_sleep)
{
	enum { FEED, WINDOWS, DISPLAY, SERVER, SIGNALS, CONTROL, SAVER, OUTPUT, SUPERVISOR, COUNT };
	bool is_resting = is_feed_resting(loop);
	struct pollfd fds[COUNT] = {
		[FEED] = readable(is_resting ? -1 : loop->feed->fd),
		[WINDOWS] = readable(is_resting ? -1 : loop->feed->windows_fd),
		[DISPLAY] = readable(screen_fd(&loop->screen)),
		[SERVER] = { .fd = server_watch_fd(loop->server_watch), .events = POLLRDHUP },
		[SIGNALS] = readable(loop->signal_fd),
		[CONTROL] = readable(loop->control.fd),
		[SAVER] = readable(loop->saver.fd),
		[OUTPUT] =
			readable(loop->results.lines ? async_writer_fd(loop->results.lines) : -1),
		[SUPERVISOR] = readable(loop->game_end.fd),
	};
	int64_t wake_ns = min_i64(screen_wake_ns(&loop->screen),
				  is_resting ? loop->linger_until_ns : loop->feed->wake_ns);

	wake_ns = min_i64(wake_ns,
			  min_i64(loop->game_end.wake_ns, config_watch_wake_ns(&loop->config)));
	wait_until(fds, COUNT, may_sleep ? wake_ns : 0);
	if (fds[SERVER].revents)
		lose_display_server(loop);
	if (fds[SIGNALS].revents)
		obey_signals(loop);
	if (fds[CONTROL].revents)
		obey_control(loop);
	if (fds[SAVER].revents)
		saver_collect(&loop->saver);
	if (fds[OUTPUT].revents)
		check_output(loop);
	if (fds[SUPERVISOR].revents && game_end_hear(&loop->game_end))
		quit(loop);
	if (is_resting && monotonic_ns() >= loop->linger_until_ns)
		quit(loop);
}

static void run(struct loop *loop, struct error *failure)
{
	update_unwatched(loop);
	for (;;) {
		if (!is_feed_resting(loop))
			advance_feed(loop, failure);
		/* So that a terminal's scrollback gets the last picture, however soon it came. */
		if (loop->has_feed_ended)
			loop->screen.next_draw_ns = 0;
		if (game_end_update(&loop->game_end, loop->feed, loop->analyser.account))
			quit(loop);
		if (config_watch_update(&loop->config))
			update_unwatched(loop);
		saver_update(&loop->saver);
		if (live_recording_update(&loop->recording))
			update_unwatched(loop);

		bool has_acted = update_screen(loop);

		if (is_over(loop))
			return;
		wait_and_answer(loop, !has_acted);
	}
}

static void write_results(struct loop *loop)
{
	/* The input failed before its first record. */
	if (!loop->screen.snapshot)
		return;

	struct snapshot *total = analyser_take_total(&loop->analyser);

	loop->has_failed |= !results_write_summary(&loop->results, total);
	loop->has_failed |= !results_write_screenshot(&loop->results, &loop->screen);
	if (loop->options->run_command)
		output_summary(stderr, total);
	snapshot_destroy(total);
}

static void measure(struct loop *loop, struct error *failure)
{
	const struct options *options = loop->options;
	/* What `record` measures is in its recording already. */
	bool has_flight_window =
		options->flight_ns && options->flight_bytes && options->command != COMMAND_RECORD;
	struct error error;

	if (!control_open(&loop->control, &error))
		complain("%s", error.text);
	loop->recorder = flight_recorder_create(options->flight_ns, options->flight_bytes);
	analyser_init(&loop->analyser, options, true);
	saver_init(&loop->saver, options, loop->feed, &loop->screen,
		   has_flight_window ? loop->recorder : NULL);
	if (saver_can_save_crash(&loop->saver))
		loop->server_watch = server_watch_open();
	loop->feed->sink = (struct record_sink){ put_record, loop };
	if (live_recording_init(&loop->recording, options, loop->feed, &loop->screen,
				loop->recorder) ||
	    options->command != COMMAND_RECORD) {
		game_end_init(&loop->game_end, loop->supervisor_fd);
		run(loop, failure);
		game_end_finish(&loop->game_end);
	}
	live_recording_finish(&loop->recording);
	loop->has_failed |= loop->recording.has_failed;
	control_close(&loop->control);
	server_watch_close(loop->server_watch);
	saver_finish(&loop->saver);
	screen_close_display(&loop->screen);
	write_results(loop);
	analyser_finish(&loop->analyser);
	flight_recorder_destroy(loop->recorder);
}

static int64_t output_timeout_ns(const struct loop *loop)
{
	if (loop->is_quitting)
		return QUIT_TIMEOUT_NS;
	return loop->feed->can_pause ? 0 : LIVE_TIMEOUT_NS;
}

int loop_run(struct options *options, struct feed *feed, int signal_fd, int supervisor_fd)
{
	struct loop loop = {
		.options = options,
		.feed = feed,
		.signal_fd = signal_fd,
		.supervisor_fd = supervisor_fd,
		.linger_until_ns = deadline_after(options->duration_ns),
	};
	struct error error = { "" }, failure = { "" };

	config_watch_init(&loop.config, options, &loop.screen);
	if (results_open(&loop.results, options, &error) &&
	    screen_open(&loop.screen, options, &error))
		measure(&loop, &failure);
	else
		failure = error;
	screen_finish(&loop.screen);
	if (failure.text[0])
		complain("%s", failure.text);

	bool is_written = results_close(&loop.results, signal_fd, output_timeout_ns(&loop));

	feed->ops->destroy(feed);
	config_watch_finish(&loop.config);
	return is_written && !loop.has_failed && !failure.text[0] ? EXIT_SUCCESS : EXIT_FAILURE;
}
