/* The gauges of the machine around the GPU: its CPUs, its RAM and its batteries. */
#ifndef SENSORS_HOST_GAUGES_H
#define SENSORS_HOST_GAUGES_H

#include "common/attribute.h"
#include "cpu_load.h"
#include "kept_file.h"

struct host_gauges {
	int procfs, sysfs; /* not its own */
	struct cpu_load cpu_load;
	struct attribute_path temperature_path; /* "" for none */
	struct kept_file temperature, meminfo;
	double battery_microwatts; /* negative unless one is discharging */
	int64_t battery_due_ns;
};

void host_gauges_init(struct host_gauges *host, int procfs, int sysfs);
void host_gauges_finish(struct host_gauges *host);

/* `shown_kinds` is as sensors_set_shown() takes it. */
void host_gauges_read(struct host_gauges *host, uint32_t shown_kinds, int64_t time_ns,
		      struct gauge_set *readings);

#endif
