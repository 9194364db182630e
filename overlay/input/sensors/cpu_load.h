/* How busy all CPUs were together. */
#ifndef SENSORS_CPU_LOAD_H
#define SENSORS_CPU_LOAD_H

#include "gauge_set.h"

struct cpu_load {
	int stat_fd; /* kept open, since opening it costs as much as reading it */
	struct counter busy, total;
};

void cpu_load_init(struct cpu_load *load, int procfs);
void cpu_load_finish(struct cpu_load *load);
void cpu_load_read(struct cpu_load *load, struct gauge_set *readings);

#endif
