#include "calls.h"

#include "common/own_events.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static enum wait_method watch_waits(struct call_watch *watch, enum wait_method wanted,
				    const struct call_ring *ring, struct capture_reply *reply)
{
	/* Falling back would slow every system call for nothing. A GPU that comes restarts us. */
	if (wanted == WAIT_METHOD_AUTO && access("/sys/class/drm", F_OK) != 0) {
		reply->fentry_error = ENODEV;
		return WAIT_METHOD_OFF;
	}
	if (wanted == WAIT_METHOD_AUTO || wanted == WAIT_METHOD_FENTRY) {
		reply->fentry_error = watch_wait_functions(watch, ring);
		if (!reply->fentry_error)
			return WAIT_METHOD_FENTRY;
	}
	if (wanted == WAIT_METHOD_AUTO || wanted == WAIT_METHOD_SYSCALLS) {
		reply->syscalls_error = watch_wait_syscalls(watch, ring);
		if (!reply->syscalls_error)
			return WAIT_METHOD_SYSCALLS;
	}
	return WAIT_METHOD_OFF;
}

void calls_init(struct calls *calls, const struct capture_request *request, size_t ring_size,
		struct capture_reply *reply)
{
	*calls = (struct calls){ 0 };
	call_ring_init(&calls->ring, ring_size);
	reply->wait_method = watch_waits(&calls->waits, request->wait_method, &calls->ring, reply);
	reply->presents_error = watch_present_calls(&calls->presents,
						    (uint8_t)request->present_opcode, &calls->ring);
	calls->checked_ns = monotonic_ns();
}

void calls_finish(struct calls *calls)
{
	call_watch_finish(&calls->waits);
	call_watch_finish(&calls->presents);
	call_ring_finish(&calls->ring);
}

void calls_announce(const struct record_sink *sink, const struct capture_reply *reply)
{
	bool is_denied = reply->wait_method == WAIT_METHOD_OFF && reply->fentry_error != ENODEV &&
			 (reply->fentry_error || reply->syscalls_error);

	if (reply->wait_method != WAIT_METHOD_OFF)
		own_event_put(sink, &(struct event){ .kind = EVENT_ENABLED,
						     .time_ns = reply->start_ns,
						     .enabled = ENABLED_CALL_WAITS });
	own_note_put(sink, reply->start_ns, "wait-method",
		     is_denied ? "sync object waits unseen: see doctor" : NULL,
		     is_denied
			     ? "This kernel does not run the BPF program that catches sync object "
			       "waits, so most waits of Vulkan and current OpenGL games cannot be "
			       "seen. To learn why, run: gpu-overlay doctor"
			     : wait_method_description(reply->wait_method));
}

void calls_tell_misses(struct calls *calls, struct send_queue *queue)
{
	uint64_t lost = call_watch_take_misses(&calls->waits) +
			call_watch_take_lost(&calls->waits) +
			call_watch_take_lost(&calls->presents);
	uint64_t writes = call_watch_take_misses(&calls->presents);
	struct record_sink sink = send_queue_sink(queue);
	int64_t now_ns = monotonic_ns();
	char text[200];

	if (lost)
		send_queue_lose(queue, calls->checked_ns, now_ns, (int64_t)(lost & INT64_MAX));
	calls->checked_ns = now_ns;
	if (!writes)
		return;
	/* No warning, since few writes are a game's presents. */
	calls->missed_writes += writes;
	snprintf(text, sizeof(text),
		 "The kernel let %" PRIu64
		 " of all programs' socket writes pass unseen. If one was "
		 "a game's present, two of its frames read as one.",
		 calls->missed_writes);
	own_note_put(&sink, now_ns, "missed-writes", NULL, text);
}
