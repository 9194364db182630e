/* Any datagram on the control socket is taken whole, and means one action or nothing. */
#include "overlay/cli/live/control.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint32_t expected_actions(const uint8_t *data, size_t size)
{
	static const char *const lines[ACTION_COUNT] = { "layout\n",     "toggle\n", "breakdown\n",
							 "screenshot\n", "record\n", "quit\n" };

	for (int action = 0; action < ACTION_COUNT; action++) {
		size_t length = strlen(lines[action]);

		if ((size == length || size == length - 1) &&
		    memcmp(data, lines[action], size) == 0)
			return 1U << action;
	}
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static int ends[2];

	if (!ends[1] && socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) != 0)
		abort();
	if (send(ends[1], data, size, 0) >= 0 &&
	    (control_take(ends[0], &(int){ 0 }) != expected_actions(data, size) ||
	     control_take(ends[0], &(int){ 0 }) != 0))
		abort();
	return 0;
}
