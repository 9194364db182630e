/* The only input that the capture program takes from its caller. */
#include "common/capture_protocol.h"

#include <string.h>

enum { FIRST_EXTENSION_OPCODE = 128 };

static bool is_valid_query(const struct path_query *query)
{
	return query->pid > 0 && query->tid >= 0 && query->earlier_tid >= 0 &&
	       query->start_ns > 0 && query->end_ns > query->start_ns &&
	       query->end_ns < RECORD_TIME_LIMIT;
}

bool capture_request_read(struct capture_request *request, const void *message, size_t size)
{
	if (size != sizeof(*request))
		return false;
	memcpy(request, message, size);
	return request->version == CAPTURE_PROTOCOL_VERSION && request->verb <= CAPTURE_VERB_STOP &&
	       request->tick_ns >= CAPTURE_TICK_MIN_NS && request->tick_ns <= CAPTURE_TICK_MAX_NS &&
	       request->gap_from_ns >= 0 && request->gap_from_ns < RECORD_TIME_LIMIT &&
	       request->wait_method <= WAIT_METHOD_OFF && request->reads_oa <= 1 &&
	       (request->present_opcode == 0 ||
		request->present_opcode >= FIRST_EXTENSION_OPCODE) &&
	       request->present_opcode <= UINT8_MAX &&
	       (request->ring_kib == 0 || request->ring_kib >= CAPTURE_RING_KIB_MIN) &&
	       request->ring_kib <= CAPTURE_RING_KIB_MAX &&
	       (request->verb != CAPTURE_VERB_FIND_PATH || is_valid_query(&request->query)) &&
	       memchr(request->tracefs, '\0', sizeof(request->tracefs)) != NULL;
}
