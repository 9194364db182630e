/* Reads one GPU through NVML. Any call may block for as long as the driver likes. */
#ifndef SENSORS_NVML_READER_H
#define SENSORS_NVML_READER_H

#include "common/card.h"
#include "gauge_set.h"
#include "nvml.h"

enum { NVIDIA_PROCESS_LIMIT = 256 };

enum nvidia_engine { NVIDIA_GRAPHICS, NVIDIA_ENCODER, NVIDIA_DECODER, NVIDIA_ENGINE_COUNT };

extern const char *const nvidia_engine_names[NVIDIA_ENGINE_COUNT];

struct nvidia_process {
	int32_t pid;
	int64_t memory_bytes; /* -1 if unknown */
	unsigned long long sampled_at_us;
	unsigned percent[NVIDIA_ENGINE_COUNT];
};

struct nvidia_reading {
	char name[NAME_SIZE]; /* "" if unknown */
	struct error failure; /* why there are no figures, or "" */
	struct gauge_set gauges;
	struct nvidia_process processes[NVIDIA_PROCESS_LIMIT];
	size_t process_count;
	bool has_shares; /* else the processes have only their memory */
};

/* A zeroed one is closed. */
struct nvml_reader {
	struct nvml nvml;
	bool is_loaded;
	struct nvml_device *device; /* NULL while closed */
	char name[NVML_NAME_SIZE];
	unsigned long long sampled_at_us; /* the newest sample seen */
	bool has_sampled;
	void *list; /* room for the library's lists */
	size_t list_size;
};

/* Opens the GPU if need be, and never if it is asleep. `kinds` has a bit for each gauge wanted. */
void nvml_reader_read(struct nvml_reader *reader, const struct card *card, uint32_t kinds,
		      struct nvidia_reading *reading);

/* The GPU cannot sleep while it is open. */
void nvml_reader_close(struct nvml_reader *reader);

#endif
