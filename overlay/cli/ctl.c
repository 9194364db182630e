#include "commands.h"

#include "live/control.h"
#include "startup.h"

#include <stdlib.h>

int command_ctl(const struct options *options)
{
	struct error error;

	return control_send(options->ctl_action, &error) ? EXIT_SUCCESS : fail_with(&error);
}
