/* What `doctor` found, as a plain value, and its printing. */
#ifndef DOCTOR_FINDINGS_H
#define DOCTOR_FINDINGS_H

#include "capture_access.h"
#include "event.h"

#include <stdio.h>

struct found_gpu {
	char driver[LABEL_SIZE], place[128];
};

struct findings {
	char kernel[160], display[512];
	struct found_gpu gpus[16];
	size_t gpu_count;
	struct capture_access access;
	struct capture_reply reply;
	enum wait_method wanted_method;
	const struct sensor_grants *grants; /* NULL if the capture program did not run */
	bool is_under_sudo;
};

void findings_print(FILE *out, const struct findings *findings);

#endif
