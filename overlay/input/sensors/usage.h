/* Turns successive readings of DRM clients into each process's use of each engine. */
#ifndef SENSORS_USAGE_H
#define SENSORS_USAGE_H

#include "common/record.h"
#include "fdinfo.h"

struct engine_usage {
	int64_t busy_ns, period_ns; /* a period of 0 means no figure */
};

/* A zeroed one has not been read yet. */
struct client_usage {
	struct fdinfo info; /* its counters are the highest seen */
	int64_t read_at_ns;
	bool is_known;
	struct engine_usage engines[FDINFO_ENGINE_LIMIT]; /* since the reading before */
};

void client_usage_advance(struct client_usage *usage, const struct fdinfo *info, int64_t time_ns);

/* The sum of one process's clients. */
struct process_usage {
	struct event engines[2 * FDINFO_ENGINE_LIMIT];
	size_t engine_count;
	int64_t memory_bytes; /* -1 if unknown */
	bool is_unreadable;   /* it has a GPU open, so it gets a row even without figures */
};

void process_usage_clear(struct process_usage *process);

/* `usage` and `device` must last until it is put. Only a fresh reading has busy time. */
void process_usage_add(struct process_usage *process, const struct client_usage *usage,
		       const char *device, bool is_fresh);
void process_usage_add_engine(struct process_usage *process, const char *device, const char *engine,
			      uint32_t capacity, const struct engine_usage *usage);
void process_usage_add_memory(struct process_usage *process, int64_t bytes); /* -1 adds nothing */
void process_usage_put(struct process_usage *process, int32_t pid, int64_t time_ns,
		       const struct record_sink *sink);

#endif
