/* Stands in for libnvidia-ml.so.1, with one GPU. A test sets and reads `nvml_stand_in`. */
#include "nvml.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { UNINITIALIZED = 1, INVALID_ARGUMENT = 2, VERSION_MISMATCH = 25, SAMPLE_ROOM = 100 };

struct nvml_stand_in nvml_stand_in;

static struct nvml_stand_in *const gpu = &nvml_stand_in;

enum nvml_result nvmlInit_v2(void);
enum nvml_result nvmlShutdown(void);
const char *nvmlErrorString(enum nvml_result result);
enum nvml_result nvmlDeviceGetHandleByPciBusId_v2(const char *address, struct nvml_device **device);
enum nvml_result nvmlDeviceGetName(struct nvml_device *device, char *name, unsigned size);
enum nvml_result nvmlDeviceGetUtilizationRates(struct nvml_device *device,
					       struct nvml_utilization *rates);
enum nvml_result nvmlDeviceGetMemoryInfo_v2(struct nvml_device *device, struct nvml_memory *memory);
enum nvml_result nvmlDeviceGetTemperature(struct nvml_device *device, unsigned sensor,
					  unsigned *celsius);
enum nvml_result nvmlDeviceGetClockInfo(struct nvml_device *device, unsigned clock, unsigned *mhz);
enum nvml_result nvmlDeviceGetPowerUsage(struct nvml_device *device, unsigned *milliwatts);
nvml_process_list nvmlDeviceGetGraphicsRunningProcesses_v3, nvmlDeviceGetComputeRunningProcesses_v3;
enum nvml_result nvmlDeviceGetProcessUtilization(struct nvml_device *device,
						 struct nvml_sample *samples, unsigned *count,
						 unsigned long long after_us);

static enum nvml_result check(const struct nvml_device *device, bool is_valid)
{
	gpu->calls++;
	if (!gpu->users)
		return (enum nvml_result)UNINITIALIZED;
	return (const void *)device == gpu && is_valid ? NVML_OK
						       : (enum nvml_result)INVALID_ARGUMENT;
}

enum nvml_result nvmlInit_v2(void)
{
	gpu->calls++;
	gpu->users += !gpu->init_result;
	return (enum nvml_result)gpu->init_result;
}

enum nvml_result nvmlShutdown(void)
{
	gpu->users--;
	return NVML_OK;
}

const char *nvmlErrorString(enum nvml_result result)
{
	return (int)result == STAND_IN_MISMATCH ? "Driver/library version mismatch"
						: "Unknown Error";
}

enum nvml_result nvmlDeviceGetHandleByPciBusId_v2(const char *address, struct nvml_device **device)
{
	*device = (void *)gpu;
	return check(*device, strcmp(address, "0000:03:00.0") == 0);
}

enum nvml_result nvmlDeviceGetName(struct nvml_device *device, char *name, unsigned size)
{
	snprintf(name, size, "NVIDIA GeForce RTX 4070");
	return check(device, true);
}

enum nvml_result nvmlDeviceGetUtilizationRates(struct nvml_device *device,
					       struct nvml_utilization *rates)
{
	while (gpu->is_hung) {
		gpu->has_hung = true;
		usleep(1000);
	}
	*rates = (struct nvml_utilization){ gpu->load_percent, 7 };
	return check(device, true);
}

enum nvml_result nvmlDeviceGetMemoryInfo_v2(struct nvml_device *device, struct nvml_memory *memory)
{
	if (memory->version != 0x02000028)
		return (enum nvml_result)VERSION_MISMATCH;
	*memory = (struct nvml_memory){ memory->version, 12ULL << 30, 1 << 30, 8ULL << 30,
					3ULL << 30 };
	return check(device, true);
}

enum nvml_result nvmlDeviceGetTemperature(struct nvml_device *device, unsigned sensor,
					  unsigned *celsius)
{
	*celsius = 64;
	return check(device, sensor == 0);
}

enum nvml_result nvmlDeviceGetClockInfo(struct nvml_device *device, unsigned clock, unsigned *mhz)
{
	gpu->costly_calls++;
	*mhz = 2475;
	return check(device, clock == 0);
}

enum nvml_result nvmlDeviceGetPowerUsage(struct nvml_device *device, unsigned *milliwatts)
{
	gpu->costly_calls++;
	*milliwatts = 180500;
	return check(device, true);
}

enum nvml_result nvmlDeviceGetGraphicsRunningProcesses_v3(struct nvml_device *device,
							  unsigned *count,
							  struct nvml_process *processes)
{
	unsigned room = *count;

	*count = gpu->process_count;
	if (room < *count)
		return NVML_INSUFFICIENT_SIZE;
	for (unsigned i = 0; i < *count; i++)
		processes[i] =
			(struct nvml_process){ gpu->processes[i].pid, gpu->processes[i].bytes,
					       UINT32_MAX, UINT32_MAX };
	return check(device, true);
}

/* As under vkd3d, each also has a compute context. */
enum nvml_result nvmlDeviceGetComputeRunningProcesses_v3(struct nvml_device *device,
							 unsigned *count,
							 struct nvml_process *processes)
{
	return nvmlDeviceGetGraphicsRunningProcesses_v3(device, count, processes);
}

/* Like the real one, it asks for more room than it fills, and leaves idle processes out. */
enum nvml_result nvmlDeviceGetProcessUtilization(struct nvml_device *device,
						 struct nvml_sample *samples, unsigned *count,
						 unsigned long long after_us)
{
	unsigned room = *count;

	*count = SAMPLE_ROOM;
	if (room < SAMPLE_ROOM)
		return NVML_INSUFFICIENT_SIZE;
	*count = 0;
	gpu->sampled_at_us += gpu->is_between_samples ? 0 : 166667;
	for (unsigned i = 0; gpu->sampled_at_us > after_us && i < gpu->process_count; i++) {
		const struct stand_in_process *process = &gpu->processes[i];

		if (process->shaders || process->encoder)
			samples[(*count)++] =
				(struct nvml_sample){ process->pid,     gpu->sampled_at_us,
						      process->shaders, 3,
						      process->encoder, 0 };
	}
	return *count ? check(device, true) : NVML_NOT_FOUND;
}
