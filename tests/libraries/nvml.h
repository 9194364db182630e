/* What the stand-in for NVIDIA's library answers, and what was asked of it. */
#ifndef TESTS_LIBRARIES_NVML_H
#define TESTS_LIBRARIES_NVML_H

#include "overlay/input/sensors/nvml.h"

enum { STAND_IN_MISMATCH = 18 };

struct stand_in_process {
	unsigned pid;
	unsigned long long bytes;
	unsigned shaders, encoder;
};

struct nvml_stand_in {
	int init_result;
	unsigned load_percent;
	struct stand_in_process processes[64];
	unsigned process_count;
	bool is_between_samples;
	unsigned long long sampled_at_us;
	_Atomic bool is_hung, has_hung;
	_Atomic int users, calls, costly_calls;
};

#endif
