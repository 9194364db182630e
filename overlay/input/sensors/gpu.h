/* One GPU: whether it may be read, and its gauges. */
#ifndef SENSORS_GPU_H
#define SENSORS_GPU_H

#include "file_gauges.h"
#include "gpu_name.h"
#include "nvidia.h"
#include "pmu_gauges.h"

enum gpu_state {
	GPU_AWAKE,
	GPU_ASLEEP,
	/* Each reading restarts its timer for suspending, so an idle one is left alone a while. */
	GPU_RESTING,
};

struct gpu {
	const struct card *card;
	struct gpu_name name;
	bool is_chosen;
	enum gpu_state state;
	int64_t rest_from_ns, rest_until_ns;

	struct pmu_gauges *pmu;
	int pmu_failure; /* an errno, or 0 where it has none or that is open */
	struct file_gauges files;
	struct nvidia *nvidia;                       /* NULL under other drivers */
	const struct nvidia_reading *nvidia_reading; /* of this refresh, or NULL */
	bool has_explained_nvml;
	int sysfs; /* not its own */
	struct kept_file power_status;
	uint32_t kinds; /* one bit for each enum gauge_kind that has a source */

	struct gauge_set readings;
	struct gauge_set client_sums; /* what its clients' fdinfo adds up to */
	bool has_explained_sums;
	bool has_seen_fdinfo, has_seen_engine_times, has_explained_no_times;
};

struct gpus {
	struct gpu *items;
	size_t count;
};

/* Takes its PMU from `grants`, or else opens that itself. */
void gpu_init(struct gpu *gpu, const struct card *card, int sysfs, struct sensor_grants *grants);
void gpu_finish(struct gpu *gpu);

/* Puts its EVENT_GPU, and notes on the gauges that it lacks. */
void gpu_describe(const struct gpu *gpu, int64_t time_ns, const struct record_sink *sink);

/* A refresh begins with this, which settles `state`, and ends with gpu_put(). */
void gpu_read(struct gpu *gpu, uint32_t shown_kinds, int64_t time_ns);
void gpu_put(struct gpu *gpu, int64_t time_ns, const struct record_sink *sink);

/* Adds one client's part of a gauge, for use where the GPU itself does not give it. */
void gpu_add_client_part(struct gpu *gpu, enum gauge_kind kind, const char *engine, double part);

/* Some drivers give no busy times, and their clients' n/a needs a reason. */
void gpu_saw_fdinfo(struct gpu *gpu, bool has_engine_times);

/* A process has just opened it, so it will not be idle for long. */
void gpu_end_rest(struct gpu *gpu);

/* By "card0", "renderD128" or its device. NULL if there is none. */
struct gpu *gpus_find(const struct gpus *gpus, const char *label);

/* Marks the one that the user means by --gpu. */
bool gpus_choose(const struct gpus *gpus, const char *wish, struct error *error);

#endif
