/* How busy all CPUs were together. */
#ifndef SENSORS_CPU_LOAD_H
#define SENSORS_CPU_LOAD_H

#include "gauge_set.h"

/* A zeroed one is ready. */
struct cpu_load {
	struct counter busy, total;
};

void cpu_load_read(struct cpu_load *load, int procfs, struct gauge_set *readings);

#endif
