/* The commands that show a panel and do nothing else: the live overlay, the demo and replay. */
#include "commands.h"

#include "live/loop.h"
#include "live/waiting.h"
#include "startup.h"

#include <unistd.h>

/* `source` is NULL for this machine and for the demo. */
static int watch(struct options *options, struct capture *capture, struct source *source)
{
	struct error error;
	int signal_fd = signals_open(&error);

	if (signal_fd < 0) {
		source_destroy(source);
		return fail_with(&error);
	}

	struct feed *feed = source ? playback_feed_open(options, source)
				   : live_feed_open(options, capture, 0, &error);
	int status = feed ? loop_run(options, feed, signal_fd, -1) : fail_with(&error);

	close(signal_fd);
	return status;
}

int command_live(struct options *options, struct capture *capture)
{
	return watch(options, capture, NULL);
}

int command_replay(struct options *options)
{
	struct error error;
	struct source *source = source_open_recording(options->input, false, &error);

	return source ? watch(options, NULL, source) : fail_with(&error);
}
