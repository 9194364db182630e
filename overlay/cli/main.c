#include "commands.h"
#include "startup.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Keeps our own descriptors off the numbers of closed standard streams. Using such a stream still
 * fails, and the command of `run` still finds it closed.
 */
static void reserve_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
	}
}

static int run_command(struct options *options, struct capture *capture, void *context)
{
	(void)context;
	switch (options->command) {
	case COMMAND_REPLAY:
		return command_replay(options);
	case COMMAND_REPORT:
		return command_report(options);
	case COMMAND_RECORD:
		return command_record(options, capture);
	case COMMAND_EXPORT:
		return command_export(options);
	case COMMAND_COMPARE:
		return command_compare(options);
	case COMMAND_CTL:
		return command_ctl(options);
	case COMMAND_DOCTOR:
		return command_doctor(options, capture);
	default:
		return command_live(options, capture);
	}
}

int main(int argc, char **argv)
{
	struct options options = { 0 };
	int status;

	reserve_standard_streams();
	if (options_parse(&options, argc, argv, &status))
		status = options.run_command ? command_run(&options)
					     : startup_run(&options, run_command, NULL);
	options_finish(&options);
	return status;
}
