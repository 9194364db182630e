/* One reading of a DRM client's fdinfo, as the kernel's drm-usage-stats.rst specifies it. */
#ifndef SENSORS_FDINFO_H
#define SENSORS_FDINFO_H

#include "common/event.h"

enum { FDINFO_TEXT_LIMIT = 8192, FDINFO_ENGINE_LIMIT = 16 };

struct fdinfo_engine {
	char name[LABEL_SIZE];
	uint32_t capacity;
	/* Each is -1 where absent. An engine has `busy_ns`, or else both of the others. */
	int64_t busy_ns, cycles, total_cycles;
};

struct fdinfo {
	char driver[LABEL_SIZE], device[LABEL_SIZE]; /* `device` is "" off the PCI bus */
	int64_t client_id;
	struct fdinfo_engine engines[FDINFO_ENGINE_LIMIT];
	size_t engine_count;
	/* Resident where the driver tells, else allocated; -1 where it has no such regions. */
	int64_t memory_bytes, vram_bytes;
};

/* Cuts `text` to pieces. False if it does not describe a client of a GPU. */
bool fdinfo_parse(char *text, struct fdinfo *info);

#endif
