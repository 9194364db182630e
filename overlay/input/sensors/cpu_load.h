/* How busy the CPUs were: all together, and the busiest. */
#ifndef SENSORS_CPU_LOAD_H
#define SENSORS_CPU_LOAD_H

#include "gauge_set.h"

struct cpu_ticks {
	struct counter busy, total;
};

struct cpu_load {
	int stat_fd; /* kept open, since opening it costs as much as reading it */
	struct cpu_ticks all;
	struct cpu_ticks *cpus; /* by their numbers */
	size_t cpu_capacity;
	char *text;
};

void cpu_load_init(struct cpu_load *load, int procfs);
void cpu_load_finish(struct cpu_load *load);

/* Returns the number of the busiest CPU, or -1. */
int cpu_load_read(struct cpu_load *load, struct gauge_set *readings);

#endif
