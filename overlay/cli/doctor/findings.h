/* What `doctor` found, as a plain value, and its printing. */
#ifndef DOCTOR_FINDINGS_H
#define DOCTOR_FINDINGS_H

#include "common/event.h"
#include "input/capture_access.h"
#include "input/frames.h"

#include <stdio.h>

struct found_gpu {
	char driver[LABEL_SIZE], place[128];
	bool can_render; /* and is not only a display, as a server's or a virtual machine's is */
};

struct findings {
	char kernel[160], display[512];
	struct found_gpu gpus[16];
	size_t gpu_count;
	struct capture_access access;
	struct capture_reply reply;
	enum wait_method wanted_method;
	const struct sensor_grants *grants; /* NULL if the capture program did not run */
	struct frame_outlook frames;
	bool is_under_sudo;
};

/* Whether tracing started, and sees a GPU or the scheduler. */
bool findings_are_good(const struct findings *findings);

void findings_print(FILE *out, const struct findings *findings);

#endif
