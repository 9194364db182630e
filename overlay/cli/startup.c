#include "startup.h"

#include "commands.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

int fail_with(const struct error *error)
{
	complain("%s", error->text);
	return EXIT_FAILURE;
}

static bool needs_capture(const struct options *options)
{
	switch (options->command) {
	case COMMAND_LIVE:
	case COMMAND_RUN:
	case COMMAND_RECORD:
		return !options->is_demo;
	case COMMAND_DOCTOR:
		return true;
	default:
		return false;
	}
}

int startup_run(struct options *options,
		int (*command)(struct options *options, struct capture *capture, void *context),
		void *context)
{
	struct capture *capture = needs_capture(options) ? capture_spawn() : NULL;
	struct error error;
	int status;

	/* Only root may go below 0. The config file is read too late for that. */
	if (options->nice < 0)
		setpriority(PRIO_PROCESS, 0, options->nice);
	if (privilege_drop(&error) && options_read_config(options, &error)) {
		if (options->nice && setpriority(PRIO_PROCESS, 0, options->nice) != 0)
			complain("cannot set the niceness to %d: %s", options->nice,
				 strerror(errno));
		status = command(options, capture, context);
	} else {
		status = fail_with(&error);
	}
	if (capture)
		capture_destroy(capture);
	return status;
}
