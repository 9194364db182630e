#include "gamescope.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/msg.h>

/* The queue holds about 200 messages. X coordinates end at 32767. */
enum { QUEUE_PROJECT = 65, FRAME_MESSAGE = 1, MESSAGE_LIMIT = 1024, SIZE_LIMIT = 16384 };

/* The start of version 1, to which gamescope only ever adds. */
struct __attribute__((packed)) frame_message {
	long type;
	uint32_t version;
	uint8_t pid_and_timings[30];
	uint32_t output_width, output_height;
};

static bool is_size(uint32_t pixels)
{
	return pixels > 0 && pixels <= SIZE_LIMIT;
}

void gamescope_update_output(struct gamescope_output *output)
{
	/* There is seldom a file of this name, and gamescope then uses the key -1 just as we do. */
	int queue = msgget(ftok("mangoapp", QUEUE_PROJECT), 0);
	struct frame_message message;
	const ssize_t size = sizeof(message) - sizeof(message.type);

	for (int i = 0; queue >= 0 && i < MESSAGE_LIMIT; i++) {
		ssize_t got =
			msgrcv(queue, &message, size, FRAME_MESSAGE, IPC_NOWAIT | MSG_NOERROR);

		if (got < 0)
			break;
		if (got == size && message.version == 1 && is_size(message.output_width) &&
		    is_size(message.output_height))
			*output = (struct gamescope_output){ (int)message.output_width,
							     (int)message.output_height };
	}
}
