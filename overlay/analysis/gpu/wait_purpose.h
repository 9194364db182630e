/* Tells a wait for the GPU from one for the display, which can be the same ioctl. */
#ifndef ACCOUNT_WAIT_PURPOSE_H
#define ACCOUNT_WAIT_PURPOSE_H

#include "requests.h"

enum wait_purpose { WAIT_FOR_GPU, WAIT_FOR_DISPLAY, WAIT_FOR_THREAD };

/* What the call itself says. */
enum wait_form {
	WAIT_FORM_FENCE,      /* until work has finished */
	WAIT_FORM_SUBMISSION, /* until another thread has submitted work */
	WAIT_FORM_BUFFER,     /* until the compositor gives a buffer back */
	WAIT_FORM_UNKNOWN,    /* any of these */
};

enum wait_form wait_form_of(const struct event *begin, struct outstanding work);

/* `outstanding_ns` is the part of the wait in which its process had unfinished GPU work. */
enum wait_purpose wait_purpose_of(enum wait_form form, int64_t duration_ns, int64_t outstanding_ns,
				  bool was_ended_by_own_request);

#endif
