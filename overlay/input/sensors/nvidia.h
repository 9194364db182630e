/* A GPU under NVIDIA's own driver. A thread reads it, so that a slow call delays nothing. */
#ifndef SENSORS_NVIDIA_H
#define SENSORS_NVIDIA_H

#include "nvml_reader.h"
#include "usage.h"

struct nvidia;

/* NULL for any other driver's card. It touches neither the GPU nor the library yet. */
struct nvidia *nvidia_create(const struct card *card);
void nvidia_destroy(struct nvidia *nvidia);

/*
 * Once a refresh. Asks for the next reading, with these `kinds` of gauge, and returns the one that
 * has come since the last call, or NULL. That stays valid until the next call. Never waits.
 */
const struct nvidia_reading *nvidia_poll(struct nvidia *nvidia, uint32_t kinds, int64_t time_ns);

/* In place of nvidia_poll(): lets go of the GPU, so that it can sleep. */
void nvidia_release(struct nvidia *nvidia);

/* The processes of the latest reading. */
size_t nvidia_process_count(const struct nvidia *nvidia);
int32_t nvidia_pid_at(const struct nvidia *nvidia, size_t index);

/* Adds that process's memory, and its shares if this refresh brought any. False if not listed. */
bool nvidia_add_usage(const struct nvidia *nvidia, int32_t pid, struct process_usage *usage);

#endif
