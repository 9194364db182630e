/* Whatever a caller sends the capture program is refused, or is safe to act on. */
#include "common/capture_protocol.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const void *message, size_t size)
{
	struct capture_request request;

	if (!capture_request_read(&request, message, size))
		return;
	if (size != sizeof(request) || request.verb > CAPTURE_VERB_STOP || request.tick_ns <= 0 ||
	    request.tick_ns >= RECORD_TIME_LIMIT || request.ring_kib > CAPTURE_RING_KIB_MAX ||
	    strnlen(request.tracefs, sizeof(request.tracefs)) == sizeof(request.tracefs) ||
	    !wait_method_description(request.wait_method)[0])
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct capture_request whole = { .version = CAPTURE_PROTOCOL_VERSION, .tick_ns = NS_PER_S };

	check(data, size);
	/* Laid over a good request, so that most inputs get past the size. */
	memcpy(&whole, data, size < sizeof(whole) ? size : sizeof(whole));
	check(&whole, sizeof(whole));
	return 0;
}
