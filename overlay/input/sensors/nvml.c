#include "nvml.h"

#include <dlfcn.h>
#include <string.h>

static const struct symbol {
	const char *name;
	size_t offset;
	bool is_needed;
} symbols[] = {
	{ "nvmlInit_v2", offsetof(struct nvml, init), true },
	{ "nvmlShutdown", offsetof(struct nvml, shutdown), true },
	{ "nvmlErrorString", offsetof(struct nvml, error_string), true },
	{ "nvmlDeviceGetHandleByPciBusId_v2", offsetof(struct nvml, device_at), true },
	{ "nvmlDeviceGetName", offsetof(struct nvml, name), true },
	{ "nvmlDeviceGetUtilizationRates", offsetof(struct nvml, utilization), true },
	{ "nvmlDeviceGetMemoryInfo_v2", offsetof(struct nvml, memory), false },
	{ "nvmlDeviceGetTemperature", offsetof(struct nvml, temperature), false },
	{ "nvmlDeviceGetClockInfo", offsetof(struct nvml, clock), false },
	{ "nvmlDeviceGetPowerUsage", offsetof(struct nvml, power), false },
	{ "nvmlDeviceGetGraphicsRunningProcesses_v3", offsetof(struct nvml, graphics_processes),
	  false },
	{ "nvmlDeviceGetComputeRunningProcesses_v3", offsetof(struct nvml, compute_processes),
	  false },
	{ "nvmlDeviceGetProcessUtilization", offsetof(struct nvml, samples), false },
};

bool nvml_load(struct nvml *nvml, struct error *error)
{
	void *library = dlopen(NVML_LIBRARY, RTLD_LAZY | RTLD_LOCAL);

	if (!library)
		return error_set(error, "%s; install the NVML library of NVIDIA's driver",
				 dlerror());
	for (size_t i = 0; i < ARRAY_LENGTH(symbols); i++) {
		void *function = dlsym(library, symbols[i].name);

		if (!function && symbols[i].is_needed)
			return error_set(error, NVML_LIBRARY " lacks %s", symbols[i].name);
		memcpy((char *)nvml + symbols[i].offset, (const void *)&function, sizeof(function));
	}
	return true;
}
