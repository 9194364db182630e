/*
 * With explicit sync, a game waits on a timeline until the compositor gives a buffer back. The
 * compositor keeps one until the next is finished, so a GPU-bound game waits there too. What tells
 * them apart is whether the game's GPU work runs out meanwhile:
 *
 *     wait           [----------------)       [----------------)
 *     unfinished   [----)                   [---------------------)
 *                    for the display          for the GPU
 */
#include "wait_purpose.h"

enum { GPU_BOUND_TENTHS = 9 };

enum wait_form wait_form_of(const struct event *begin, struct outstanding work)
{
	uint32_t flags = begin->wait.flags;

	if (begin->wait.layer != WAIT_LAYER_CALL || begin->wait.call != WAIT_CALL_SYNCOBJ_TIMELINE)
		return WAIT_FORM_FENCE;
	/* Mesa's Vulkan queues set FOR_SUBMIT on every wait, and its swapchains do not. */
	if (flags & WAIT_FLAG_AVAILABLE)
		return flags & WAIT_FLAG_FOR_SUBMIT ? WAIT_FORM_SUBMISSION : WAIT_FORM_BUFFER;
	/* With neither flags nor requests to go by, it counts as the plainest form. */
	return !flags && work.is_followed ? WAIT_FORM_UNKNOWN : WAIT_FORM_FENCE;
}

enum wait_purpose wait_purpose_of(enum wait_form form, int64_t duration_ns, int64_t outstanding_ns,
				  bool was_ended_by_own_request)
{
	switch (form) {
	case WAIT_FORM_SUBMISSION:
		return WAIT_FOR_THREAD;
	case WAIT_FORM_UNKNOWN:
	case WAIT_FORM_BUFFER:
		if (form == WAIT_FORM_UNKNOWN && was_ended_by_own_request)
			return WAIT_FOR_GPU;
		return outstanding_ns >= duration_ns / 10 * GPU_BOUND_TENTHS ? WAIT_FOR_GPU
									     : WAIT_FOR_DISPLAY;
	default:
		return WAIT_FOR_GPU;
	}
}
