/* The GPUs as the sensors describe them, with their gauges and OA counters. */
#ifndef ACCOUNT_READINGS_H
#define ACCOUNT_READINGS_H

#include "../clock.h"
#include "analysis/snapshot.h"

enum { GPU_LIMIT = 16, OA_CONTEXT_LIMIT = 256 };

struct gpu {
	char device[LABEL_SIZE], card[LABEL_SIZE], driver[LABEL_SIZE], name[NAME_SIZE];
	bool is_chosen, is_asleep;
	struct gauge *gauges;
	size_t gauge_count, gauge_capacity;
};

struct oa_tally {
	struct oa_figures sums; /* without its contexts */
	struct oa_context_figures contexts[OA_CONTEXT_LIMIT];
	size_t context_count;
};

/* Zeroed is empty. */
struct readings {
	struct gpu gpus[GPU_LIMIT];
	size_t gpu_count;
	struct gpu machine;
	struct oa_tally oa[WINDOW_COUNT];
};

/* Takes EVENT_GPU, EVENT_GAUGE, EVENT_OA and EVENT_OA_CONTEXT. */
void readings_put(struct readings *readings, const struct clock *clock, const struct event *event);
void readings_clear_window(struct readings *readings, size_t window);
void readings_finish(struct readings *readings);

/* The sensors' name for the device that tracepoints call `label`, or else `label` itself. */
const char *readings_device_name(const struct readings *readings, const char *label);

/* Fills in the GPUs, with room for `spare_gpus` more, the machine's gauges and the OA figures. */
void readings_fill(const struct readings *readings, const struct clock *clock, size_t window,
		   size_t spare_gpus, struct snapshot *snapshot);

#endif
