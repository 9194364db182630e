/* The DRM clients of all processes, each read once a refresh and counted for one process. */
#ifndef SENSORS_DRM_CLIENTS_H
#define SENSORS_DRM_CLIENTS_H

#include "gpu.h"

struct drm_clients;

struct drm_clients *drm_clients_create(int procfs, const char *procfs_path,
				       const struct gpus *gpus);
void drm_clients_destroy(struct drm_clients *clients);

/* Returns whether that is news. */
bool drm_clients_notice(struct drm_clients *clients, int32_t pid);

/* Puts usage and memory, and adds them to the GPUs. Reads no client of a GPU that is not awake. */
void drm_clients_collect(struct drm_clients *clients, int64_t time_ns,
			 const struct record_sink *sink);

#endif
