/*
 * The part of NVIDIA's management library that we call, as nvml.h of API version 13 declares it.
 * The library comes with the driver, so it is loaded at run time.
 */
#ifndef SENSORS_NVML_H
#define SENSORS_NVML_H

#include "common/base.h"

#define NVML_LIBRARY "libnvidia-ml.so.1"

enum nvml_result {
	NVML_OK = 0,
	NVML_NOT_FOUND = 6,
	NVML_INSUFFICIENT_SIZE = 7,
};

enum { NVML_NAME_SIZE = 96, NVML_DIE_SENSOR = 0, NVML_GRAPHICS_CLOCK = 0 };

struct nvml_device;

/* Percent of the last sample period, in which shaders ran or memory was in use. */
struct nvml_utilization {
	unsigned gpu, memory;
};

/* nvmlMemory_v2_t, in bytes. */
struct nvml_memory {
	unsigned version;
	unsigned long long total, reserved, free, used;
};

#define NVML_MEMORY_VERSION ((unsigned)sizeof(struct nvml_memory) | 2U << 24)

/* nvmlProcessInfo_t */
struct nvml_process {
	unsigned pid;
	unsigned long long used_bytes; /* all ones if unknown */
	unsigned gpu_instance, compute_instance;
};

/* nvmlProcessUtilizationSample_t, in percent. `shaders` covers graphics and compute. */
struct nvml_sample {
	unsigned pid;
	unsigned long long time_us;
	unsigned shaders, memory, encoder, decoder;
};

typedef enum nvml_result nvml_process_list(struct nvml_device *device, unsigned *count,
					   struct nvml_process *processes);

struct nvml {
	enum nvml_result (*init)(void);
	enum nvml_result (*shutdown)(void);
	const char *(*error_string)(enum nvml_result result);
	enum nvml_result (*device_at)(const char *pci_address, struct nvml_device **device);
	enum nvml_result (*name)(struct nvml_device *device, char *name, unsigned size);
	enum nvml_result (*utilization)(struct nvml_device *device, struct nvml_utilization *rates);

	/* These are NULL where the driver is too old for them, or too new. */
	enum nvml_result (*memory)(struct nvml_device *device, struct nvml_memory *memory);
	enum nvml_result (*temperature)(struct nvml_device *device, unsigned sensor,
					unsigned *celsius);
	enum nvml_result (*clock)(struct nvml_device *device, unsigned clock, unsigned *mhz);
	enum nvml_result (*power)(struct nvml_device *device, unsigned *milliwatts);
	nvml_process_list *graphics_processes, *compute_processes;
	enum nvml_result (*samples)(struct nvml_device *device, struct nvml_sample *samples,
				    unsigned *count, unsigned long long after_us);
};

/* It touches no GPU. The library stays loaded, since it may have threads of its own. */
bool nvml_load(struct nvml *nvml, struct error *error);

#endif
