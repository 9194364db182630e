#include "saver.h"

#include "../commands.h"
#include "../live/control.h"
#include "common/text.h"
#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The game comes first. */
enum { CHILD_NICENESS = 19 };

/* A shorter wait or freeze is left to end, so that the save holds all of it. */
#define HANG_NS NS_PER_S

void saver_init(struct saver *saver, const struct options *options, struct feed *feed,
		struct screen *screen, struct flight_recorder *recorder)
{
	char folder[PATH_MAX];
	struct error error;

	*saver = (struct saver){
		.options = options, .feed = feed, .screen = screen, .recorder = recorder, .fd = -1
	};
	/* Better said now than after the stutter. */
	if ((options->output_dir || options->capture_stalls_ns) &&
	    !folder_prepare(folder, options->output_dir, &error))
		complain("screenshots will fail: %s", error.text);
}

static struct save *request(struct saver *saver)
{
	struct feed *feed = saver->feed;

	saver->requested.exists = true;
	/* The stutter may still be in the kernel's rings. */
	if (feed->ops->catch_up)
		feed->ops->catch_up(feed);
	return &saver->requested;
}

void saver_request(struct saver *saver, int answer_fd)
{
	struct save *save = request(saver);

	save->is_asked_for = true;
	if (answer_fd < 0)
		return;
	save->answer_fds = grow_array(save->answer_fds, &save->answer_capacity,
				      save->answer_count + 1, sizeof(int));
	save->answer_fds[save->answer_count++] = answer_fd;
}

bool saver_can_save_crash(const struct saver *saver)
{
	return saver->recorder && saver->feed->is_saveable && !saver->has_saved_crash;
}

void saver_save_crash(struct saver *saver)
{
	if (!saver_can_save_crash(saver))
		return;
	saver->has_saved_crash = true;
	error_set(&request(saver)->bundle.reason, "when the X server or the compositor went away");
}

/* With a game chosen only its delays matter, and those of kernel threads never do. */
static bool is_wanted(const struct client_label *label, const struct snapshot *interval)
{
	for (size_t i = 0; i < interval->client_count; i++) {
		const struct client_figures *client = &interval->clients[i];

		if (client->label.id == label->id)
			return interval->has_chosen ? client->is_chosen : !client->is_kernel_thread;
	}
	return !interval->has_chosen;
}

/* A hitch or a GPU wait, ended or not. */
struct delay {
	const char *wording; /* NULL for none */
	const struct client_label *client;
	int64_t start_ns, duration_ns;
	bool is_open;
};

/* One that goes on comes before any that has ended, and otherwise the first that is offered. */
static void offer(const struct saver *saver, const struct snapshot *interval, struct delay delay,
		  struct delay *best)
{
	int64_t least_ns = max_i64(saver->options->capture_stalls_ns, delay.is_open ? HANG_NS : 0);
	bool is_saved = delay.is_open && delay.start_ns <= saver->hangs_saved_until_ns;

	if ((!best->wording || delay.is_open > best->is_open) && delay.duration_ns >= least_ns &&
	    !is_saved && is_wanted(delay.client, interval))
		*best = delay;
}

static struct delay delay_of_wait(const struct stall *wait, bool is_open)
{
	return (struct delay){ is_open ? "during a wait" : "after a stall", &wait->client,
			       wait->start_ns, wait->duration_ns, is_open };
}

static struct delay find_delay(const struct saver *saver, const struct snapshot *interval)
{
	struct delay best = { 0 };

	for (size_t i = 0; i < interval->hitch_count; i++) {
		const struct hitch *hitch = &interval->hitches[i];

		offer(saver, interval,
		      (struct delay){ hitch->is_open ? "during a freeze" : "after a hitch",
				      &hitch->client, hitch->start_ns, hitch->duration_ns,
				      hitch->is_open },
		      &best);
	}
	for (size_t i = 0; i < interval->ongoing_wait_count; i++)
		offer(saver, interval, delay_of_wait(&interval->ongoing_waits[i].so_far, true),
		      &best);
	for (size_t i = 0; i < interval->stall_count; i++)
		offer(saver, interval, delay_of_wait(&interval->stalls[i], false), &best);
	return best;
}

static void capture_stalls(struct saver *saver, const struct snapshot *interval, int64_t end_ns)
{
	const struct options *options = saver->options;

	if (!options->capture_stalls_ns || saver->stalls_saved >= options->capture_limit ||
	    end_ns < saver->next_stall_ns || saver->requested.exists)
		return;

	struct delay delay = find_delay(saver, interval);

	if (!delay.wording)
		return;
	if (delay.is_open)
		saver->hangs_saved_until_ns = end_ns;
	saver->stalls_saved++;
	saver->next_stall_ns = add_saturating(end_ns, options->capture_gap_ns);
	error_set(&request(saver)->bundle.reason, "%s of %s in %s, as --capture-stalls is %s",
		  delay.wording, format_duration(delay.duration_ns).text, delay.client->name,
		  format_duration(options->capture_stalls_ns).text);
}

static void keep_ongoing_waits(struct flight_recorder *recorder, const struct snapshot *interval,
			       int64_t end_ns)
{
	for (size_t i = 0; i < interval->ongoing_wait_count; i++) {
		const struct ongoing_wait *wait = &interval->ongoing_waits[i];

		flight_recorder_keep_wait(
			recorder, &(struct event){ .kind = EVENT_ONGOING_WAIT,
						   .time_ns = end_ns,
						   .pid = wait->pid,
						   .tid = wait->so_far.tid,
						   .ongoing_wait = { wait->so_far.start_ns,
								     wait->key, wait->layer } });
	}
}

void saver_put_interval(struct saver *saver, const struct snapshot *interval)
{
	int64_t end_ns = interval->start_ns + interval->duration_ns;

	if (saver->recorder)
		keep_ongoing_waits(saver->recorder, interval, end_ns);
	capture_stalls(saver, interval, end_ns);
}

static void conclude(struct saver *saver, struct save *save, const struct control_outcome *outcome)
{
	screen_tell(saver->screen, !outcome->is_done, outcome->message.text);
	for (size_t i = 0; i < save->answer_count; i++)
		control_answer(save->answer_fds[i], outcome);
	free(save->answer_fds);
	*save = (struct save){ 0 };
}

static void fail(struct saver *saver, struct save *save, const char *cause)
{
	struct control_outcome outcome = { 0 };

	error_set(&outcome.message, "Not saved: %s", cause);
	conclude(saver, save, &outcome);
}

static struct save take(struct save *save)
{
	struct save taken = *save;

	*save = (struct save){ 0 };
	return taken;
}

/* Unless the user has named the game, the headline could be any program, a browser too. */
static int32_t pid_to_photograph(const struct saver *saver)
{
	const struct snapshot *shown = saver->screen->snapshot;

	if (!shown->has_chosen || !saver->feed->is_saveable || shown->is_demo)
		return 0;
	return shown->headline ? shown->headline->label.pid : 0;
}

static void take_picture(struct saver *saver)
{
	struct save *save = &saver->pictured;
	struct bundle *bundle = &save->bundle;
	struct error error;

	*save = take(&saver->requested);
	bundle->options = saver->options;
	bundle->recorder = saver->recorder;
	bundle->includes_events = saver->feed->is_saveable;
	if (save->is_asked_for) {
		bundle->picture = screen_picture(saver->screen, &bundle->is_panel_only, &error);
	} else {
		bundle->picture = screen_picture_of_panel(saver->screen, &error);
		bundle->is_panel_only = true;
		bundle->game_pid = pid_to_photograph(saver);
	}
	if (!bundle->picture)
		fail(saver, save, error.text);
}

static _Noreturn void save_as_child(struct bundle *bundle, int fd)
{
	struct control_outcome outcome = { 0 };
	sigset_t all;

	/* A signal to the process group is meant for the overlay, and would leave a draft behind.
	 */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setpriority(PRIO_PROCESS, 0, CHILD_NICENESS);
	outcome.is_done = bundle_save(bundle, &outcome.message);
	_exit(write(fd, &outcome, sizeof(outcome)) != sizeof(outcome));
}

static void start_child(struct saver *saver)
{
	struct save *save = &saver->running;
	cairo_surface_t *picture = saver->pictured.bundle.picture;
	int ends[2];

	*save = take(&saver->pictured);
	save->bundle.time_ns = saver->feed->time_ns;
	if (pipe2(ends, O_CLOEXEC) != 0) {
		fail(saver, save, strerror(errno));
	} else {
		saver->child = fork();
		if (saver->child == 0)
			save_as_child(&save->bundle, ends[1]);
		if (saver->child > 0) {
			saver->fd = ends[0];
		} else {
			fail(saver, save, strerror(errno));
			close(ends[0]);
		}
		close(ends[1]);
	}
	cairo_surface_destroy(picture);
	/* malloc would keep room for the next picture of the screen, which is 33 MB at 4K. */
	malloc_trim(0);
}

void saver_update(struct saver *saver)
{
	if (saver->requested.exists && !saver->pictured.exists && !saver->feed->is_catching_up &&
	    saver->screen->snapshot)
		take_picture(saver);
	if (saver->pictured.exists && !saver->running.exists)
		start_child(saver);
}

void saver_collect(struct saver *saver)
{
	struct control_outcome outcome;

	if (read(saver->fd, &outcome, sizeof(outcome)) == sizeof(outcome))
		conclude(saver, &saver->running, &outcome);
	else
		fail(saver, &saver->running, "the process that was saving it was killed");
	close(saver->fd);
	saver->fd = -1;
	waitpid(saver->child, NULL, 0);
}

void saver_finish(struct saver *saver)
{
	for (;;) {
		if (saver->running.exists)
			saver_collect(saver);
		else if (saver->pictured.exists)
			start_child(saver);
		else if (saver->requested.exists && saver->screen->snapshot)
			take_picture(saver);
		else if (saver->requested.exists)
			fail(saver, &saver->requested, "nothing was measured");
		else
			return;
	}
}
