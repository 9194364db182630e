#include "saver.h"

#include "../commands.h"
#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The game comes first. */
enum { CHILD_NICENESS = 19 };

/* Small enough to cross a pipe in one piece. */
struct outcome {
	bool is_saved;
	struct error message;
};

void saver_init(struct saver *saver, const struct options *options, struct feed *feed,
		struct screen *screen, struct flight_recorder *recorder)
{
	char folder[PATH_MAX];
	struct error error;

	*saver = (struct saver){
		.feed = feed,
		.screen = screen,
		.bundle = { .options = options,
			    .recorder = recorder,
			    .includes_events = feed->is_saveable },
		.fd = -1,
	};
	/* Better said now than after the stutter. */
	if ((options->output_dir || options->capture_stalls_ns) &&
	    !folder_prepare(folder, options->output_dir, &error))
		complain("screenshots will fail: %s", error.text);
}

void saver_request(struct saver *saver)
{
	struct feed *feed = saver->feed;

	saver->is_requested = true;
	/* The stutter that made the user press the key may still be in the kernel's rings. */
	if (feed->ops->catch_up)
		feed->ops->catch_up(feed);
}

/* With a game chosen only its stalls matter, and those of kernel threads never do. */
static bool is_wanted(const struct stall *stall, const struct snapshot *interval,
		      const struct options *options)
{
	if (options->pid || options->command == COMMAND_RUN)
		return interval->headline && interval->headline->label.id == stall->client.id;
	for (size_t i = 0; i < interval->client_count; i++) {
		if (interval->clients[i].label.id == stall->client.id)
			return !interval->clients[i].is_kernel_thread;
	}
	return true;
}

void saver_look_for_stalls(struct saver *saver, const struct snapshot *interval)
{
	const struct options *options = saver->bundle.options;
	int64_t end_ns = interval->start_ns + interval->duration_ns;

	if (!options->capture_stalls_ns || saver->stalls_saved >= options->capture_limit ||
	    end_ns < saver->next_stall_ns || saver->is_requested)
		return;
	for (size_t i = 0; i < interval->stall_count; i++) {
		const struct stall *stall = &interval->stalls[i];

		if (stall->duration_ns >= options->capture_stalls_ns &&
		    is_wanted(stall, interval, options)) {
			saver->stalls_saved++;
			saver->next_stall_ns = add_saturating(end_ns, options->capture_gap_ns);
			saver_request(saver);
			return;
		}
	}
}

static void tell_failure(struct saver *saver, const char *cause)
{
	struct error message;

	error_set(&message, "Not saved: %s", cause);
	screen_tell(saver->screen, true, message.text);
}

static void take_picture(struct saver *saver)
{
	struct bundle *bundle = &saver->bundle;
	struct error error;

	saver->is_requested = false;
	bundle->picture = screen_picture(saver->screen, &bundle->is_panel_only, &error);
	if (!bundle->picture)
		tell_failure(saver, error.text);
}

static _Noreturn void save_as_child(const struct bundle *bundle, int fd)
{
	struct outcome outcome = { 0 };

	setpriority(PRIO_PROCESS, 0, CHILD_NICENESS);
	outcome.is_saved = bundle_save(bundle, &outcome.message);
	_exit(write(fd, &outcome, sizeof(outcome)) != sizeof(outcome));
}

static void start_child(struct saver *saver)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0) {
		tell_failure(saver, strerror(errno));
	} else {
		saver->child = fork();
		if (saver->child == 0)
			save_as_child(&saver->bundle, ends[1]);
		if (saver->child > 0) {
			saver->fd = ends[0];
		} else {
			tell_failure(saver, strerror(errno));
			close(ends[0]);
		}
		close(ends[1]);
	}
	cairo_surface_destroy(saver->bundle.picture);
	saver->bundle.picture = NULL;
	/* malloc would keep room for the next picture of the screen, which is 33 MB at 4K. */
	malloc_trim(0);
}

void saver_update(struct saver *saver)
{
	if (saver->is_requested && !saver->feed->is_catching_up && saver->screen->snapshot &&
	    !saver->bundle.picture)
		take_picture(saver);
	if (saver->bundle.picture && saver->fd < 0)
		start_child(saver);
}

void saver_collect(struct saver *saver)
{
	struct outcome outcome;

	if (read(saver->fd, &outcome, sizeof(outcome)) == sizeof(outcome))
		screen_tell(saver->screen, !outcome.is_saved, outcome.message.text);
	else
		tell_failure(saver, "the process that was saving it was killed");
	close(saver->fd);
	saver->fd = -1;
	waitpid(saver->child, NULL, 0);
}

void saver_finish(struct saver *saver)
{
	for (;;) {
		if (saver->fd >= 0)
			saver_collect(saver);
		else if (saver->bundle.picture)
			start_child(saver);
		else if (saver->is_requested && saver->screen->snapshot)
			take_picture(saver);
		else
			return;
	}
}
