#include "commands.h"

#include "live/control.h"
#include "startup.h"

#include <stdlib.h>

/* The overlay gives a frozen display server 10 seconds, and then the disk has its turn. */
#define SAVE_TIMEOUT_NS (60 * NS_PER_S)

static void print_outcome(const struct control_outcome *outcome)
{
	complain("%s", outcome->message.text);
}

int command_ctl(const struct options *options)
{
	struct error error;

	if (options->ctl_action == ACTION_SCREENSHOT || options->ctl_action == ACTION_RECORD)
		return control_ask(options->ctl_action, SAVE_TIMEOUT_NS, print_outcome)
			       ? EXIT_SUCCESS
			       : EXIT_FAILURE;
	return control_send(options->ctl_action, &error) ? EXIT_SUCCESS : fail_with(&error);
}
