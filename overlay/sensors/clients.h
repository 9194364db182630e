/* The DRM clients of all processes, each read once a refresh and counted for one process. */
#ifndef SENSORS_CLIENTS_H
#define SENSORS_CLIENTS_H

#include "gpu.h"

struct clients;

struct clients *clients_create(int procfs, const struct gpus *gpus);
void clients_destroy(struct clients *clients);

void clients_notice(struct clients *clients, int32_t pid);

/* Puts usage and memory, and adds them to the GPUs. Reads no client of a GPU that is not awake. */
void clients_collect(struct clients *clients, int64_t time_ns, const struct record_sink *sink);

#endif
