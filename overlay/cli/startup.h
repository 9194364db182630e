/* What comes between reading the command line and running a command. */
#ifndef APP_STARTUP_H
#define APP_STARTUP_H

#include "options/options.h"

/* Starts the capture process if the command needs it, drops privilege, reads the config, and runs
 * `command`, whose status it returns. */
int startup_run(struct options *options,
		int (*command)(struct options *options, struct capture *capture, void *context),
		void *context);

/* Prints the error and returns the status for it. */
int fail_with(const struct error *error);

#endif
